"""Where each task of the backlog stands.

A task can be taken once those before it are done. It stays with the work that has taken it, unless
that has nothing to show and its agent is gone for good.
"""

from functools import cached_property
from typing import NamedTuple

from brain.claims.cycles import find_cycles
from brain.claims.model import SESSIONS
from brain.claims.tasks import CANCELLED, DONE, OPEN_TASKS, PAST_TASKS, Task, task_key
from brain.claims.work import WORK, Work
from brain.core.errors import BadInput
from brain.core.text import did_you_mean, listed
from brain.decisions.model import CLOSED_DECISIONS, OPEN_DECISIONS, YES
from brain.ledger.state import State

OPEN, BLOCKED, PROPOSED, TAKEN = "open", "blocked", "proposed", "taken"


class Standing(NamedTuple):
    state: str
    why: str = ""
    """Why it cannot be taken."""
    work: Work | None = None


class Backlog:
    def __init__(self, state: State) -> None:
        self._state = state

    def open_tasks(self) -> list[Task]:
        """Oldest first."""
        return sorted(self._state[OPEN_TASKS].values(), key=lambda task: (task.at, task.task))

    def get(self, name: str) -> Task | None:
        return self._state[OPEN_TASKS].get(name) or self._state[PAST_TASKS].get(task_key("", name))

    def find(self, typed: str) -> Task:
        if task := self.get(typed.strip().lower()):
            return task
        hint = f"{did_you_mean(typed, (t.task for t in self.open_tasks()))}See `brain task list`."
        raise BadInput("unknown-task", f"there is no task {typed}", hint)

    def standing(self, task: Task) -> Standing:
        if task.ending:
            return Standing(task.ending, f"it is {task.ending}")
        if work := self._holders.get(task.task):
            return Standing(TAKEN, f"{work.branch} has taken it", work)
        if task.question and (why := self._without_a_yes(task.question)):
            return Standing(PROPOSED, why)
        before = {name: self.get(name) for name in task.after}
        for name, other in before.items():
            if other is None or other.ending == CANCELLED:
                fate = "was cancelled" if other else "does not exist"
                return Standing(BLOCKED, f"it comes after {name}, which {fate}")
        if not (left := [name for name, other in before.items() if other and other.ending != DONE]):
            return Standing(OPEN)
        if cycle := self._cycles.get(task.task):
            return Standing(BLOCKED, f"it comes after itself: {' -> '.join([*cycle, cycle[0]])}")
        return Standing(BLOCKED, f"it comes after {listed(left)}, which has yet to land")

    def _without_a_yes(self, question: str) -> str:
        if self._state[OPEN_DECISIONS].get(question):
            return f"an agent proposed it, and {question} asks a human"
        closed = self._state[CLOSED_DECISIONS].get(question)
        return "" if closed and closed.answer == YES else f"it did not get a yes to {question}"

    @cached_property
    def _holders(self) -> dict[str, Work]:
        def is_at_it(work: Work, start: str) -> bool:
            has_begun = work.tip not in ("", start) or work.is_dirty or work.waits or work.earlier
            return bool(work.is_run or has_begun or self._state[SESSIONS].get(work.session))

        works = self._state[WORK].values()
        return {
            n: work for work in works for n, start in work.tasks.items() if is_at_it(work, start)
        }

    @cached_property
    def _cycles(self) -> dict[str, list[str]]:
        """No command makes one, but anyone may write the ledger."""
        edges = {task.task: task.after for task in self._state[OPEN_TASKS].values() if task.after}
        return {name: cycle for cycle in find_cycles(edges) for name in cycle}
