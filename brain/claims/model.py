"""The records of the Brain Session Index: sessions and their claims."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from brain.claims.footprints import Footprint, Lines
from brain.config.policy import DEFAULT_MODE, Policy
from brain.core.errors import BadInput
from brain.core.lines import WHOLE
from brain.core.records import EMPTY
from brain.core.scopes.scope import Scope
from brain.core.text import listed
from brain.core.times import HOUR
from brain.ledger.state import State, Table

HELD, WAITING, LANDING, STALE = "held", "waiting", "landing", "stale"
LAPSED = "lapsed"
"""Over, and removed by the next write. Never shown."""
WRITE, SHARED, READ = "write", "shared", "read"
DETACHED = "HEAD"
"""Stands for the branch of work that is on none."""
LANDING_LIMIT = 72 * HOUR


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
    """Keys of GRANTS."""
    task_scopes: tuple[str, ...] = ()
    active_at: float = 0.0
    """Its last write, where its claims do not tell. See `last_activity`."""
    fell_silent: bool = False
    """It was ended for that, and its next write takes it up again."""


class Work(NamedTuple):
    """A branch with commits in a claim's scope that the default branch lacks."""

    clone: str
    branch: str
    tip: str


class Pushed(NamedTuple):
    """A branch of the ledger's remote that a claim's work went to."""

    branch: str
    local: str
    """The branch of the `Work` that it came from."""
    tip: str
    """What the holder sent. A hook says so before the push, which may still fail."""
    seen: str = ""
    """Where a clone last saw it on the remote, with any commits that reviewers have added."""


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
    superseded: tuple[str, ...] = ()
    """Tips of `work` that the holder pushed and has since rewritten. They stay the holder's."""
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
    pushed: tuple[Pushed, ...] = ()
    builds_on: Mapping[str, tuple[str, ...]] = EMPTY
    """By id, the claims whose work the holder's branch had when it asked, and the tips of that."""
    landed: tuple[str, ...] = ()
    """The tips of the work that last landed while it was held. Its branch may still be there."""

    @property
    def area(self) -> Scope:
        return Scope.parse(self.scope, self.relatives)

    @property
    def remote_branches(self) -> list[Pushed]:
        """Until a push says otherwise, its work would go to branches of the same names."""
        guessed = [Pushed(w.branch, w.branch, w.tip) for w in self.work if w.branch != DETACHED]
        known = {each.branch: each for each in (*guessed, *self.pushed)}
        return [p for p in known.values() if any(work.branch == p.local for work in self.work)]

    def state_at(self, now: float) -> str:
        if now < self.expires_at:
            return self.state
        if self.state != HELD or self.access == READ:
            return LAPSED
        if not self.work:
            return LAPSED if self.access == SHARED else STALE
        return LANDING if now < self.expires_at + LANDING_LIMIT else LAPSED

    @property
    def is_held_after_landing(self) -> bool:
        return bool(self.landed) and not self.work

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
        if other.id not in self.builds_on or other.state_at(now) != LANDING:
            return False
        return self.state != WAITING or all(w.tip in self.builds_on[other.id] for w in other.work)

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
        work = (Work(f.clone, f.branch, f.commits[0]) for f in kept if f.commits)
        return self._replace(footprints=kept, work=tuple(dict.fromkeys(work)))

    def belongs_to(self, session: str, worktree: str, now: float) -> bool:
        """A worktree inherits its own landing claims, whatever its session is now."""
        if session == self.session:
            return True
        return bool(worktree) and worktree == self.worktree and self.state_at(now) == LANDING

    def is_fresh(self, now: float) -> bool:
        return self.state != LANDING and now < self.expires_at - self.ttl / 2

    def is_due_for_renewal(self, now: float) -> bool:
        return self.state == HELD and now >= self.expires_at - self.ttl / 2


SESSIONS = Table("live/sessions", Session)
CLAIMS = Table("live/claims", Claim)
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
