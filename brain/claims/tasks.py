"""One record for every task, whether it comes from the backlog or from a mission's document."""

import json
from typing import NamedTuple

from brain.ledger.state import Table

DONE, CANCELLED = "done", "cancelled"


class Task(NamedTuple):
    mission: str
    """Empty for one of the backlog."""
    task: str
    session: str = ""
    scopes: tuple[str, ...] = ()
    """A mission's task has these, and `blob`. Editing its document afterwards widens nothing."""
    blob: str = ""
    at: float = 0.0
    text: str = ""
    after: tuple[str, ...] = ()
    signature: str = ""
    question: str = ""
    """An agent proposed it, and this decision says whether it may be done."""
    ending: str = ""
    branch: str = ""
    """Once it has ended. Until then, the work that has it says where it is."""

    @property
    def key(self) -> str:
        return task_key(self.mission, self.task)

    @property
    def statement(self) -> bytes:
        """What a signature, a human's yes or its own clone's record vouches for."""
        return json.dumps([self.task, self.text, self.after]).encode()


def task_key(mission: str, task: str) -> str:
    return f"{mission}/{task}"


OPEN_TASKS = Table("live/tasks", Task)
"""The backlog, by id."""
PAST_TASKS = Table("archive/tasks", Task)
"""By key, the backlog's that have ended, and a mission's once they are given to a session."""
