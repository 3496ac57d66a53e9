"""A changed entry must verify, and a changed policy must be readable."""

from collections.abc import Iterator

from brain.context.layout import is_entry_path
from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.findings import ERROR, Finding
from brain.core.policy import BRAIN_FOLDERS, POLICY_FILE, find_brain_folder
from brain.gate.invariants import Classifier
from brain.gate.proposal import Proposal
from brain.git import policies

POLICY_PATHS = tuple(folder + POLICY_FILE for folder in BRAIN_FOLDERS)


def check_entry(proposal: Proposal, classifier: Classifier, change: Change) -> Iterator[Finding]:
    path, version = change.path, change.new
    if version is None or not _is_entry(proposal, classifier, path):
        return

    from brain.context.entries import inspect, not_a_regular_file

    def read() -> bytes:
        if not version.is_file:
            raise not_a_regular_file(path)
        return proposal.repo.objects.read_markdown(version.oid, path)

    if not (entry := inspect(path, read)).is_verified:
        yield entry.finding(ERROR)


def check_policy(proposal: Proposal, change: Change) -> Iterator[Finding]:
    if change.path not in POLICY_PATHS or change.new is None:
        return
    repo = proposal.repo
    try:
        find_brain_folder(lambda path: proposal.result(path) is not None)
        data = repo.objects.read_markdown(change.new.oid, change.path)
        yield from policies.policy_from(repo, data, change.path).warnings
    except BadInput as error:
        yield error.finding


def _is_entry(proposal: Proposal, classifier: Classifier, path: str) -> bool:
    """Before or after: a change cannot exempt itself by adding a SKILL.md or moving the policy."""

    def exists(other: str) -> bool:
        return proposal.result(other) is not None

    return classifier.is_entry(path) or any(
        is_entry_path(path, folder, exists)
        and (folder in classifier.brain_folders or exists(folder + POLICY_FILE))
        for folder in BRAIN_FOLDERS
    )
