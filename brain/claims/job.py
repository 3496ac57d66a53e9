"""A clone's own record of a task that it runs."""

from collections.abc import Mapping
from typing import NamedTuple

from brain.core.records import EMPTY


class Job(NamedTuple):
    """A task that `brain run` has taken here, with the branch and the worktree that it made."""

    task: str
    text: str
    branch: str
    folder: str
    session: str
    has_a_worktree: bool = False
    is_prepared: bool = False
    leftovers: Mapping[str, str] = EMPTY
    """What `worktrees.setup` has left that git does not ignore, as `uncommitted` gives it."""
    starts: int = 0
    allowed_from: int = 0
    """Its count of starts when a human last said to go on."""
    is_running: bool = False
    trouble: str = ""
    """How its agent's last run went wrong, if it did."""
    question: str = ""
