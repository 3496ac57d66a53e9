"""Running the backlog, and resuming one work's agent."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated

from brain.claims import overview
from brain.claims.overview import READY
from brain.claims.tasks import CANCELLED, DONE
from brain.commands.arguments import Argument, Option
from brain.commands.backlog import tasks_json, tasks_table
from brain.commands.registry import Input, command
from brain.commands.support import output, shapes
from brain.commands.support.report import Block, Report
from brain.commands.support.work import WorkJson, work_blocks, work_json
from brain.config import policy_files
from brain.config.agent_hooks import HOOKS_IN, count_in
from brain.coordination import syncing
from brain.core import clock, files, times
from brain.core.errors import BadInput, Refused
from brain.core.findings import ERROR, Finding
from brain.core.text import did_you_mean, one_line, shell_words
from brain.decisions.model import open_decisions
from brain.gate.waiting import own_work
from brain.git.repository import Repository
from brain.landing import submissions
from brain.landing.suggestions import how_to_set_a_test
from brain.running import job_process, sitting
from brain.running.runner import Runner, Settings
from brain.setup.agents.clients import LAUNCHES
from brain.workspace import conversation, jobs
from brain.workspace.attendance import agents_in, is_there
from brain.workspace.conversation import Conversation
from brain.workspace.workspace import Workspace

Timeout = Annotated[str, Option("the limit for each start of an agent (default 1h)", "TIME")]


@dataclass
class Run(Input):
    agents: Annotated[int, Option("how many at once (default 2)", "N", numbers=range(1, 101))] = 2
    client: Annotated[
        str | None,
        Option(
            "default: the first that is set up", "NAME", choices=tuple(LAUNCHES), one_of="agent"
        ),
    ] = None
    command: Annotated[
        str | None, Option("a shell command that reads the prompt", "COMMAND", one_of="agent")
    ] = None
    land: Annotated[bool, Option("land each task once it is ready")] = False
    shared: Annotated[bool, Option("also take tasks that were added in other clones")] = False
    watch: Annotated[bool, Option("go on waiting for new tasks and answers")] = False
    timeout: Timeout = "1h"


@command("run", writes=True)
def run(given: Run) -> Report:
    """Start an agent for each task, and resume it until the task is finished."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    workspace = Workspace.open()
    repo, timeout = workspace.repo, times.parse_duration(given.timeout)
    findings = syncing.sync_if_reachable(workspace)
    workspace.fetch_default_branch()
    target = submissions.tip_of_target(workspace, workspace.upstream.branch)
    if given.land and not policy_files.policy_in_commit(repo, target).landing_test:
        message = f"--land needs `landing.test` in the policy on {workspace.upstream.branch}"
        raise BadInput("no-test-command", message, how_to_set_a_test(workspace, target))
    agent = _agent(repo, target, given)
    settings = Settings(agent, given.agents, timeout, given.land, given.shared, given.watch)
    with files.try_lock(repo.clone_file("jobs/runner"), 2) as is_alone:
        if not is_alone:
            hint = "It takes new tasks by itself. `brain task list` shows how far it is."
            raise Refused("already-running", "`brain run` is running in this clone already", hint)
        _say(f"Each agent's output is in {jobs.log_of(repo, 'ID')}")
        runner = Runner(repo.root, settings, _say)
        try:
            with _live_table() as show:
                runner.run(show)
        except KeyboardInterrupt:
            _say("Stopped, with its agents. Nothing is lost, and `brain run` carries on.")
            raise
    return _what_is_left(Workspace.open(), runner)._replace(findings=findings)


@dataclass
class Resume(Input):
    branch: Annotated[str, Argument()]
    timeout: Timeout = "1h"


