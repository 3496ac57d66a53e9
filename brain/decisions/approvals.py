"""Whether a human said yes to a change. A yes is bound to path, blobs and file mode."""

import json
from collections.abc import Iterable

from brain.core.changes import Change
from brain.core.records import to_json
from brain.decisions.model import (
    ANSWERED,
    CLOSED_DECISIONS,
    DECISIONS_BY_PATH,
    NO,
    YES,
    Decision,
    claims_crossed,
    modes_in,
    seals_in,
)
from brain.decisions.rules import Question
from brain.ledger.state import State
from brain.signatures.trust import ANSWERS, TrustedKeys


def answer_to(
    state: State, change: Change, signers: TrustedKeys | None, claim: str = ""
) -> str | None:
    """Steps approved one commit at a time add up to their branch's net change.

    With the id of a `claim`, a yes counts only if its question named that claim.
    """
    answers, path = {}, change.path
    mode = change.new.mode if change.new else ""
    is_mode_approved = not change.new or bool(change.old and change.old.mode == mode)
    for decision in valid_answers(history_of(state, path), signers):
        is_named = not claim or claim in claims_crossed(decision.about, path)
        if path in decision.about.get("changes", ()) and (is_named or decision.answer == NO):
            before, after = decision.about["changes"][path]
            answers[before, after] = decision.answer
            if modes_in(decision.about, path)[1:] in ([], [mode]) and decision.answer == YES:
                is_mode_approved = True
            if (seal := seals_in(decision.about).get(path)) and seal.blob:
                answers[before, seal.blob] = answers[after, seal.blob] = decision.answer
    steps = [step for step, answer in answers.items() if answer == YES]
    old, new = change.blobs
    reached: set[str] = set()
    frontier = {old}
    while frontier:
        frontier = {after for before, after in steps if before in frontier} - reached
        reached |= frontier
    if new in reached and is_mode_approved:
        return YES
    return NO if answers.get(change.blobs) == NO else None


def history_of(state: State, key: str) -> list[Decision]:
    history = state[DECISIONS_BY_PATH].get(key)
    return list(
        filter(None, map(state[CLOSED_DECISIONS].get, history.decisions if history else ()))
    )


def valid_answers(decisions: Iterable[Decision], signers: TrustedKeys | None) -> list[Decision]:
    """Oldest first. By the signed time, so that no old yes is put last."""
    counted = [decision for decision in decisions if counts(decision, signers)]
    return sorted(counted, key=lambda decision: decision.signature.at) if signers else counted


def counts(decision: Decision, signers: TrustedKeys | None) -> bool:
    if decision.state != ANSWERED or signers is None:
        return decision.state == ANSWERED

    said = (decision.answer, decision.answered_by, decision.signature.at, decision.note)
    return signers.vouch_for(ANSWERS, signed_statement(decision, *said), decision.signature.text)


def signed_statement(
    decision: Decision | Question, answer: str, by: str, at: float, note: str = ""
) -> bytes:
    """Of the subject itself, not of the stored digest, which a writer could leave stale."""
    words = [getattr(decision, "id", ""), decision.question, decision.context]
    subject = to_json(decision.about) or words
    statement = [decision.kind, subject, answer, by, at, *filter(None, [note])]
    return json.dumps(statement, sort_keys=True).encode()
