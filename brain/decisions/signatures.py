"""Signed answers. With a list of signers, no other answer counts, whatever the ledger says."""

from brain.core import clock
from brain.decisions.approvals import signed_statement
from brain.decisions.model import Decision, Signature
from brain.decisions.rules import Question
from brain.git.repository import Repository
from brain.signatures.signers import Signers
from brain.signatures.signing import sign
from brain.signatures.trust import ANSWERS


def sign_answer(
    repo: "Repository",
    signers: "Signers | None",
    decision: Decision | Question,
    answer: str,
    by: str,
) -> Signature:
    if signers is None:
        return Signature()

    at = clock.now()
    return Signature(sign(repo, signers, ANSWERS, signed_statement(decision, answer, by, at)), at)
