"""Writes as data, so that any process can decide them, and decide them again."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from brain.core.errors import BadInput, BrainError, CannotEvaluate, Denied, Refused, Unreachable
from brain.core.events import Event
from brain.core.findings import Finding
from brain.core.records import EMPTY, Json, to_json
from brain.ledger.state import State

JOIN = "join"
"""One kind that the ledger itself submits: carry over the records of another history."""
MIGRATE = "migrate"
"""The other: bring the claims of an older format up to date."""
NOT_JOINED = "not_joined"
"""In a join's outcome: the tables that the reducer has no rules for, to be copied as they are."""
RACE_LOST = "race-lost"
"""How a condition is refused if it held, and its push was turned down all the same."""

_FAILURES = {
    kind.__name__: kind for kind in (Refused, BadInput, CannotEvaluate, Denied, Unreachable)
}
_ID_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"


class Operation(NamedTuple):
    id: str
    kind: str
    at: float
    caller: Mapping[str, Any] = EMPTY
    arguments: Mapping[str, Any] = EMPTY
    can_wait: bool = False
    """Whether it may go to the outbox when the remote is unreachable."""
    deferred: bool = False
    """Whether it did, and so was already acknowledged."""
    private: bool = False
    """Whether only its own process knows the rules to decide it."""
    is_condition: bool = False
    """Whether it is only there to let the outbox go. If it is refused, nothing is pushed for it."""
    place: int = 0
    """Its turn in the outbox. `at` cannot tell, since a clock can be set back."""


class Outcome(NamedTuple):
    data: Mapping[str, Any] = EMPTY
    findings: tuple[Finding, ...] = ()
    failure: str = ""

    @classmethod
    def of_error(cls, error: BrainError) -> "Outcome":
        kind = next(kind.__name__ for kind in type(error).mro() if kind.__name__ in _FAILURES)
        return cls(findings=tuple(error.findings), failure=kind)

    def or_raise(self) -> "Outcome":
        if self.failure:
            raise _FAILURES[self.failure].of(self.findings)
        return self

    def noting(self, *findings: Finding) -> "Outcome":
        return self if self.failure else self._replace(findings=self.findings + findings)


class Transaction:
    """One operation being decided. The reducer edits `state`, and raises to refuse."""

    def __init__(self, state: State, operation: Operation, now: float, *, preview: bool) -> None:
        self.state = state
        self.operation = operation
        self.now = now
        self.preview = preview
        """True when the result is only this clone's guess at what the remote will accept."""
        self.by = ""
        self.events: list[Event] = []
        self.findings: list[Finding] = []

    def log(self, kind: str, summary: str, **data: object) -> None:
        self.events.append(Event(kind, self.now, self.by, summary, to_json(data)))

    def new_id(self, prefix: str, about: str, length: int = 10, *, cause: str = "") -> str:
        """The same each time the operation is decided, so that later ones can refer to it.

        With the id of a `cause`, it is also the same whichever operation comes to act on that.
        """
        import hashlib  # it loads OpenSSL

        seed = f"{cause or self.operation.id} {about}"
        digest = hashlib.sha256(seed.encode(errors="replace")).digest()
        return f"{prefix}-" + "".join(_ID_ALPHABET[b % len(_ID_ALPHABET)] for b in digest[:length])


Reducer = Callable[[Transaction], Json]
Renderer = Callable[[State, float], dict[str, bytes]]


def decide(reducer: Reducer, transaction: Transaction) -> Outcome:
    """A refused operation leaves no trace. Unreadable state is nobody's refusal, and is raised."""
    try:
        with transaction.state.all_or_nothing():
            data = reducer(transaction)
    except (Refused, BadInput) as error:
        transaction.events.clear()
        if transaction.operation.deferred:
            transaction.log(
                "operation.dropped", f"An offline {transaction.operation.kind} was dropped: {error}"
            )
        return Outcome.of_error(error)
    return Outcome(to_json(data), tuple(transaction.findings))
