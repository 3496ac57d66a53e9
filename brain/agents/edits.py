"""Before an edit: the gate, then a claim on its lines or on the file, as the policy says."""

import os
from collections.abc import Callable

from brain.claims.model import HELD, SHARED, WRITE
from brain.coordination import background
from brain.coordination.sharing import notes
from brain.core import files
from brain.core.findings import ERROR, Finding
from brain.gate.check import Verdict, check
from brain.gate.commit import workspace_at_head
from brain.gate.context import CheckContext
from brain.gate.edit import open_edit
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

_HOLDS_THE_EDIT = (
    "claim-conflict",
    "lines-conflict",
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
    "lines-outdated",
)


def check_edit(
    repo: Repository, path: str, edit: Callable[[bytes], bytes], agent: str
) -> list[Finding]:
    workspace, file = workspace_at_head(repo), os.path.join(repo.root, path)
    if workspace.policy.shares_edits and repo.is_partial():  # it would fetch what it lacks
        workspace = Workspace(Repository(repo.root, offline=True), workspace.policy)
    before = (files.read_bytes(file) if os.path.isfile(file) else None) or b""
    after = edit(before)

    def look() -> CheckContext:
        return open_edit(workspace, path, before, after)

    context = look()
    is_sharing = notes.exists(repo.git_dir, context.session)
    is_shared = workspace.policy.shares_edits or any(
        claim.access == SHARED for claim in context.claims.covering(path)
    )
    if is_shared and (is_sharing or not _is_held(context, path)):
        return _with_lines(workspace, look, agent)
    findings = _with_whole_file(workspace, context, look, agent)
    return findings + (note_event(repo) if is_sharing else [])


def note_event(repo: Repository) -> list[Finding]:
    """Any event of a sharing agent ends its last reservation, and is a chance to tell it news."""
    from brain.agents import sharing  # with the rules that write the ledger

    workspace = workspace_at_head(repo)
    with sharing.event(workspace) as news:
        sharing.end_reservation(workspace)
    return news


def _with_lines(
    workspace: Workspace, look: Callable[[], CheckContext], agent: str
) -> list[Finding]:
    from brain.agents import sharing
    from brain.gate import second_look

    with sharing.event(workspace) as news:
        context = look()
        context, verdict = second_look.with_neighbours_up_to_date(
            workspace, context, check(context)
        )
        if not _is_denied(verdict):
            findings = _worth_saying(verdict) + sharing.reserve(workspace, context, agent)
            second_look.log_unenforced(workspace, "edit", verdict.unenforced)
        elif findings := _denial(context, verdict):
            sharing.note_denied(workspace, context)
    return findings + news


def _with_whole_file(
    workspace: Workspace, context: CheckContext, look: Callable[[], CheckContext], agent: str
) -> list[Finding]:
    verdict = check(context)
    if any(f.code == "claim-conflict" for f in verdict.findings) or _may_have_landed(context):
        from brain.agents import claiming  # with all that writes the ledger

        claiming.refresh(workspace)
        verdict = check(context := look())
    if _is_denied(verdict):
        return _denial(context, verdict)
    remarks = []
    if not _is_held(context, context.proposal.changes[0].path):
        from brain.agents import claiming

        remarks = claiming.claim_for_edit(workspace, context, agent)
        verdict = check(look())  # claiming has fetched the ledger
    if verdict.unenforced:
        from brain.gate.second_look import log_unenforced

        log_unenforced(workspace, "edit", verdict.unenforced)
    return _worth_saying(verdict) + remarks


def _may_have_landed(context: CheckContext) -> bool:
    """Another machine frees an automatic claim once its pull request is merged."""
    claims = context.claims.covering(context.proposal.changes[0].path)
    is_in_review = any(c.session == context.session and c.automatic and c.pushed for c in claims)
    return is_in_review and background.is_time_to_fetch(context.proposal.repo)


def _is_denied(verdict: Verdict) -> bool:
    return any(f.code in _HOLDS_THE_EDIT and f.severity == ERROR for f in verdict.findings)


def _denial(context: CheckContext, verdict: Verdict) -> list[Finding]:
    """An ignored file is nobody's work, unless someone has lines in it: they added it by force."""
    proposal = context.proposal
    has_lines = any(finding.code == "lines-conflict" for finding in verdict.findings)
    is_ignored = not has_lines and proposal.repo.is_ignored(proposal.changes[0].path)
    return [] if is_ignored else _worth_saying(verdict)


def _worth_saying(verdict: Verdict) -> list[Finding]:
    return [_beforehand(finding) for finding in verdict.findings if finding.code in _WORTH_SAYING]


def _beforehand(finding: Finding) -> Finding:
    """The gate words things for a change that has been made."""
    if finding.code == "entry-tampered":
        return finding._replace(
            message="agents trust this file, and an edit makes it tampered", line=None
        )
    return finding._replace(hint=finding.hint.replace("Undo the change", "Do not make this edit"))


def _is_held(context: CheckContext, path: str) -> bool:
    return any(
        (claim.session, claim.access, claim.state_at(context.now)) == (context.session, WRITE, HELD)
        and not claim.area.part
        for claim in context.claims.covering(path)
    )
