"""The records of the Brain Session Index: sessions and their claims."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from brain.claims.footprints import Footprint, Lines
from brain.claims.work import LANDING_LIMIT, branch_of
from brain.config.policy import DEFAULT_MODE, Policy
from brain.core.errors import BadInput
from brain.core.lines import WHOLE
from brain.core.records import EMPTY
from brain.core.scopes.scope import Scope
from brain.core.text import listed
from brain.ledger.state import State, Table

HELD, WAITING, LANDING, STALE = "held", "waiting", "landing", "stale"
LAPSED = "lapsed"
"""Over, and removed by the next write. Never shown."""
WRITE, SHARED, READ = "write", "shared", "read"

SOLO, LEADER, WORKER = "solo_agent", "team_leader", "team_worker"
ROLES = (SOLO, LEADER, WORKER, "team_qa", "team_observer")
"""Those that a pack knows. Without a pack, a role is any text."""


class Caller(NamedTuple):
    """Who submits an operation, and the part of their policy that deciding it needs."""

    session: str = ""
    worktree: str = ""
    clone: str = ""
    instance: str = ""
    branch: str = ""
    target: str = ""
    """The default branch."""
    default_mode: str = DEFAULT_MODE
    priority: tuple[str, ...] = Policy().priority
    ask_when_stale: bool = False
    read_only_modes: tuple[str, ...] = ()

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
    """Keys of a mission's tasks."""
    task_scopes: tuple[str, ...] = ()
    active_at: float = 0.0
    """Its last write, where its claims do not tell. See `last_activity`."""
    fell_silent: bool = False
    """It was ended for that, and its next write takes it up again."""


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
    works: tuple[str, ...] = ()
    """The keys of the work that has commits in its scope, which the default branch lacks."""
    former: Mapping[str, float] = EMPTY
    """Earlier holders, and until when their commits count as the holder's."""
    request: str = ""
    """Waiting claims with the same request are granted together."""
    contest: bool = False
    invariants: tuple[str, ...] = ()
    """While contesting: the Invariants inside the scope."""
    provisional: bool = False
    is_untracked: bool = False
    """Git does not track its file, so the claim is never sent, and the name stays in the clone."""
    footprints: tuple[Footprint, ...] = ()
    automatic: bool = False
    """Made for an edit, and so gone with its last line, or once its work has landed."""
    behind: tuple[int, ...] = ()
    """While it waits for lines: their turns."""
    after: tuple[str, ...] = ()
    """Sessions that had queued for the whole file before this claim came to share it."""
    yields_to: tuple[str, ...] = ()
    """Sessions that won a contest for its lines."""
    spans: Mapping[str, tuple[Lines, ...]] = EMPTY
    """For a part of a file: where that lies in the base of each footprint that it found."""
    late: Mapping[str, str] = EMPTY
    """By id, the claims that turned out to have some of its lines first, and which lines."""
    stacked_on: tuple[str, ...] = ()
    """The claims whose work the holder's branch had, all of it, when it asked."""
    has_landed: bool = False
    """Its work landed while it was held."""

    @property
    def area(self) -> Scope:
        return Scope.parse(self.scope, self.relatives)

    @property
    def branches(self) -> list[str]:
        """Those with its lines or its commits; else the one on which it was made."""
        named = (*(each.branch for each in self.footprints), *map(branch_of, self.works))
        return list(dict.fromkeys(named)) or list(filter(None, [self.branch]))

    def state_at(self, now: float) -> str:
        if now < self.expires_at:
            return self.state
        if self.state != HELD or self.access == READ:
            return LAPSED
        if not self.works:
            return LAPSED if self.access == SHARED else STALE
        return LANDING if now < self.expires_at + LANDING_LIMIT else LAPSED

    @property
    def is_held_after_landing(self) -> bool:
        return self.has_landed and not self.works

    def is_landing(self, now: float) -> bool:
        return self.state_at(now) == LANDING

    def deadline_at(self, now: float) -> float:
        """When its present state ends; for a stale claim, when that began."""
        expired_into_landing = self.state == HELD and self.state_at(now) == LANDING
        return self.expires_at + (LANDING_LIMIT if expired_into_landing else 0)

    def blocks_at(self, now: float, ask_when_stale: bool) -> bool:
        """A state or an access that this release does not know is no reason to let others in."""
        state = self.state_at(now)
        return self.access != READ and (
            ask_when_stale if state == STALE else state not in (WAITING, LAPSED)
        )

    def keeps_out(self, wanted: "Claim", now: float, ask_when_stale: bool) -> bool:
        """Their scopes overlap."""
        return (
            wanted.access != READ
            and self.blocks_at(now, ask_when_stale)
            and not self.belongs_to(wanted.session, wanted.worktree, now)
            and self.hinders(wanted, now)
        )

    def hinders(self, wanted: "Claim", now: float) -> bool:
        """Whether the two, whose scopes overlap, cannot both be held."""
        if wanted.is_stacked_on(self, now):
            return False
        if SHARED not in (self.access, wanted.access):
            return wanted.access == WRITE
        for one, other in ((self, wanted), (wanted, self)):
            if one.automatic and one.access == SHARED and not other.area.covers(one.scope):
                return False  # its scope is a file, even if the name could be a folder's
        if self.access != SHARED:
            return not self.area.part
        footprints = self.footprints_at(now)
        if wanted.access == SHARED:
            turns = {lines.turn for footprint in footprints for lines in footprint.lines}
            return wanted.session not in self.yields_to and not turns.isdisjoint(wanted.behind)
        if wanted.access != WRITE or wanted.session in self.after:
            return False
        return not wanted.area.part or any(
            lines.lies_in(span)
            for footprint in footprints
            for span in wanted.spans.get(footprint.base, (Lines(-1, WHOLE),))
            for lines in footprint.lines
        )

    def is_stacked_on(self, other: "Claim", now: float) -> bool:
        """Once granted it stays so, though the other's work may gain commits in review."""
        return other.id in self.stacked_on and other.state_at(now) == LANDING

    def footprints_at(self, now: float) -> list[Footprint]:
        """Without reservations that have run out; once it is landing, only what is committed."""
        is_landing = self.state_at(now) == LANDING

        def is_live(lines: Lines) -> bool:
            return bool(lines.commit) or not (is_landing or 0 < lines.until <= now)

        return [live for each in self.footprints if (live := each.keeping(is_live)).lines]

    def has_uncommitted_lines(self, now: float) -> bool:
        footprints = self.footprints_at(now) if self.state_at(now) == HELD else ()
        return any(not lines.commit for each in footprints for lines in each.lines)

    def with_footprints(self, footprints: Iterable[Footprint]) -> "Claim":
        """A later one replaces an earlier one of the same branch."""
        kept = tuple(f for f in {f.key: f for f in footprints}.values() if f.lines)
        works = (each.work for each in kept if any(lines.commit for lines in each.lines))
        return self._replace(footprints=kept, works=tuple(dict.fromkeys(works)))

    def belongs_to(self, session: str, worktree: str, now: float) -> bool:
        """A worktree inherits its own landing claims, whatever its session is now."""
        if session == self.session:
            return True
        return bool(worktree) and worktree == self.worktree and self.state_at(now) == LANDING

    def is_fresh(self, now: float) -> bool:
        return self.state != LANDING and now < self.expires_at - self.ttl / 2

    def is_due_for_renewal(self, now: float) -> bool:
        return self.state == HELD and now >= self.expires_at - self.ttl / 2


