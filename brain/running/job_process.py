"""The process that `brain run` starts for each run of an agent. It ends when the runner does."""

import os
import sys
from collections.abc import Callable

from brain.claims.job import Job
from brain.config import policy_files
from brain.core.errors import CannotEvaluate, explain
from brain.git.repository import Repository
from brain.landing import submissions
from brain.landing.clearing import uncommitted
from brain.landing.shell import run_command
from brain.running import sitting
from brain.workspace import conversation, jobs
from brain.workspace.conversation import Conversation
from brain.workspace.workspace import Workspace

BUSY = 75
"""The exit code if an agent is at the job already."""


def main(task: str, timeout: str, client: str, command: str) -> int:
    """Standard output is for the runner to show. All else goes to the job's log."""
    repo = Repository()
    if not (job := jobs.load(repo, task)):
        return BUSY
    with jobs.try_lock(repo, job, wait=2) as is_alone:
        if not is_alone:
            return BUSY
        run_job(repo, job, float(timeout), Conversation(client, command=command), _show)
    return 0


def run_job(
    repo: Repository, job: Job, timeout: float, agent: Conversation, say: Callable[[str], None]
) -> str:
    """The caller holds its lock. A start that the runner's own end cut short is not counted."""
    was_cut_short, is_first = job.is_running, not job.starts
    trouble = "its agent was interrupted" if was_cut_short else job.trouble
    job = jobs.save(repo, job._replace(is_running=True, starts=job.starts + (not was_cut_short)))
    try:
        if not (job.is_prepared and os.path.isdir(job.folder)):
            job = jobs.save(repo, _prepare(job))
        workspace = Workspace.open(job.folder)
        if was_cut_short:
            sitting.remove_stale_locks(workspace)
        known = conversation.load(workspace.repo)
        if known.command != agent.command or not (agent.command or known.client == agent.client):
            conversation.save(workspace.repo, agent)
        brief = sitting.Brief(job.session, job.task, job.text, is_first, trouble)
        trouble = sitting.sit(workspace, brief, timeout, say)
    except Exception as error:
        failure = explain(error)
        print(failure, failure.output, sep="\n", file=sys.stderr)
        trouble = f"its agent could not be run: {failure}"
        job = jobs.load(repo, job.task) or job
    jobs.save(repo, job._replace(is_running=False, trouble=trouble))
    return trouble


def _show(line: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        print(line, file=stream, flush=True)


def _prepare(job: Job) -> Job:
    """A worktree that was checked out whole is kept, since someone may have worked in it."""
    workspace = Workspace.open()
    repo = workspace.repo
    workspace.fetch_default_branch()
    target = submissions.tip_of_target(workspace, workspace.upstream.branch)
    if not (job.has_a_worktree and os.path.isdir(job.folder)):
        jobs.save(repo, job := job._replace(has_a_worktree=False, is_prepared=False))
        repo.git.attempt("worktree", "remove", "--force", "--force", job.folder)
        if not repo.objects.commit(f"refs/heads/{job.branch}"):
            repo.git("branch", "--no-track", "--", job.branch, target)
        for_hooks = {"GIT_LITERAL_PATHSPECS": "0"}
        repo.git("worktree", "add", "--quiet", job.folder, job.branch, env=for_hooks)
        jobs.save(repo, job := job._replace(has_a_worktree=True))
    before = uncommitted(Repository(job.folder))
    policy = policy_files.policy_in_commit(repo, target)
    if policy.worktree_setup:
        ended = run_command(policy.worktree_setup, job.folder, policy.landing_timeout, lambda: None)
        if ended.code != 0:
            error = CannotEvaluate("setup-failed", "`worktrees.setup` failed in its worktree")
            error.output = ended.output
            raise error
    after = uncommitted(Repository(job.folder))
    leftovers = {path: content for path, content in after.items() if path not in before}
    return job._replace(is_prepared=True, leftovers=leftovers)


if __name__ == "__main__":
    raise SystemExit(main(*sys.argv[1:]))
