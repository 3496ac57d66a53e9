"""Signed answers. With a list of signers, no other answer counts, whatever the ledger says."""

from collections.abc import Mapping
from typing import Any

from brain.core import clock
from brain.core.withholding import withhold
from brain.decisions.approvals import signed_statement
from brain.decisions.model import YES, Decision, Signature, seals_in
from brain.decisions.rules import Question
from brain.git.repository import Repository
from brain.signatures import merkle
from brain.signatures.signers import Signers
from brain.signatures.signing import sign
from brain.signatures.trust import ANSWERS, SEALS, seal_statement


def sign_answer(
    repo: Repository,
    signers: Signers | None,
    decision: Decision | Question,
    answer: str,
    by: str,
    note: str = "",
) -> Signature:
    if signers is None:
        return Signature()
    at, seal = clock.now(), ""
    if answer == YES and (statements := seal_statements(decision.about)):
        seal = sign(repo, signers, SEALS, merkle.build(list(statements.values()))[0].encode())
    statement = signed_statement(decision, answer, withhold(by), at, withhold(note))  # as stored
    return Signature(sign(repo, signers, ANSWERS, statement), at, seal)


def seal_statements(about: Mapping[str, Any]) -> dict[str, bytes]:
    """By path, for those of its seals that need a signature."""
    wanted = seals_in(about).items()
    return {path: seal_statement(path, seal.hash) for path, seal in wanted if seal.tier == 0}
