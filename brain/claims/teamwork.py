"""The records of how sessions work together: signals and handoffs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from brain.claims.model import Caller
from brain.core.records import EMPTY
from brain.ledger.state import Table

SIGNAL_TYPES = ("READY_FOR_REVIEW", "REVIEWED", "BLOCKED_ON", "HANDOFF", "CHECKPOINT", "INFO")
EVERYONE = "all"
LATE = "late"
"""Among a signal's details: it tells of a late collision, with the claim of this id."""
ABOUT_A_WAIT = "about_a_wait"
"""Among a signal's details: it means nothing once its work has stopped waiting."""
ASKED_AT = "asked_at"
"""Among a signal's details: it answers a question that its session asked at this time."""
HANDED_BACK = "handed_back"
"""Among a signal's details: a landing has handed back the work with this key."""
FOR_WORKTREE = "worktree"
"""Among a signal's details: of the instance that it is sent to, only this worktree hears it."""

LAST_LANDING = "landed"
"""A mark: the default branch's tip when work was last seen to land."""
SUPERVISOR_RUN = "supervisor"
LAST_TURN = "turn"
"""The highest that any lines have been given."""
BACKGROUND_PUSH = "background"
"""The last one, by any clone."""


class Signal(NamedTuple):
    id: str
    type: str
    sender: str
    to: str
    message: str
    sent_at: float
    about: str = ""
    details: Mapping[str, Any] = EMPTY
    read_by: tuple[str, ...] = ()
    delivered_at: float = 0.0

    def is_for(self, caller: Caller) -> bool:
        if caller.session and self.to == caller.session:
            return True
        if (self.details.get(FOR_WORKTREE) or caller.worktree) != caller.worktree:
            return False
        return self.to in (EVERYONE, caller.instance) and self.sender != caller.name

    def is_pending_for(self, caller: Caller) -> bool:
        return self.is_for(caller) and (caller.session or caller.worktree) not in self.read_by


class Handoff(NamedTuple):
    sender: str
    to: str
    at: float
    scopes: tuple[str, ...]
    note: str = ""
    branch: str = ""
    commits: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


class Mark(NamedTuple):
    at: float
    value: str = ""


SIGNALS = Table("live/signals", Signal)
MARKS = Table("live/marks", Mark)
HANDOFFS = Table("archive/handoffs", Handoff)
IMPORTED_ROWS = Table("archive/imports", Mark)
FIRED = Table("archive/fired", Mark)
"""What a pack's bindings have reacted to, so that each reacts once."""
