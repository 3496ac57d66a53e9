"""Whether a human said yes to a change. A yes is bound to path, old blob and new blob."""

from brain.core.changes import Change
from brain.decisions.model import CLOSED_DECISIONS, DECISIONS_BY_PATH, NO, YES
from brain.ledger.state import State


def is_approved(state: State, change: Change) -> bool:
    """Steps approved one commit at a time add up to their branch's net change."""
    steps = [step for step, answer in _answers(state, change.path).items() if answer == YES]
    old, new = change.blobs
    reached: set[str] = set()
    frontier = {old}
    while frontier:
        frontier = {after for before, after in steps if before in frontier} - reached
        reached |= frontier
    return new in reached


def was_refused(state: State, change: Change) -> bool:
    return _answers(state, change.path).get(change.blobs) == NO


def _answers(state: State, path: str) -> dict[tuple[str, str], str]:
    history = state[DECISIONS_BY_PATH].get(path)
    latest_answers = {}
    for decision in map(state[CLOSED_DECISIONS].get, history.decisions if history else ()):
        if decision and (blobs := decision.about.get("changes", {}).get(path)):
            latest_answers[blobs[0], blobs[1]] = decision.answer
    return latest_answers
