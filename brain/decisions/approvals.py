"""Whether a human said yes to a change. A yes is bound to path, old blob and new blob."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from brain.core.changes import Change
from brain.decisions.model import CLOSED_DECISIONS, DECISIONS_BY_PATH, NO, YES, Decision
from brain.decisions.signatures import counts
from brain.ledger.state import State

if TYPE_CHECKING:
    from brain.git.signers import Signers


def answer_to(state: State, change: Change, signers: "Signers | None") -> str | None:
    """Steps approved one commit at a time add up to their branch's net change."""
    answers = {
        tuple(decision.about["changes"][change.path]): decision.answer
        for decision in that_count(history_of(state, change.path), signers)
        if change.path in decision.about.get("changes", ())
    }
    steps = [step for step, answer in answers.items() if answer == YES]
    old, new = change.blobs
    reached: set[str] = set()
    frontier = {old}
    while frontier:
        frontier = {after for before, after in steps if before in frontier} - reached
        reached |= frontier
    return YES if new in reached else NO if answers.get(change.blobs) == NO else None


def history_of(state: State, key: str) -> list[Decision]:
    history = state[DECISIONS_BY_PATH].get(key)
    return list(
        filter(None, map(state[CLOSED_DECISIONS].get, history.decisions if history else ()))
    )


def that_count(decisions: Iterable[Decision], signers: "Signers | None") -> list[Decision]:
    """Oldest first. By the signed time, so that no old yes is put last."""
    counted = [decision for decision in decisions if counts(decision, signers)]
    return sorted(counted, key=lambda decision: decision.signature.at) if signers else counted
