"""A mission's tasks, and where each stands."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from brain.core.errors import Refused
from brain.core.scopes.scope import Scope
from brain.core.text import did_you_mean
from brain.guardian.documents import Written
from brain.guardian.facts import BranchWork, Facts

INVALID, BLOCKED, READY, ASSIGNED, DONE = "invalid", "blocked", "ready", "assigned", "done"
_DEPENDENCY_FIELDS = ("depends_on", "depends-on", "depends", "dependencies")


class MissionTask(NamedTuple):
    id: str
    state: str
    document: Written
    scopes: tuple[str, ...]
    waits_for: tuple[str, ...]
    problems: tuple[str, ...]
    session: str


def read_tasks(
    documents: Sequence[Written], done: Collection[str], facts: Facts
) -> list[MissionTask]:
    ids = Counter(document.field("id") for document in documents)
    tasks = []
    for document in documents:
        name = document.field("id")
        scopes = tuple(dict.fromkeys(map(_from_root, document.items("scope"))))
        needed = (other for field in _DEPENDENCY_FIELDS for other in document.items(field))
        waits_for = tuple(other for other in needed if other not in done)
        unknown = [other for other in waits_for if other not in ids and name not in done]
        problems = document.problems or (
            *_problems(document, scopes, ids[name]),
            *(_no_such_task(document, other, ids) for other in unknown),
        )
        grant = facts.grant(name)
        is_taken = grant and facts.is_at_work(grant.session)
        unstarted = BLOCKED if waits_for else READY
        state = (
            INVALID if problems else DONE if name in done else ASSIGNED if is_taken else unstarted
        )
        session = grant.session if grant else ""
        tasks.append(
            MissionTask(
                name or document.path, state, document, scopes, waits_for, problems, session
            )
        )
    return tasks


def tasks_of(work: BranchWork, tasks: Sequence[MissionTask]) -> list[MissionTask]:
    """Those that the change is for. Where scopes overlap, the likeliest has the path."""
    likeliest_first = sorted(
        ((task, list(map(Scope.parse, task.scopes))) for task in tasks),
        key=lambda pair: (
            pair[0].state == DONE,
            not _is_by(work, pair[0]),
            pair[0].state == BLOCKED,
        ),
    )
    owners = {
        next(
            (task.id for task, scopes in likeliest_first if any(s.covers(path) for s in scopes)),
            None,
        )
        for path in work.paths
    }
    return [task for task in tasks if task.id in owners]


def find_startable(tasks: Sequence[MissionTask], typed: str) -> MissionTask:
    """The refusals that documents decide. The ledger decides the others, as it writes."""
    task = next((task for task in tasks if task.id == typed), None)
    if task is None:
        if aliased := next((t for t in tasks if t.document.field("task_id") == typed), None):
            message = f"{typed} is only the `task_id` of {aliased.document.path}, an alias"
            raise Refused("alias-not-id", message, f"Name the document's `id`: {aliased.id}.")
        hint = f"{did_you_mean(typed, (t.id for t in tasks))}`brain mission status` lists them."
        raise Refused("task-invalid", f"no task document has the id {typed}", hint)
    if task.problems:
        raise Refused("task-invalid", "; ".join(task.problems), "Correct the document.")
    if task.state == DONE:
        message = f"the task {task.id} is done: its report is on the default branch"
        raise Refused("already-dispatched", message, "Write a new task for further work.")
    if task.waits_for:
        message = f"the task {task.id} depends on {', '.join(task.waits_for)}, not done yet"
        hint = "A task is done once its report is on the default branch."
        raise Refused("dependency-open", message, hint)
    return task


def _no_such_task(document: Written, name: str, ids: Collection[str]) -> str:
    said = f"{document.path}: it depends on {name}, but there is no such task"
    return f"{said}. {did_you_mean(name, ids)}".rstrip(". ")


def _is_by(work: BranchWork, task: MissionTask) -> bool:
    return bool(task.session) and task.session in work.sessions


def _from_root(typed: str) -> str:
    path = typed.strip("`").replace("\\", "/")
    clean = posixpath.normpath(path)
    return clean + ("/" if path.endswith("/") and clean != "." else "")


def _problems(document: Written, scopes: Sequence[str], namesakes: int) -> Iterator[str]:
    for field, value in (("id", document.field("id")), ("scope", scopes)):
        if not value or isinstance(document.fields[field], dict):
            yield f"{document.path}: its front matter has no usable `{field}`"
    if namesakes > 1:
        yield f"{document.path}: another task has the same id"
    for scope in scopes:
        if scope.partition("/")[0].lower() in ("", "..", ".git") or "\0" in scope:
            yield f"{document.path}: the scope {scope} is not a path from the repository's root"
