"""Claiming for an agent that was never told to, without making each edit wait out an outage."""

import contextlib
from collections.abc import Iterable

from brain.claims.model import HELD, SHARED, Claim
from brain.coordination import background, claiming, syncing
from brain.core import files
from brain.core.errors import Denied, Refused
from brain.core.findings import WARNING, Finding
from brain.core.scopes.kinds import kind_of, outline_of
from brain.core.scopes.scope import Scope
from brain.core.text import listed
from brain.gate import watch_list
from brain.gate.context import CheckContext
from brain.gate.edit import Edit
from brain.git.network import refusals
from brain.git.repository import Repository
from brain.setup.hooks import installation
from brain.work.changes import is_free
from brain.work.stacking import works_of
from brain.workspace.workspace import Workspace

_RETRY_AFTER = 60.0
_OUTAGE = "agent/outage"


def unclaimed(context: CheckContext, paths: Iterable[str]) -> list[str]:
    """Without the files that sessions share, which go by lines."""

    def is_covered(claim: Claim) -> bool:
        is_held = (claim.session, claim.state_at(context.now)) == (context.session, HELD)
        return claim.access == SHARED or (is_held and not claim.area.part)

    return [path for path in paths if not any(map(is_covered, context.claims.covering(path)))]


def may_have_landed(context: CheckContext) -> bool:
    """Another machine frees an automatic claim once its pull request is merged."""
    claims = (c for each in context.proposal.changes for c in context.claims.covering(each.path))
    own = (claim for claim in claims if claim.session == context.session and claim.automatic)
    is_in_review = any(work.sent for claim in own for work in works_of(context.state, claim))
    return is_in_review and background.is_time_to_fetch(context.proposal.repo)


def claim_for_edit(
    workspace: Workspace, context: CheckContext, paths: Iterable[str]
) -> list[Finding]:
    repo = workspace.repo
    paths = [path for path in unclaimed(context, paths) if _is_claimable(workspace, path)]
    if not paths or background.recent_denial(repo):
        return []
    is_offline = bool(workspace.ledger.outage)
    # Or each new file would wait out the time-out.
    if was_down := _is_recent(repo, _OUTAGE) or refusals.is_pausing(repo):
        workspace.stay_offline()
    had_session = bool(workspace.identity.session)
    try:
        findings = _claim_all(workspace, context, paths)
    except Denied as error:
        background.note_denial(repo, str(error))
        workspace.ledger.fetch()
        message = f"this was not claimed, since {error}"
        return [Finding("unclaimed", WARNING, message, "", listed(paths))]
    if workspace.ledger.outage and not (was_down or is_offline):
        files.write_atomically(repo.clone_file(_OUTAGE), b"")
    if workspace.identity.session and not had_session:
        findings += installation.mend(repo)  # a new worktree may lack its manager's hooks
    installation.note_wiring(repo)
    watch_list.refresh(repo)
    return findings


def refresh(workspace: Workspace) -> None:
    """Before denying an edit: the claim in its way may have been released on another machine."""
    if not _is_recent(workspace.repo, _OUTAGE):
        syncing.sync_unasked(workspace)
        if workspace.ledger.outage:
            files.write_atomically(workspace.repo.clone_file(_OUTAGE), b"")


def _is_claimable(workspace: Workspace, path: str) -> bool:
    repo = workspace.repo
    if not workspace.claims_unasked(path) or is_free(repo, workspace.policy, repo.head(), path):
        return False
    return not repo.is_ignored(path)


def _claim_all(workspace: Workspace, context: CheckContext, paths: list[str]) -> list[Finding]:
    """In one write where that is possible."""
    free = [path for path in paths if not context.claims.covering(path)]
    findings = []
    if len(free) > 1:
        with contextlib.suppress(Refused):
            findings = _request(workspace, list(map(Scope.of_path, free)))
            paths = [path for path in paths if path not in free]
    return findings + [finding for path in paths for finding in _claim(workspace, context, path)]


def _request(workspace: Workspace, scopes: list[Scope]) -> list[Finding]:
    ttl = workspace.policy.claim_ttl
    request = claiming.ClaimRequest(scopes, ttl, offline=True, automatic=True)
    return [f for f in claiming.claim(workspace, request).findings if f.code != "no-such-section"]


def _claim(workspace: Workspace, context: CheckContext, path: str) -> list[Finding]:
    """The whole file; or, where sessions share it by sections, those that the edit changes."""
    is_split = any(claim.area.part for claim in context.claims.covering(path))
    attempts = [] if is_split else [[Scope.of_path(path)]]
    if kind_of(path):
        own = {
            c.area.part
            for c in context.claims.covering(path)
            if c.session == context.session and c.state_at(context.now) == HELD
        }
        assert isinstance(context.proposal, Edit)
        before, after = context.proposal.contents[path]
        attempts.append(_changed_parts(path, before or b"", after or b"", own))
    refusal: list[Finding] = []
    for scopes in attempts:
        if not scopes:
            return []
        try:
            return _request(workspace, scopes)
        except Refused as error:
            refusal = error.findings
    # If it is taken, the gate now says whether this very edit trespasses.
    return [finding for finding in refusal if finding.code != "scope-taken"]


def _changed_parts(path: str, before: bytes, after: bytes, own: set[str]) -> list[Scope]:
    old, new = outline_of(before, path), outline_of(after, path)
    if own and old.differs_only_in(new, own):
        return []
    changed = new.innermost_changes(old)
    return [Scope.parse(f"{path}#{part.title}") for part in changed if part.key not in own]


def _is_recent(repo: Repository, mark: str) -> bool:
    return files.age(repo.clone_file(mark)) < _RETRY_AFTER
