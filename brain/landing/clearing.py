"""Removing the worktrees and branches that `brain run` made, once nothing in them can be lost."""

import os

from brain.claims.backlog import Backlog
from brain.claims.job import Job
from brain.git import adding
from brain.git.repository import Repository
from brain.work.landing import Landing
from brain.workspace import jobs
from brain.workspace.attendance import agents_in, is_there
from brain.workspace.workspace import Workspace


def clear_ended_jobs(workspace: Workspace) -> bool:
    """Returns whether there were any."""
    repo, found = workspace.repo, False
    backlog = Backlog(workspace.ledger.read())
    for job in jobs.all_jobs(repo):
        if (task := backlog.get(job.task)) and task.ending:
            with jobs.try_lock(repo, job) as is_idle:
                found |= is_idle and _clear(workspace, job)
    return found


def uncommitted(repo: Repository) -> dict[str, str]:
    """Each changed path with its content's id. A repository within it counts too."""
    status = repo.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").text
    paths = (line[3:] for line in status.split("\0") if line)
    versions = ((p, None if p.endswith("/") else adding.on_disk(repo, p)) for p in paths)
    return {path: version.oid if version else "" for path, version in versions}


def _clear(workspace: Workspace, job: Job) -> bool:
    repo, ref = workspace.repo, f"refs/heads/{job.branch}"
    landing = Landing(repo, workspace.upstream, workspace.ledger.read())
    if (tip := repo.objects.commit(ref)) and landing.left_of_commit(tip):
        return False
    if os.path.lexists(os.path.join(job.folder, ".git")):
        theirs = Repository(job.folder)
        agents = agents_in(theirs.git_dir)
        is_in_use = (
            theirs.root == repo.root
            or bool(landing.left_of_commit(theirs.head() or ""))
            or any(is_there(each, theirs.git_dir, workspace.policy.claim_ttl) for each in agents)
        )
        if is_in_use or uncommitted(theirs).items() - job.leftovers.items():
            return False
    repo.git.attempt("worktree", "remove", "--force", job.folder)
    if tip and repo.git.attempt("branch", "--delete", "--force", "--", job.branch).code:
        return False
    jobs.forget(repo, job)
    return True