IN_FORMAT_1 = ("tip", "work", "superseded", "squashed_in", "pushed", "builds_on", "landed")
"""The fields in which each claim had its own copy of its branches' history."""

SESSIONS = Table("live/sessions", Session)
CLAIMS = Table("live/claims", Claim, retired=IN_FORMAT_1)
ENDED_SESSIONS = Table("archive/sessions", Session)


def live_claims(state: State, now: float) -> list[Claim]:
    claims = (claim for claim in state[CLAIMS].values() if claim.state_at(now) != LAPSED)
    return sorted(claims, key=lambda claim: (claim.since, claim.scope, claim.id))


def find_session(state: State, session_id: str) -> Session | None:
    return state[SESSIONS].get(session_id) or state[ENDED_SESSIONS].get(session_id)


def full_session_id(state: State, typed: str) -> str:
    """Any ending of an id that fits only one session stands for it. Else it stays as typed."""
    live = state[SESSIONS].values()
    if not typed or find_session(state, typed) or any(s.instance == typed for s in live):
        return typed
    known = {*(session.id for session in live), *(c.session for c in state[CLAIMS].values())}
    fitting = sorted(name for name in known if name.endswith(typed))
    if len(fitting) > 1 and typed not in fitting:
        message = f"several sessions end in {typed}: {listed(fitting)}"
        raise BadInput("ambiguous-session", message, "Give more of the id.")
    return fitting[0] if len(fitting) == 1 else typed


def acting_session(state: State, session_id: str) -> Session | None:
    """One that was ended for its silence is still bound by its mode and its role."""
    session = find_session(state, session_id) if session_id else None
    return session if session and (session.fell_silent or not session.ended_at) else None


def last_activity(session: Session, claims: Iterable[Claim]) -> float:
    """As far as the ledger has heard. Making or renewing a claim needs no second record."""
    own = (c for c in claims if c.session == session.id and c.state != LANDING)
    return max(session.started_at, session.active_at, *(c.expires_at - c.ttl for c in own))
