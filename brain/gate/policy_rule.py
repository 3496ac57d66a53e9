"""A changed policy must be readable, and a changed pack valid."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.findings import Finding
from brain.core.policy import (
    BRAIN_FOLDERS,
    PACK_FOLDER,
    POLICY_FILE,
    find_brain_folder,
)
from brain.gate.proposal import Proposal
from brain.git import policies

if TYPE_CHECKING:
    from brain.guardian.summary import Lexicon

POLICY_PATHS = tuple(folder + POLICY_FILE for folder in BRAIN_FOLDERS)


def check_policy(proposal: Proposal, change: Change) -> Iterator[Finding]:
    if change.path not in POLICY_PATHS or change.new is None:
        return
    repo = proposal.repo
    try:
        find_brain_folder(lambda path: proposal.outcome(path) is not None)
        data = repo.objects.read_markdown(change.new.oid, change.path)
        policy = policies.policy_from(repo, data, change.path)
    except BadInput as error:
        yield error.finding
        return
    yield from policy.warnings
    if policy.invariants:
        from brain.core.idle_scopes import idle_invariants

        yield from idle_invariants(policy.invariants, proposal.files.beneath(""), change.path)


def check_pack(proposal: Proposal, changes: list[Change], lexicon: "Lexicon") -> list[Finding]:
    if not any(PACK_FOLDER in change.path for change in changes):
        return []
    folder = proposal.brain_folder
    if not any(change.path.startswith(folder + PACK_FOLDER) for change in changes):
        return []

    from brain.guardian.packs import find_pack

    return find_pack(proposal.files, folder, lexicon()).problems()
