"""The ledger as one operation sees it, with the steps that every rule shares."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from brain.claims.model import (
    CLAIMS,
    HELD,
    LANDING,
    SESSIONS,
    SHARED,
    WAITING,
    Caller,
    Claim,
    find_session,
    last_activity,
)
from brain.claims.teamwork import LAST_TURN, MARKS, SIGNALS, Mark, Signal
from brain.claims.wording import scopes_of
from brain.claims.work import WORK
from brain.core.records import EMPTY, from_json
from brain.core.scopes.scope import Scope, ScopeIndex
from brain.core.times import MINUTE
from brain.ledger.operations import Transaction

SYSTEM = "git-brain"
"""The sender of signals that follow from a rule."""
_WORTH_REMEMBERING = 100


class LedgerEdit:
    def __init__(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self.now = transaction.now
        self.log = transaction.log
        self.caller = from_json(Caller, dict(transaction.operation.caller))
        self.state = transaction.state
        self.sessions = transaction.state[SESSIONS]
        self.works = transaction.state[WORK]
        self._claims = transaction.state[CLAIMS]
        self._overlaps: dict[Scope, list[str]] = {}
        """Of wide scopes: one that waits is asked about several times in every write."""
        transaction.by = self.caller.name

    def claim(self, claim_id: str) -> Claim | None:
        return self._claims.get(claim_id)

    def claims(self) -> list[Claim]:
        return _oldest_first(self._claims.values())

    def claims_of(self, session: str) -> list[Claim]:
        return _oldest_first(claim for claim in self._claims.values() if claim.session == session)

    def put(self, claim: Claim) -> Claim:
        if self._claims.get(claim.id) is None and "_index" in vars(self):
            self._index.add(claim.area, claim.id)
            for scope, ids in self._overlaps.items():
                ids += [claim.id] if scope.overlaps(claim.area) else []
        self._claims.put(claim.id, claim)
        return claim

    def remove(self, claim: Claim) -> None:
        self._claims.delete(claim.id)
        # It may have been the only sign that its session is alive.
        session = self.sessions.get(claim.session) if claim.state == HELD else None
        if (
            session
            and (at := last_activity(session, [claim])) > last_activity(session, ()) + MINUTE
        ):
            self.sessions.put(session.id, session._replace(active_at=at))

    def overlapping(self, claim: Claim) -> list[Claim]:
        ids = self._overlaps.get(area := claim.area) or self._index.overlapping(area)
        if len(ids) >= _WORTH_REMEMBERING:
            self._overlaps[area] = ids
        others = map(self._claims.get, set(ids) - {claim.id})
        return _oldest_first(other for other in others if other)

    def twins(self, claim: Claim) -> list[Claim]:
        """The same session's other claims on exactly this scope."""
        key = claim.area.key
        return [
            c for c in self.overlapping(claim) if (c.session, c.area.key) == (claim.session, key)
        ]

    def blockers(self, request: Iterable[Claim], at: float = 0.0) -> list[Claim]:
        found = {
            other.id: other
            for claim in request
            for other in self.overlapping(claim)
            if other.keeps_out(claim, at or self.now, self.caller.ask_when_stale)
        }
        return list(found.values())

    def queue(self) -> list[list[Claim]]:
        """Waiting requests, first come first."""
        requests: dict[str, list[Claim]] = {}
        for claim in _oldest_first(c for c in self._claims.values() if c.state == WAITING):
            requests.setdefault(claim.request, []).append(claim)
        return list(requests.values())

    def next_turn(self) -> int:
        last = self.state[MARKS].get(LAST_TURN)
        turn = 1 + (int(last.value) if last and last.value.isdecimal() else 0)
        self.state[MARKS].put(LAST_TURN, Mark(0, str(turn)))
        return turn

    def mode_of(self, session_id: str) -> str:
        session = find_session(self.state, session_id)
        return session.mode if session else self.caller.default_mode

    def address_of(self, name: str) -> str:
        """A session that has ended reads nothing more, but whoever works in its clone does."""
        session = find_session(self.state, name)
        return session.instance if session and session.ended_at and session.instance else name

    def tell_holders(self, claims: list[Claim], sentence: str) -> None:
        """`sentence` has the fields {session} and {scopes}."""
        for session, own in _by_session(claims).items():
            message = sentence.format(session=session, scopes=scopes_of(own))
            self.signal("INFO", self.address_of(session), message, about=own[0].scope)

    def new_expiry(self, claim: Claim, wanted: float) -> float:
        """A write from the outbox must not undo an extension that was made after it."""
        is_late = self.transaction.operation.deferred and claim.state != LANDING
        return max(wanted, claim.expires_at) if is_late else wanted

    def log_claims(self, kind: str, sentence: str, claims: list[Claim]) -> None:
        """`sentence` has the fields {session} and {scopes}."""
        shared = [claim for claim in claims if claim.access == SHARED]
        others = [claim for claim in claims if claim.access != SHARED]
        for group, more in ((others, {}), (shared, {"access": SHARED})):
            for session, own in _by_session(group).items():
                summary = sentence.format(session=session, scopes=scopes_of(own))
                scopes = [claim.scope for claim in own]
                self.log(f"claim.{kind}", summary, session=session, scopes=scopes, **more)

    def signal(
        self,
        kind: str,
        to: str,
        message: str,
        *,
        about: str = "",
        sender: str = SYSTEM,
        details: Mapping[str, Any] = EMPTY,
        cause: str = "",
    ) -> Signal:
        signal_id = self.transaction.new_id("s", f"{kind} {sender} {to} {message}", cause=cause)
        signal = Signal(signal_id, kind, sender, to, message, self.now, about, details)
        self.state[SIGNALS].put(signal_id, signal)
        self.log("signal.sent", f"{sender} sent {kind} to {to}", id=signal_id)
        return signal

    @cached_property
    def _index(self) -> ScopeIndex[str]:
        return ScopeIndex((claim.area, claim.id) for claim in self._claims.values())


def _by_session(claims: list[Claim]) -> dict[str, list[Claim]]:
    grouped: dict[str, list[Claim]] = {}
    for claim in claims:
        grouped.setdefault(claim.session, []).append(claim)
    return grouped


def _oldest_first(claims: Iterable[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: (claim.since, claim.id))
