"""The record of one branch in flight, and what a clone can report of it.

Only git knows what a branch holds. So a clone looks, and its reports are differences, which can be
applied in any order. Claims point to the work that has commits in their scope.
"""

from collections.abc import Mapping
from typing import NamedTuple

from brain.core.records import EMPTY
from brain.core.times import HOUR
from brain.ledger.state import Table

DETACHED = "HEAD"
"""Stands for the branch of work that is on none."""
LANDING_LIMIT = 72 * HOUR
LANDED, ABANDONED, MOVED, UNDONE = "landed", "abandoned", "moved", "undone"
"""How work ends. It has moved if its commits go on under another name. A task's work is undone if
its branch has dropped its changes, and so has nothing left to land."""


def work_key(clone: str, branch: str, worktree: str = "") -> str:
    """No branch can have a colon in its name."""
    return f"{clone}:{branch}:{worktree}" if branch == DETACHED else f"{clone}:{branch}"


def branch_of(key: str) -> str:
    return key.partition(":")[2].partition(":")[0]


class Failure(NamedTuple):
    """Why a landing handed some work back. It has no reason if none has."""

    reason: str = ""
    advice: str = ""
    is_behind: bool = False
    """It fails on top of the target, and so is mended there."""


class Wait(NamedTuple):
    """Something of another's that stopped an agent. It outlives that agent."""

    claim: str
    scope: str
    holder: str
    """The key of its work."""
    base: str = ""
    spans: tuple[tuple[int, int], ...] = ()
    """The holder's lines, in that blob. With none, it waits for all that the claim holds."""
    since: float = 0.0
    told: int = 0
    """The last stage that the waiter was sent a signal for."""
    commit: str = ""
    """One that has those lines, once there is any."""


class Work(NamedTuple):
    clone: str
    """Empty for a pushed branch with no session."""
    branch: str
    worktree: str = ""
    session: str = ""
    target: str = ""
    tip: str = ""
    """Empty while it has no commits to land."""
    earlier: tuple[str, ...] = ()
    """Its latest tips before that one, newest first. They stay its own, even if rewritten."""
    fork: str = ""
    """Where it left the default branch."""
    builds_on: Mapping[str, str] = EMPTY
    """By key, the other work that it has, and which commit of that."""
    is_dirty: bool = False
    """It has uncommitted changes."""
    is_deserted: bool = False
    """Its agent was killed, and so never ended its session."""
    active_at: float = 0.0
    pushed_as: str = ""
    sent: str = ""
    """What its clone last pushed. A hook says so before the push, which may still fail."""
    was_tracking: bool = False
    """Whether its branch tracked the remote's before that push."""
    seen: str = ""
    """Where a clone last saw it on the remote, with any commits that reviewers have added."""
    turns: Mapping[str, int] = EMPTY
    """For each tip that was seen with commits that no footprint has, when that was."""
    ranges: Mapping[str, str] = EMPTY
    """If it has no session, for clones that lack `seen`: by path, a base and pairs of places."""
    squashed_in: str = ""
    """A commit that has all of it, for clones that never get its branch."""
    handed_back: Failure = Failure()
    """That holds until it has another commit."""
    waits: tuple[Wait, ...] = ()
    tasks: Mapping[str, str] = EMPTY
    """By id, those that it has taken, each with the tip that it had then."""
    is_run: bool = False
    """`brain run` made it, and will come back to it."""
    is_cancelled: bool = False
    """So was the task that it was made for. It is kept, but stops nobody and is never ready."""

    @property
    def key(self) -> str:
        return work_key(self.clone, self.branch, self.worktree)

    @property
    def remote_branch(self) -> str:
        """Until a push says otherwise, it would go to a branch of the same name."""
        return self.pushed_as or ("" if self.branch == DETACHED else self.branch)

    @property
    def own_tips(self) -> tuple[str, ...]:
        """Those that its own clone has vouched for, newest first."""
        return tuple(dict.fromkeys(filter(None, (self.tip, *self.earlier, self.sent))))

    @property
    def has_committed(self) -> bool:
        """To have caught up with other work does not count."""
        return not set(self.own_tips) <= set(self.builds_on.values())

    @property
    def tips(self) -> tuple[str, ...]:
        """With those on the remote."""
        return tuple(dict.fromkeys(filter(None, (self.seen, *self.own_tips, *self.turns))))


class Tip(NamedTuple):
    """Where a branch stands in its own clone."""

    clone: str
    branch: str
    tip: str
    worktree: str = ""

    @property
    def key(self) -> str:
        return work_key(self.clone, self.branch, self.worktree)

    @classmethod
    def of(cls, work: Work) -> "Tip":
        return cls(work.clone, work.branch, work.tip, work.worktree)


class Progress(NamedTuple):
    """Which work has come to have commits in a claim's scope, and which no longer has."""

    claim: str
    added: tuple[Tip, ...] = ()
    gone: tuple[Tip, ...] = ()
    """Each counts only while its work is still at that tip."""
    landed_at: str = ""
    """The default branch's tip, if what is gone has landed."""
    is_abandoned: bool = False
    is_in_use: bool = False
    """Its holder has uncommitted changes in the scope."""


class Sighting(NamedTuple):
    """What has become of some work, beyond its own worktree. Empty fields say nothing."""

    work: Tip
    pushed_as: str = ""
    sent: str = ""
    was_tracking: bool = False
    seen: str = ""
    fork: str = ""
    is_added_to: bool = False
    """`seen` has commits that its own clone has not recorded."""
    ranges: Mapping[str, str] = EMPTY
    committed_at: float = 0.0
    squashed_in: str = ""
    moved_to: str = ""
    """The tip of a task's work, or of what was handed back, if no look has reported that."""
    end: str = ""


class Finish(NamedTuple):
    at: float
    tips: tuple[str, ...]


class LandingTurn(NamedTuple):
    """One machine is testing a candidate, and others that wait for it save their test runs."""

    holder: str
    clone: str
    until: float
    lasts: float
    """In seconds, for a waiter whose clock differs."""
    branches: tuple[str, ...] = ()


WorkNews = Progress | Sighting

WORK = Table("live/work", Work)
ABANDONED_WORK = Table("live/abandoned", Work)
"""Kept for a while, since another branch may carry it."""
FINISHED_WORK = Table("live/finished", Finish)
"""By key, the last tips of work that has landed or moved, since a branch outlasts its work."""
LANDING_TURNS = Table("live/landings", LandingTurn)
"""By target."""
