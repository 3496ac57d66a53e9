"""A changed policy must be readable."""

from collections.abc import Iterator

from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.findings import Finding
from brain.core.policy import BRAIN_FOLDERS, POLICY_FILE, find_brain_folder
from brain.gate.proposal import Proposal
from brain.git import policies

POLICY_PATHS = tuple(folder + POLICY_FILE for folder in BRAIN_FOLDERS)


def check_policy(proposal: Proposal, change: Change) -> Iterator[Finding]:
    if change.path not in POLICY_PATHS or change.new is None:
        return
    repo = proposal.repo
    try:
        find_brain_folder(lambda path: proposal.outcome(path) is not None)
        data = repo.objects.read_markdown(change.new.oid, change.path)
        yield from policies.policy_from(repo, data, change.path).warnings
    except BadInput as error:
        yield error.finding
