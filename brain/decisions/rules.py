"""Opening and closing decisions. What an answer then does belongs to whoever asked."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from brain.core.errors import BadInput, Refused
from brain.core.records import EMPTY, to_json
from brain.core.text import did_you_mean, shell_words, unaccented
from brain.core.times import DAY, HOUR
from brain.core.withholding import WITHHELD
from brain.decisions.model import (
    ANSWERED,
    CARD,
    CHANGE,
    CLOSED_DECISIONS,
    CUT_SHORT,
    DECISIONS_BY_PATH,
    DEFER,
    EXPIRED,
    NO,
    NOT_SHOWN,
    OPEN_DECISIONS,
    YES,
    Decision,
    PathHistory,
    Signature,
    card_key,
    changes_in,
    seals_in,
)
from brain.ledger.operations import Transaction
from brain.ledger.state import State

LIFETIME = DAY
DEFERRAL = 4 * HOUR
_PLAIN = (YES, NO, DEFER)
_SYNONYMS = {"oui": YES, "y": YES, "non": NO, "n": NO}


class Question(NamedTuple):
    kind: str
    question: str
    about: Mapping[str, Any] = EMPTY
    context: str = ""
    impact: str = ""
    excerpt: str = ""
    options: tuple[str, ...] = _PLAIN
    versions: Mapping[str, Any] = EMPTY

    @property
    def digest(self) -> str:
        subject = [self.kind, to_json(self.about) or [self.question, self.context]]
        subject += [] if self.about or self.options == _PLAIN else [self.options]
        return hashlib.sha256(json.dumps(subject, sort_keys=True).encode()).hexdigest()


def ask(transaction: Transaction, question: Question, asked_by: str) -> Decision:
    digest = question.digest
    for decision in transaction.state[OPEN_DECISIONS].values():
        # The same words from someone else, such as "May I drop the table?", are another question.
        if decision.digest == digest and (question.about or decision.asked_by == asked_by):
            return decision
    decision = Decision(
        id=transaction.new_id("d", digest, length=7),
        digest=digest,
        asked_by=asked_by,
        asked_at=transaction.now,
        expires_at=transaction.now + LIFETIME,
        **question._replace(about=to_json(question.about))._asdict(),
    )
    decision = decision._replace(excerpt=_with_caveats(decision))
    transaction.state[OPEN_DECISIONS].put(decision.id, decision)
    transaction.log("decision.opened", f"{decision.id} asks: {decision.question}", id=decision.id)
    return decision


def _with_caveats(decision: Decision) -> str:
    """The excerpt goes wherever the question does, so it says what the human is not shown."""
    excerpt = decision.excerpt
    words = " ".join([decision.question, decision.context, decision.impact, *decision.options])
    lines = [excerpt] if excerpt else []
    if WITHHELD in words + excerpt:
        lines.append("(What looks like a secret was withheld.)")
    if changes_in(decision) and any(mark in excerpt for mark in (CUT_SHORT, NOT_SHOWN, WITHHELD)):
        lines.append(f"(A yes allows more than this. Run `brain show {shell_words(decision.id)}`.)")
    return "\n".join(lines)


def note_asker(transaction: Transaction, decision: Decision, asker: str) -> Decision:
    """Whoever asks what is open already waits for its answer too."""
    if decision.askers.get(asker) != transaction.now:
        decision = decision._replace(asked_again={**decision.asked_again, asker: transaction.now})
        transaction.state[OPEN_DECISIONS].put(decision.id, decision)
    return decision


def answer(
    transaction: Transaction,
    decision_id: str,
    word: str,
    answered_by: str,
    signature: Signature,
    note: str = "",
) -> Decision:
    """The signature is only kept here. Whoever relies on the answer checks it."""
    decision = find_open(transaction.state, decision_id)
    choice = choose(decision, word)
    if choice == DEFER:
        later = transaction.now + DEFERRAL
        decision = decision._replace(deferred_until=later, expires_at=later + LIFETIME)
        transaction.state[OPEN_DECISIONS].put(decision.id, decision)
        transaction.log(
            "decision.deferred", f"{answered_by} deferred {decision.id}", id=decision.id
        )
        return decision
    decision = decision._replace(
        answer=choice, answered_by=answered_by, signature=signature, note=note
    )
    decision = close(transaction, decision, ANSWERED)
    keys = []
    if decision.kind == CHANGE:
        keys = list({**decision.about["changes"], **seals_in(decision.about)})
    if decision.kind == CARD:
        mission, card = decision.about["mission"], decision.about["card"]
        keys = [card_key(mission, card)]
        summary = f"{answered_by} answered {choice} to the card {card}"
        transaction.log("card.answered", summary, mission=mission, card=card, answer=choice)
    for key in keys:
        earlier = transaction.state[DECISIONS_BY_PATH].get(key) or PathHistory(())
        transaction.state[DECISIONS_BY_PATH].put(
            key, PathHistory((*earlier.decisions, decision.id))
        )
    return decision


def expire(transaction: Transaction) -> list[Decision]:
    due = [d for d in transaction.state[OPEN_DECISIONS].values() if d.expires_at <= transaction.now]
    return [close(transaction, decision, EXPIRED) for decision in due]


def close(transaction: Transaction, decision: Decision, state: str) -> Decision:
    closed = decision._replace(state=state, closed_at=transaction.now)
    transaction.state[OPEN_DECISIONS].delete(closed.id)
    transaction.state[CLOSED_DECISIONS].put(closed.id, closed)
    transaction.log(f"decision.{state}", f"{closed.id} {outcome_of(closed)}", id=closed.id)
    return closed


def outcome_of(decision: Decision) -> str:
    if decision.state == ANSWERED:
        return f"was answered {decision.answer} by {decision.answered_by}"
    return "expired unanswered" if decision.state == EXPIRED else "no longer applies"


def find_open(state: State, typed: str) -> Decision:
    decision_id = typed.strip().lower()
    if decision := state[OPEN_DECISIONS].get(decision_id):
        return decision
    hint = "`brain status` lists the open decisions."
    if closed := state[CLOSED_DECISIONS].get(decision_id):
        raise Refused("decision-closed", f"{decision_id} {outcome_of(closed)}", hint)
    guess = did_you_mean(decision_id, (d.id for d in state[OPEN_DECISIONS].values()))
    raise BadInput("unknown-decision", f"there is no decision {decision_id}", guess + hint)


def has_own_options(decision: Decision) -> bool:
    return not set(decision.options) <= set(_PLAIN)


def choose(decision: Decision, word: str) -> str:
    if word in decision.options:
        return word
    typed = unaccented(word).strip()
    for candidate in (typed, _SYNONYMS.get(typed)):
        for option in decision.options:
            if unaccented(option) == candidate:
                return option
    # A card's first option accepts. With one other, a plain yes or no is not ambiguous.
    plain, own = _SYNONYMS.get(typed, typed), [o for o in decision.options if o != DEFER]
    if decision.kind == CARD and len(own) == 2 and plain in (YES, NO):
        return own[plain == NO]
    if has_own_options(decision) and typed in map(str, range(1, len(own) + 1)):
        return own[int(typed) - 1]
    hint = f"Answer with one of: {', '.join(decision.options)}. Your own words go in --note."
    raise BadInput("unknown-answer", f"{word!r} does not answer {decision.id}", hint)