@command("resume", writes=True)
def resume(given: Resume) -> Report:
    """Start a branch's agent again, in its own conversation, and tell it what is left."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    timeout, repo = times.parse_duration(given.timeout), _checkout_of(given.branch)
    workspace, known = Workspace.open(repo.root), conversation.load(repo)
    job = next((each for each in jobs.all_jobs(repo) if each.folder == repo.root), None)
    if not (known.command or known.client in LAUNCHES):
        hint = f"Start one yourself in {shell_words(repo.root)}. It is told what is left."
        hint = "`brain run` starts one." if job else hint
        raise BadInput("no-conversation", f"no agent has been at work on {given.branch} here", hint)
    sitting.require_program(known)
    with (
        jobs.try_lock(repo, job)
        if job
        else files.try_lock(repo.worktree_file("resuming"), 0) as is_alone
    ):
        present = (
            is_there(a, repo.git_dir, workspace.policy.claim_ttl) for a in agents_in(repo.git_dir)
        )
        if not is_alone or any(present):
            message = f"an agent is still at work on {given.branch}"
            raise Refused(
                "still-working", message, "Write to it with `brain signal`, or quit it first."
            )
        syncing.sync_if_reachable(workspace)
        if job:
            job = job._replace(allowed_from=job.starts, question="")
            trouble = job_process.run_job(repo, job, timeout, known, _say)
        else:
            work = own_work(workspace, workspace.ledger.read())
            session = (work and work.session) or workspace.identity.begin_session(repo.branch())
            trouble = sitting.sit(workspace, sitting.Brief(session), timeout, _say)
    shown = [each for each in _work(Workspace.open()) if each["worktree"] == repo.root]
    findings = [Finding("agent-failed", ERROR, trouble, "Its output is above.")] if trouble else []
    body = work_blocks(shown) if shown else [f"{repo.branch()} has nothing left to land."]
    return Report({"work": shown}, body, findings, int(bool(trouble)))


def _agent(repo: Repository, target: str, given: Run) -> Conversation:
    """A new worktree has only the hooks that are committed on the target."""
    if given.command is not None:
        if not given.command.strip():
            raise BadInput("usage", "--command cannot be empty", "Give a shell command.")
        _require_command(repo, target, given.command)
        return Conversation(command=given.command)
    settings = {name: repo.objects.file(target, path) for name, path in HOOKS_IN.items()}
    guarded = [n for n, file in settings.items() if file and count_in(repo.objects.read(file.oid))]
    installed = (name for name in guarded if shutil.which(LAUNCHES[name].program))
    if (client := given.client or next(installed, next(iter(guarded), ""))) not in guarded:
        message = f"the default branch has no git-brain hooks for {client or 'any client'}"
        name = shell_words(client or "claude")
        step = f"Run `brain agent install {name}`, then commit and push its files"
        raise BadInput("client-unguarded", message, f"{step}. Or use --command.")
    sitting.require_program(Conversation(client))
    return Conversation(client)


def _require_command(repo: Repository, target: str, command: str) -> None:
    """One that can never start would use up every task's resumes."""
    found = re.match(r"\s*(?:([\w.-]+)(?:\s+|$))?([\w./-]*)", command)
    program, script = found.groups("") if found else ("", "")
    if policy_files.policy_in_commit(repo, target).worktree_setup:
        return  # that may provide it
    asking = ["sh", "-c", 'command -v "$0"', program]
    if program and "()" not in command and subprocess.run(asking, capture_output=True).returncode:
        raise BadInput("client-missing", f"`{program}` is not on the PATH", "Check --command.")
    is_run = re.fullmatch(r"|(ba|z)?sh|python[\d.]*|node", program) and os.path.isfile(script)
    is_missing = not re.match(r"/|\.\./", script) and not repo.objects.version(
        target, os.path.normpath(script)
    )
    if is_run and is_missing:
        message = f"{script} is not on the default branch, so a task's worktree will not have it"
        hint = f"Commit and push it, or name it as {shell_words(os.path.abspath(script))}."
        raise BadInput("client-missing", message, hint)


def _checkout_of(typed: str) -> Repository:
    repo, branch = Repository(), typed.removeprefix("refs/heads/")
    branch = next((job.branch for job in jobs.all_jobs(repo) if job.task == typed), branch)
    checkouts = {each.branch(): each for each in map(Repository, repo.worktree_roots())}
    if branch and branch in checkouts:
        return checkouts[branch]
    if branch in repo.branches_under("refs/heads/"):
        hint = "Its conversation was in a worktree. Check it out, and start an agent there."
        raise BadInput("not-checked-out", f"{branch} is not checked out in this clone", hint)
    hint = f"{did_you_mean(branch, checkouts)}Resume it in the clone where it was begun."
    raise BadInput("unknown-branch", f"this clone has no branch {typed}", hint)


def _work(workspace: Workspace) -> list[WorkJson]:
    rows = overview.rows_now(workspace.ledger.read(), clock.now(), workspace.policy)
    return work_json(workspace, rows)


def _what_is_left(workspace: Workspace, runner: Runner) -> Report:
    shown = tasks_json(workspace)
    for each in (each for each in shown if each["state"] not in (DONE, CANCELLED)):
        each["reason"] = runner.problems.get(each["id"], each["reason"])
    unfinished = [each for each in shown if each["state"] not in (DONE, CANCELLED)]
    branches = {each["branch"] for each in unfinished}
    work = [each for each in _work(workspace) if each["branch"] in branches]
    counts = Counter(each["state"] for each in shown)
    summary = ", ".join(f"{count:,} {state}" for state, count in counts.items())
    body: list[Block] = [f"The backlog's tasks: {summary or 'none'}."]
    body += [tasks_table(unfinished)] if unfinished else []
    body += work_blocks(work) if work else []
    awaited = {name for each in work for name in each["waits_for"]}
    asked = [each for each in open_decisions(workspace.ledger.read()) if each.id in awaited]
    if lines := [line for each in asked for line in shapes.decision_lines(each)]:
        body += ["", "Answer these, and then `brain run` carries on.", *lines]
    return Report(
        {"tasks": shown, "work": work}, body, (), int(any(e["state"] != READY for e in unfinished))
    )


def _say(line: str) -> None:
    output.say(f"{time.strftime('%H:%M:%S')} {one_line(line)}", stream=sys.stderr)


@contextlib.contextmanager
def _live_table() -> Iterator[Callable[[Workspace], None]]:
    """On a terminal. Elsewhere, the lines that say what happens are enough."""
    if not sys.stderr.isatty():
        yield lambda workspace: None
        return
    from rich.console import Console
    from rich.live import Live

    with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:

        def show(workspace: Workspace) -> None:
            left = [e for e in tasks_json(workspace) if e["state"] not in (DONE, CANCELLED)]
            left.sort(key=lambda each: not each["branch"])
            table = output.drawn(tasks_table(left[: max(live.console.height - 8, 1)]))
            table.caption = f"{len(left):,} left"
            live.update(table, refresh=True)

        yield show
