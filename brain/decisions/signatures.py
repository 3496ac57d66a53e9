"""Signed answers. With a list of signers, no other answer counts, whatever the ledger says."""

import json
from typing import TYPE_CHECKING

from brain.core import clock
from brain.core.records import to_json
from brain.decisions.docket import Question
from brain.decisions.model import ANSWERED, Decision, Signature

if TYPE_CHECKING:
    from brain.git.repository import Repository
    from brain.git.signers import Signers


def sign_answer(
    repo: "Repository",
    signers: "Signers | None",
    decision: Decision | Question,
    answer: str,
    by: str,
) -> Signature:
    if signers is None:
        return Signature()

    from brain.git.signers import ANSWERS
    from brain.git.signing import sign

    at = clock.now()
    return Signature(sign(repo, signers, ANSWERS, _statement(decision, answer, by, at)), at)


def counts(decision: Decision, signers: "Signers | None") -> bool:
    if decision.state != ANSWERED or signers is None:
        return decision.state == ANSWERED

    from brain.git.signers import ANSWERS

    text, at = decision.signature
    statement = _statement(decision, decision.answer, decision.answered_by, at)
    return signers.vouch_for(ANSWERS, statement, text)


def _statement(decision: Decision | Question, answer: str, by: str, at: float) -> bytes:
    """Of the subject itself, not of the stored digest, which a writer could leave stale."""
    words = [getattr(decision, "id", ""), decision.question, decision.context]
    subject = to_json(decision.about) or words
    return json.dumps([decision.kind, subject, answer, by, at], sort_keys=True).encode()
