"""The records of the Brain Session Index."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from brain.core.clock import HOUR
from brain.core.policy import DEFAULT_MODE, Policy
from brain.core.records import EMPTY
from brain.core.scopes import Scope
from brain.ledger.state import State, Table

HELD, WAITING, LANDING, STALE = "held", "waiting", "landing", "stale"
LAPSED = "lapsed"
"""Over, and removed by the next write. Never shown."""
WRITE, READ = "write", "read"
DETACHED = "HEAD"
"""Stands for the branch of work that is on none."""
LANDING_LIMIT = 72 * HOUR

SIGNAL_TYPES = ("READY_FOR_REVIEW", "REVIEWED", "BLOCKED_ON", "HANDOFF", "CHECKPOINT", "INFO")
EVERYONE = "all"

SOLO, LEADER, WORKER = "solo_agent", "team_leader", "team_worker"
ROLES = (SOLO, LEADER, WORKER, "team_qa", "team_observer")
"""Those that a pack knows. Without a pack, a role is any text."""

LAST_LANDING = "landed"
"""A mark: the default branch's tip when work was last seen to land."""
SUPERVISOR_RUN = "supervisor"


class Caller(NamedTuple):
    """Who submits an operation, and the part of their policy that deciding it needs."""

    session: str = ""
    worktree: str = ""
    clone: str = ""
    instance: str = ""
    branch: str = ""
    default_mode: str = DEFAULT_MODE
    priority: tuple[str, ...] = Policy().priority
    ask_when_stale: bool = False

    @property
    def name(self) -> str:
        return self.session or self.instance


class Session(NamedTuple):
    id: str
    mode: str
    started_at: float
    worktree: str = ""
    clone: str = ""
    instance: str = ""
    branch: str = ""
    role: str = ""
    mission: str = ""
    intent: str = ""
    ended_at: float = 0.0
    led_at: float = 0.0
    """When it last acted as its mission's leader."""
    tasks: tuple[str, ...] = ()
    """Keys of GRANTS."""
    task_scopes: tuple[str, ...] = ()


class Work(NamedTuple):
    """A branch with commits in a claim's scope that the default branch lacks."""

    clone: str
    branch: str
    tip: str


class Claim(NamedTuple):
    id: str
    session: str
    scope: str
    state: str
    """As last written. Time changes it without a write: use `state_at`."""
    since: float
    expires_at: float
    ttl: float
    access: str = WRITE
    intent: str = ""
    relatives: tuple[str, ...] = ()
    worktree: str = ""
    clone: str = ""
    branch: str = ""
    tip: str = ""
    """Commits up to here that name no session count as the holder's."""
    work: tuple[Work, ...] = ()
    squashed_in: str = ""
    """A commit that contains all of `work`, for clones that never get those branches."""
    former: Mapping[str, float] = EMPTY
    """Earlier holders, and until when their commits count as the holder's."""
    request: str = ""
    """Waiting claims with the same request are granted together."""
    contest: bool = False
    invariants: tuple[str, ...] = ()
    """While contesting: the Invariants inside the scope."""
    provisional: bool = False

    @property
    def area(self) -> Scope:
        return Scope.parse(self.scope, self.relatives)

    def state_at(self, now: float) -> str:
        if now < self.expires_at:
            return self.state
        if self.state != HELD or self.access == READ:
            return LAPSED
        if not self.work:
            return STALE
        return LANDING if now < self.expires_at + LANDING_LIMIT else LAPSED

    def deadline_at(self, now: float) -> float:
        """When its present state ends; for a stale claim, when that began."""
        expired_into_landing = self.state == HELD and self.state_at(now) == LANDING
        return self.expires_at + (LANDING_LIMIT if expired_into_landing else 0)

    def blocks_at(self, now: float, ask_when_stale: bool) -> bool:
        state = self.state_at(now)
        return self.access == WRITE and (
            state in (HELD, LANDING) or (state == STALE and ask_when_stale)
        )

    def belongs_to(self, session: str, worktree: str, now: float) -> bool:
        """A worktree inherits its own landing claims, whatever its session is now."""
        if session == self.session:
            return True
        return bool(worktree) and worktree == self.worktree and self.state_at(now) == LANDING

    def is_due_for_renewal(self, now: float) -> bool:
        return self.state == HELD and now >= self.expires_at - self.ttl / 2


class Progress(NamedTuple):
    """What a clone saw in git of one claim's work. A difference, so that reports commute."""

    claim: str
    added: tuple[Work, ...] = ()
    gone: tuple[Work, ...] = ()
    landed_at: str = ""
    tip: str = ""
    squashed_in: str = ""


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


class Grant(NamedTuple):
    """A task given to a session. Editing its document afterwards widens nothing."""

    mission: str
    task: str
    session: str
    scopes: tuple[str, ...]
    blob: str
    at: float = 0.0

    @property
    def key(self) -> str:
        return grant_key(self.mission, self.task)


class Mark(NamedTuple):
    at: float
    value: str = ""


SESSIONS = Table("live/sessions", Session)
CLAIMS = Table("live/claims", Claim)
SIGNALS = Table("live/signals", Signal)
MARKS = Table("live/marks", Mark)
ENDED_SESSIONS = Table("archive/sessions", Session)
HANDOFFS = Table("archive/handoffs", Handoff)
IMPORTED_ROWS = Table("archive/imports", Mark)
GRANTS = Table("archive/tasks", Grant)
FIRED = Table("archive/fired", Mark)
"""What a pack's bindings have reacted to, so that each reacts once."""


def grant_key(mission: str, task: str) -> str:
    return f"{mission}/{task}"


def live_claims(state: State, now: float) -> list[Claim]:
    claims = (claim for claim in state[CLAIMS].values() if claim.state_at(now) != LAPSED)
    return sorted(claims, key=lambda claim: (claim.since, claim.scope, claim.id))


def find_session(state: State, session_id: str) -> Session | None:
    return state[SESSIONS].get(session_id) or state[ENDED_SESSIONS].get(session_id)
