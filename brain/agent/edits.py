"""Before an edit: the gate, then a claim if the session has none on the file yet."""

import os
from collections.abc import Mapping
from typing import Any

from brain.claims.model import HELD, WRITE
from brain.core import files
from brain.core.encoding import decode_leniently
from brain.core.findings import ERROR, Finding
from brain.core.text import unix_newlines
from brain.gate.case import Case
from brain.gate.checker import check
from brain.gate.committing import workspace_at_head
from brain.gate.editing import open_edit
from brain.git.repository import Repository
from brain.tools.vocabulary import vocabulary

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
_OUR_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")


def check_edit(
    repo: Repository, path: str, arguments: Mapping[str, Any], agent: str
) -> list[Finding]:
    workspace, file = workspace_at_head(repo), os.path.join(repo.root, path)
    before = (files.read_bytes(file) if os.path.isfile(file) else None) or b""
    after = _edited(before, arguments)

    def judge() -> tuple[Case, list[Finding]]:
        case = open_edit(workspace, path, before, after, vocabulary)
        return case, [_beforehand(f) for f in check(case) if f.code in _WORTH_SAYING]

    case, findings = judge()
    if any(finding.code == "claim-conflict" for finding in findings):
        from brain.agent.claiming import refresh

        refresh(workspace)
        case, findings = judge()
    if any(f.code in _HOLDS_THE_EDIT and f.severity == ERROR for f in findings):
        return [] if repo.is_ignored(path) else findings
    if not _is_held(case, path):
        from brain.agent.claiming import claim_for_edit

        notes = claim_for_edit(workspace, case, before, after, agent)
        findings = judge()[1] + notes  # claiming has fetched the ledger
    if path.lower() in _OUR_SETTINGS:
        message = "this file decides whether git-brain's agent hook runs"
        findings.append(Finding("agent-settings", ERROR, message, "A human confirms it.", path))
    return findings


def _beforehand(finding: Finding) -> Finding:
    """The gate words things for a change that has been made."""
    if finding.code == "entry-tampered":
        return finding._replace(
            message="agents trust this file, and an edit makes it tampered", line=None
        )
    return finding._replace(hint=finding.hint.replace("Undo the change", "Do not make this edit"))


def _is_held(case: Case, path: str) -> bool:
    return any(
        (claim.session, claim.access, claim.state_at(case.now)) == (case.session, WRITE, HELD)
        and not claim.area.section
        for claim in case.claims.covering(path)
    )


def _edited(before: bytes, arguments: Mapping[str, Any]) -> bytes:
    """An edit that cannot be worked out counts as changing everything."""
    if isinstance(content := arguments.get("content"), str):
        return content.encode(errors="replace")
    text, edits = unix_newlines(decode_leniently(before)), arguments.get("edits")
    for edit in edits if isinstance(edits, list) else [arguments]:
        old, new = (
            edit.get(key) if isinstance(edit, dict) else None
            for key in ("old_string", "new_string")
        )
        if not (isinstance(old, str) and isinstance(new, str)) or unix_newlines(old) not in text:
            return b""
        new = new.encode(errors="replace").decode()
        text = text.replace(unix_newlines(old), new, -1 if old and edit.get("replace_all") else 1)
    return text.encode(errors="surrogateescape")  # or a stray byte would count as edited
