"""What a runner does next. These are pure rules: it only carries them out.

An agent's exit code proves nothing; the state of its work does. A task that waits holds no agent's
place, and one that has been resumed too often is put to a human.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from brain.claims.job import Job
from brain.claims.model import WAITING
from brain.claims.overview import FAILED, READY, WORKING, WorkRow
from brain.claims.tasks import Task
from brain.claims.work import Work

START, ASK, LAND, NOTHING = "start", "ask", "land", ""
MOST_RESUMES = 5
_RECENT = 45.0
"""Within so many seconds, another machine's runner resumes or lands what it has."""


class Step(NamedTuple):
    action: str
    why: str = ""


def next_step(job: Job, row: WorkRow, may_build_on: list[Work]) -> Step:
    """For a job with none of this runner's agents at it, and no open question about its bound."""
    if not (why := _reason_to_start(job, row, may_build_on)):
        return Step(LAND if row.state == READY else NOTHING)
    is_spent = not job.is_running and job.starts - job.allowed_from > MOST_RESUMES
    return Step(ASK if is_spent else START, why)


def _reason_to_start(job: Job, row: WorkRow, may_build_on: list[Work]) -> str:
    work, pause = row.work, row.pause
    if job.is_running or not job.starts:
        return "its agent was interrupted" if job.starts else "it is new"
    if row.question or not row.is_gone:
        return ""
    if row.state == WAITING:
        can_build = pause and pause.building_on(may_build_on).can_go_on
        return "the work that it waits for is ready" if can_build else ""
    if job.trouble:
        return job.trouble
    if row.state == FAILED:
        return f"it was handed back, since {work.handed_back.reason}"
    if row.state == READY:
        return ""
    if pause:
        return "its wait is over"
    if work.is_dirty:
        return "it left changes uncommitted"
    return "its question is answered" if row.is_answered else "it had committed nothing"


def landable(ready: list[WorkRow], rows: Sequence[WorkRow]) -> list[WorkRow]:
    """A stack lands in order, so what builds on unfinished work waits for it."""
    unfinished = {row.work.key for row in rows if row.work.tip and row.state != READY}
    return [row for row in ready if unfinished.isdisjoint(row.work.builds_on)]


def to_build_on(rows: Sequence[WorkRow], lands: bool) -> list[Work]:
    """Ready work that is not about to land. It may itself be waiting for its waiter."""
    ready = [row for row in rows if row.state == READY]
    soon = landable(ready, rows) if lands else []
    return [row.work for row in ready if row not in soon]


def files_named(text: str, is_held_file: Callable[[str], bool]) -> set[str]:
    words = (word.removeprefix("./").rstrip(".") for word in re.findall(r"[\w./-]+", text))
    return {word for word in words if ("." in word or "/" in word) and is_held_file(word)}


def choose(
    tasks: Iterable[Task], places: int, busy: Collection[str], named: Callable[[Task], set[str]]
) -> list[Task]:
    """The oldest, except that no two run together which name one file. `busy` are named already."""
    chosen, taken = list[Task](), set(busy)
    for task in tasks if places > 0 else ():
        if taken.isdisjoint(files := named(task)):
            chosen.append(task)
            taken |= files
        if len(chosen) == places:
            break
    return chosen


def moves_by_itself(rows: Sequence[WorkRow], now: float) -> bool:
    """Of others' work that this runner waits for: whether any may yet move with no human."""
    return any(
        (row.state == WORKING and row.work.clone)
        or (row.work.is_run and not row.question and now < row.work.active_at + _RECENT)
        for row in rows
    )
