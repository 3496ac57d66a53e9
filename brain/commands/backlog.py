"""The backlog: texts in the ledger, each for one agent to do."""

import contextlib
import os
from dataclasses import dataclass, field
from typing import Annotated

from brain.claims import overview
from brain.claims.backlog import TAKEN, Backlog
from brain.claims.rules import tasks
from brain.claims.tasks import CANCELLED, DONE, PAST_TASKS, Task
from brain.claims.work import DETACHED, Tip
from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, command
from brain.commands.support import inputs
from brain.commands.support.report import Report, TextTable
from brain.coordination import syncing
from brain.coordination.claiming import tentative_session
from brain.core import clock
from brain.core.errors import Refused
from brain.core.findings import INFO, WARNING, Finding
from brain.core.records import Json, from_json
from brain.core.text import listed, one_line, unix_newlines, without_controls
from brain.core.withholding import withhold
from brain.ledger.writing.screening import SOMETHING_WITHHELD
from brain.signatures.signing import sign
from brain.signatures.trust import TASKS
from brain.work.landing import Landing
from brain.workspace import jobs
from brain.workspace.workspace import Workspace

_MOST_ENDED_SHOWN, _LONGEST_SHOWN = 10, 60


@dataclass
class AddTask(Input):
    text: Annotated[str, Argument("what an agent is to do", joins_words=True)]
    after: Annotated[list[str], Option("a task that must land first", "ID", repeats=True)] = field(
        default_factory=list
    )


@command("task add", writes=True)
def add(given: AddTask) -> Report:
    """Add a task to the backlog."""
    workspace, typed = Workspace.open(), inputs.text(given.text, "the task", required=True)
    repo, text = workspace.repo, withhold(without_controls(unix_newlines(typed)).strip())
    after = dict.fromkeys(n for each in given.after for n in each.lower().replace(",", " ").split())
    task = Task("", f"t-{os.urandom(3).hex()}", text=text, after=tuple(after))
    findings = [SOMETHING_WITHHELD] if withhold(typed) != typed else []
    is_proposed = bool(os.environ.get(jobs.TASK_VARIABLE)) or any(
        job.is_running and job.folder == repo.root for job in jobs.all_jobs(repo)
    )
    if workspace.signers and not is_proposed:
        with contextlib.suppress(Refused):  # it is still this clone's own
            task = task._replace(signature=sign(repo, workspace.signers, TASKS, task.statement))
        message = "this task is not signed, so only this clone will run it"
        findings += [] if task.signature else [Finding("task-unsigned", INFO, message)]
    jobs.note_own_task(repo, task, is_proposed=is_proposed)
    outcome = workspace.write(tasks.add.call(task, is_proposed))
    task = from_json(Task, outcome.data["task"])
    said = f"Added {task.task}." + (f" It waits for a yes to {task.question}." * is_proposed)
    return Report({"id": task.task}, [said], [*findings, *outcome.findings])


@dataclass
class ListTasks(Input):
    no_sync: inputs.NoSync = False


@command("task list")
def list_tasks(given: ListTasks) -> Report:
    """Show each task, and where it stands."""
    workspace = Workspace.open()
    findings = [] if given.no_sync else syncing.sync_if_reachable(workspace)
    shown = tasks_json(workspace)
    ended = [each for each in shown if each["state"] in (DONE, CANCELLED)]
    hidden = {each["id"] for each in ended[:-_MOST_ENDED_SHOWN]}
    table = tasks_table([each for each in shown if each["id"] not in hidden])
    body = [table] if shown else ["There is no task. `brain task add` adds one."]
    more = [f"And {len(hidden):,} earlier ones that have ended."] if hidden else []
    return Report({"tasks": shown}, [*body, *more], findings)


@dataclass
class TakeTask(Input):
    id: Annotated[str | None, Argument("default: the oldest that can be taken")] = None


@command("task take", writes=True)
def take(given: TakeTask) -> Report:
    """Take a task for this worktree's branch. It is done once that has landed."""
    workspace = Workspace.open()
    repo, identity, findings = workspace.repo, workspace.identity, syncing.sync(workspace)
    head = repo.head() or ""
    landing = Landing(repo, workspace.upstream, workspace.ledger.read())
    tip = head if head and landing.left_of_commit(head) else ""
    work = Tip(identity.clone, repo.branch() or DETACHED, tip, identity.worktree)
    with tentative_session(workspace, ""):
        outcome = workspace.write(tasks.take.call([] if given.id is None else [given.id], work))
    task = from_json(Task, outcome.data["task"])
    data = {"id": task.task, "text": task.text, "branch": work.branch, "session": identity.session}
    body = [f"{task.task} is yours:", *(f"  > {line}" for line in task.text.split("\n"))]
    if task.after:
        body.append("Run `brain catch-up` first, for the work that it comes after.")
    return Report(data, body, [*findings, *outcome.findings])


@dataclass
class EndTask(Input):
    id: Annotated[str, Argument()]


@command("task cancel", writes=True)
def cancel(given: EndTask) -> Report:
    """Cancel a task. Any work that was begun on it is kept."""
    said = Workspace.open().write(tasks.cancel.call(given.id)).data
    message = f"{listed(said['stranded'])} came after it, and can no longer be taken"
    hint = "Cancel those too, and add them again if they are still wanted."
    findings = [Finding("task-stranded", WARNING, message, hint)] if said["stranded"] else []
    kept = f" Its work stays on {said['branch']}." if said["branch"] else ""
    return Report({"id": said["task"]}, [f"Cancelled {said['task']}.{kept}"], findings)


@command("task close", writes=True)
def close(given: EndTask) -> Report:
    """Count a task that needs no change as done, so that those after it can start."""
    said = Workspace.open().write(tasks.cancel.call(given.id, DONE)).data
    kept = f" What was begun has not landed, and stays on {said['branch']}." * bool(said["branch"])
    return Report({"id": said["task"]}, [f"{said['task']} is done.{kept}"])


def tasks_json(workspace: Workspace) -> list[Json]:
    """A task that is taken has the state of its work. A mission's have their own list."""
    state = workspace.ledger.read()
    backlog, rows = Backlog(state), overview.rows_now(state, clock.now(), workspace.policy)
    states = {row.work.key: row.state for row in rows}
    ended = sorted((t for t in state[PAST_TASKS].values() if not t.mission), key=lambda t: t.at)
    shown = []
    for task in (*ended, *backlog.open_tasks()):
        standing, why, work = backlog.standing(task)
        if standing == TAKEN and work:
            standing, why = states.get(work.key, overview.WORKING), work.handed_back.reason
        shown.append(
            {
                "id": task.task,
                "text": task.text,
                "state": standing,
                "branch": work.branch if work else task.branch or None,
                "after": list(task.after),
                "reason": why if why and not task.ending else None,
            }
        )
    return shown


def tasks_table(shown: list[Json]) -> TextTable:
    rows = [
        (
            e["id"],
            e["state"],
            one_line(e["text"][:_LONGEST_SHOWN]) + "..." * (len(e["text"]) > _LONGEST_SHOWN),
            e["reason"] or e["branch"] or "",
        )
        for e in shown
    ]
    return TextTable("Tasks", ("Id", "State", "Task", "Where, or why not"), rows)
