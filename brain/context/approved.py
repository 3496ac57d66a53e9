"""Sealing by a yes: what a question asks to seal, and what its answer then lets an agent write."""

from collections.abc import Iterable
from typing import NamedTuple

from brain.context import revalidation, seals
from brain.context.cover import fingerprint_of
from brain.context.revalidation import Revalidation
from brain.context.verifier import EntryVerifier
from brain.core.changes import REGULAR, SUBMODULE
from brain.core.errors import Refused
from brain.core.findings import ERROR
from brain.core.text import listed, shell_words
from brain.decisions.approvals import history_of, valid_answers
from brain.decisions.filters import filter_of
from brain.decisions.model import YES, Decision, WantedSeal, seals_in
from brain.decisions.signatures import seal_statements
from brain.git.adding import as_stored
from brain.git.repository import Repository
from brain.ledger.state import State
from brain.signatures import merkle
from brain.signatures.trust import SEALS


class Approved(NamedTuple):
    prepared: Revalidation
    decision: Decision


def wanted_seals(
    repo: Repository, before: EntryVerifier, after: EntryVerifier, paths: Iterable[str]
) -> dict[str, WantedSeal]:
    """Refuses where the difference that a human is shown would not be all that they vouch for."""
    wanted = {}
    for path in paths:
        for each in revalidation.prepare(after, path, _kept_tier(before, after, path)):
            _refuse_hidden(each)
            _refuse_filtered(repo, before, after, each.path)
            if before.files.exists(each.path):
                _refuse_more_trust(before, each)
            _refuse_unseen(before, after, each)
            seal = WantedSeal(each.seal.hash, each.seal.trust_tier)
            if each.after:
                blob = as_stored(repo, each.path, each.after, REGULAR).oid
                seal = seal._replace(date=each.seal.last_verified, blob=blob)
            wanted[each.path] = seal
    return wanted


def find_approved(state: State, verifier: EntryVerifier, path: str) -> Approved | None:
    """By the last answer that is about the entry as it is now."""
    for decision in reversed(valid_answers(history_of(state, path), verifier.signers)):
        if (wanted := seals_in(decision.about).get(path)) is None:
            continue
        tier = None if verifier.is_native(path) else wanted.tier
        prepared = revalidation.prepare(verifier, path, tier, wanted.date)[0]
        if prepared.seal.untracked:  # nobody was shown those
            prepared = prepared._replace(seal=prepared.seal._replace(untracked={}).hashed())
        if prepared.seal.hash == wanted.hash:
            _refuse_hidden(prepared)
            return Approved(prepared, decision) if decision.answer == YES else None
    return None


def signed_seal(verifier: EntryVerifier, approved: Approved) -> seals.Seal | None:
    """None if it needs no signature."""
    seal, decision = approved.prepared.seal, approved.decision
    if verifier.signers is None or seal.trust_tier:
        return None
    statements = seal_statements(decision.about)
    proofs = merkle.build(list(statements.values()))[1] if statements else []
    proof = dict(zip(statements, proofs, strict=True)).get(seal.path, ())
    seal = seal._replace(signature=decision.signature.seal, proof=proof)
    if not verifier.signers.vouch_for(SEALS, seal.signed_message, seal.signature):
        message = f"the yes to {decision.id} carries no seal signed by a listed key"
        raise Refused("seal-unsigned", message, _by_a_human(seal.path), path=seal.path)
    return seal


def _kept_tier(before: EntryVerifier, after: EntryVerifier, path: str) -> int | None:
    """The change may hold an edited seal too."""
    if after.is_native(path):
        return None
    earlier = before.seal_of(path)
    return earlier.trust_tier if earlier else 0


def _refuse_hidden(prepared: Revalidation) -> None:
    if prepared.hidden:
        raise Refused.of([finding._replace(severity=ERROR) for finding in prepared.hidden])


def _refuse_more_trust(before: EntryVerifier, prepared: Revalidation) -> None:
    entry = before.inspect(prepared.path)
    if not entry.is_verified:
        raise _needs_review(entry.path, f"it was {entry.status} before this change")
    if prepared.seal.trust_tier < (entry.trust_tier or 0):
        raise _needs_review(entry.path, "the change raises its tier")


def _refuse_unseen(before: EntryVerifier, after: EntryVerifier, prepared: Revalidation) -> None:
    path = prepared.path
    new_imports = prepared.seal.imports.keys() - set(before.covered_paths(path))
    if unseen := sorted(p for p in new_imports if before.files.exists(p) and after.files.exists(p)):
        problem = f"it now imports {listed(unseen)}, whose text the change does not show"
        raise _needs_review(path, problem)
    for secret in filter(after.may_hold_secrets, after.covered_paths(path)):
        if fingerprint_of(before.files, secret) != fingerprint_of(after.files, secret):
            raise _needs_review(path, f"{secret} may hold secrets, so no question shows it")
    if after.files.mode(path) == SUBMODULE:
        raise _needs_review(path, "no question shows what is in a submodule")


def _refuse_filtered(
    repo: Repository, before: EntryVerifier, after: EntryVerifier, path: str
) -> None:
    for each in filter(after.files.is_file, after.covered_paths(path)):
        is_changed = fingerprint_of(before.files, each) != fingerprint_of(after.files, each)
        if is_changed and (name := filter_of(repo, each, after.files.read(each))):
            raise _needs_review(path, f"{name} stores {each}, so no question shows its text")


def _needs_review(path: str, problem: str) -> Refused:
    message = f"a yes cannot seal this: {problem}"
    return Refused("needs-review", message, _by_a_human(path), path=path)


def _by_a_human(path: str) -> str:
    return f"A human reviews all of it, and runs `brain revalidate {shell_words(path)}`."
