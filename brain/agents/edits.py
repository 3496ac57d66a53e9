"""Before an edit: the gate, then a claim if the session has none on the file yet."""

import os
from collections.abc import Callable

from brain.claims.model import HELD
from brain.core import files
from brain.core.findings import ERROR, Finding
from brain.gate.check import check
from brain.gate.commit import workspace_at_head
from brain.gate.context import CheckContext
from brain.gate.edit import open_edit
from brain.git.repository import Repository

_HOLDS_THE_EDIT = (
    "claim-conflict",
    "permission-denied",
    "role-forbids",
    "GUARDIAN_PACK_UNAVAILABLE",
)
# A file is often unsound halfway through a series of edits. The commit judges the result.
_WORTH_SAYING = (
    *_HOLDS_THE_EDIT,
    "invariant-unapproved",
    "change-unapproved",
    "entry-tampered",
    "heading-gone",
)


def check_edit(
    repo: Repository, path: str, edit: Callable[[bytes], bytes], agent: str
) -> list[Finding]:
    workspace, file = workspace_at_head(repo), os.path.join(repo.root, path)
    before = (files.read_bytes(file) if os.path.isfile(file) else None) or b""
    after = edit(before)

    def judge() -> tuple[CheckContext, list[Finding]]:
        context = open_edit(workspace, path, before, after)
        return context, [_beforehand(f) for f in check(context).findings if f.code in _WORTH_SAYING]

    context, findings = judge()
    if any(finding.code == "claim-conflict" for finding in findings):
        from brain.agents import claiming  # with all that writes the ledger

        claiming.refresh(workspace)
        context, findings = judge()
    if any(f.code in _HOLDS_THE_EDIT and f.severity == ERROR for f in findings):
        return [] if repo.is_ignored(path) else findings
    if not _is_held(context, path):
        from brain.agents import claiming

        notes = claiming.claim_for_edit(workspace, context, before, after, agent)
        findings = judge()[1] + notes  # claiming has fetched the ledger
    return findings


def _beforehand(finding: Finding) -> Finding:
    """The gate words things for a change that has been made."""
    if finding.code == "entry-tampered":
        return finding._replace(
            message="agents trust this file, and an edit makes it tampered", line=None
        )
    return finding._replace(hint=finding.hint.replace("Undo the change", "Do not make this edit"))


def _is_held(context: CheckContext, path: str) -> bool:
    return any(
        (claim.session, claim.state_at(context.now)) == (context.session, HELD)
        and not claim.area.part
        for claim in context.claims.covering(path)
    )
