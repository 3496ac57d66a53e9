"""One run of an agent in a worktree, from its start to its end.

This process stands in for the client's own start and end events. So work is followed even if the
agent has no hooks, or crashes, and is seen to be stalled if this process is killed.
"""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import NamedTuple

from brain.agents import going_on, sessions
from brain.agents.events import START, ClientEvent
from brain.agents.presence import Presence
from brain.claims import waits
from brain.claims.rules import signals, tasks
from brain.coordination import syncing
from brain.core import files, times
from brain.core.errors import BadInput, BrainError
from brain.gate import watch_list
from brain.gate.waiting import own_work
from brain.git import adding
from brain.git.process import detached_environment
from brain.landing import submissions
from brain.landing.catching_up import CatchUp
from brain.landing.shell import start_watched
from brain.running import prompts
from brain.setup.agents.clients import LAUNCHES
from brain.setup.hooks.installation import ensure_guarded
from brain.work import looking, notes
from brain.workspace import conversation, jobs
from brain.workspace.attendance import agents_in
from brain.workspace.conversation import Conversation
from brain.workspace.identity import SESSION_VARIABLE
from brain.workspace.workspace import Workspace

_NOT_FOR_AGENTS = ("BRAIN_TELEGRAM_", "BRAIN_SIGNING_KEY", SESSION_VARIABLE)
_NOT_FOUND = 127
_PROMPT = "PROMPT"
"""In a command as it is printed."""


class Brief(NamedTuple):
    """What an agent is started for."""

    session: str
    task: str = ""
    text: str = ""
    is_first: bool = False
    trouble: str = ""


def sit(workspace: Workspace, brief: Brief, timeout: float, say: Callable[[str], None]) -> str:
    """Returns what went wrong, if anything. The agent's output is this process's own."""
    _arrive(workspace, brief.session)
    trouble = "its agent was interrupted"
    try:
        before = conversation.load(repo := workspace.repo)
        trouble = _run(workspace, brief, before, _prompt(workspace, brief), timeout, say)
        if trouble and (after := conversation.load(repo)).heard_at == before.heard_at:
            conversation.save(repo, after._replace(id=""))  # its client may have lost that one
        return trouble
    finally:
        leave(workspace, has_finished=not trouble)


def require_program(known: Conversation) -> None:
    if not (known.command or shutil.which(program := LAUNCHES[known.client].program)):
        hint = "Install it, or name another with --client or --command."
        raise BadInput("client-missing", f"`{program}` is not on the PATH", hint)


def _arrive(workspace: Workspace, session: str) -> None:
    repo = workspace.repo
    _forget_agents(workspace)
    workspace.identity.remember_session(session)
    Presence(workspace, ClientEvent(START, "", agent="brain run")).note_own_process()
    workspace.write_later(tasks.arrive.call())
    ensure_guarded(repo)
    with notes.locked(repo):
        note = looking.look(workspace, is_event=True).note
        notes.save(repo, note._replace(is_sharing=True, left_out=_not_its_own(note)))
    watch_list.discard(repo)


def _not_its_own(note: notes.Note) -> tuple[str, ...]:
    """What it has committed before is its work again."""
    return tuple(path for path in note.left_out if path not in note.committed)


def _prompt(workspace: Workspace, brief: Brief) -> str:
    """A resume repeats the task: Gemini CLI forgets a prompt that came with a hook's briefing."""
    task = [prompts.for_a_task(workspace, brief.task, brief.text)] if brief.text else []
    if brief.is_first:
        return task[0]
    news = prompts.news_for(workspace)
    left = prompts.for_a_resume(workspace, news, brief.trouble) + _catch_up(workspace)
    if unread := [each.id for each in news if not each.read_by]:
        workspace.write_later(signals.deliver.call(unread))
    return "\n\n".join([*task, "You are resumed, to finish your work.", "\n".join(left)]).rstrip()


def _catch_up(workspace: Workspace) -> list[str]:
    """Where that is the next step and takes no judgement. Otherwise it is left to the agent."""
    repo, pause = workspace.repo, going_on.own_pause(workspace)
    work = own_work(workspace, workspace.ledger.read())
    is_freed = pause and any(each.stage == waits.FREE for each in pause.awaited)
    names: list[str | None] = [None] if is_freed or (work and work.handed_back.is_behind) else []
    names += [waits.name_for(pause.work, each) for each in pause.builds_on] if pause else []
    if not names or adding.changed_paths(repo):
        return []
    try:
        submissions.fetch_branches(workspace)
        for name in names:
            CatchUp(workspace).bring_in(submissions.find(workspace, name) if name else None)
    except BrainError:
        repo.git.attempt("rebase" if repo.is_rebasing() else "merge", "--abort")
        return []
    return ["That `brain catch-up` has been run for you already, so read the files again."]


def _run(
    workspace: Workspace,
    brief: Brief,
    known: Conversation,
    prompt: str,
    timeout: float,
    say: Callable[[str], None],
) -> str:
    env = {n: v for n, v in detached_environment().items() if not n.startswith(_NOT_FOR_AGENTS)}
    env |= {jobs.TASK_VARIABLE: brief.task} if brief.task else {}
    env |= {"PWD": workspace.repo.root}
    if not known.command:
        env |= dict(LAUNCHES[known.client].environment)
    say(f"$ {known.command or shlex.join(_words(workspace, known, _PROMPT))}")
    with tempfile.NamedTemporaryFile(prefix="brain-prompt-") as typed:
        typed.write(data := prompt.replace("\0", "").encode(errors="replace") + b"\n")
        typed.flush()
        words = _words(workspace, known, data.decode())
        source, folder = typed.name if known.command else os.devnull, workspace.repo.root
        with start_watched(words, folder, env, sys.stderr.buffer, typed=source) as process:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout)
            code = process.poll()
    if code is None:
        return f"its agent was stopped at the limit of {times.format_duration(timeout)}"
    if code == _NOT_FOUND:
        return f"a command of its agent was not found (exit code {code})"
    return f"its agent ended with exit code {code}" if code else ""


def _words(workspace: Workspace, known: Conversation, prompt: str) -> list[str]:
    if known.command:
        return ["sh", "-c", known.command]
    launch = LAUNCHES[known.client]
    repo = workspace.repo
    values = {"prompt": prompt, "id": known.id, "git": repo.common_dir, "own_git": repo.git_dir}
    least = [word.format(**values) for word in launch.permissions.split()]
    permissions = list(workspace.local.clients.get(known.client, least))
    template = launch.resume if known.id and not known.id.startswith("-") else launch.start
    filled = (
        [w.format(**values)] if w != "{permissions}" else permissions for w in template.split()
    )
    return [word for words in filled for word in words]


def leave(workspace: Workspace, *, has_finished: bool) -> None:
    _forget_agents(workspace)
    if not has_finished:
        remove_stale_locks(workspace)
    sessions.end_if_deserted(Workspace.open(workspace.repo.root), has_finished=has_finished)
    syncing.sync_if_reachable(Workspace.open(workspace.repo.root))


def remove_stale_locks(workspace: Workspace) -> None:
    """An agent that was killed in the middle of a commit leaves them, and none is there now."""
    repo = workspace.repo
    branch = f"{repo.common_dir}/refs/heads/{repo.branch()}.lock"
    for lock in (f"{repo.git_dir}/index.lock", f"{repo.git_dir}/HEAD.lock", branch):
        files.remove(lock)


def _forget_agents(workspace: Workspace) -> None:
    for agent in agents_in(git_dir := workspace.repo.git_dir):
        agent.forget(git_dir)
