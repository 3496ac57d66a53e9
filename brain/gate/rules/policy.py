"""A changed policy must be readable."""

from collections.abc import Iterator

from brain.config import policy_files
from brain.config.policy import BRAIN_FOLDERS, POLICY_FILE, find_brain_folder
from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.findings import Finding
from brain.core.scopes.idle import idle_invariants
from brain.gate.proposal import Proposal

POLICY_PATHS = tuple(folder + POLICY_FILE for folder in BRAIN_FOLDERS)


def check_policy(proposal: Proposal, change: Change) -> Iterator[Finding]:
    if change.path not in POLICY_PATHS or change.new is None:
        return
    repo = proposal.repo
    try:
        find_brain_folder(lambda path: proposal.outcome(path) is not None)
        data = repo.objects.read_markdown(change.new.oid, change.path)
        policy = policy_files.policy_from(repo, data, change.path)
    except BadInput as error:
        yield error.finding
        return
    yield from policy.warnings
    if policy.invariants:
        yield from idle_invariants(policy.invariants, proposal.files.beneath(""), change.path)
