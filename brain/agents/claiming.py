"""Claiming for an agent that was never told to, without making each edit wait out an outage."""

from brain.agents.trail import note_started
from brain.claims.model import HELD
from brain.coordination import background, claiming, syncing
from brain.coordination.sharing.changes import is_free
from brain.core import files
from brain.core.errors import Denied, Refused, Unreachable
from brain.core.findings import WARNING, Finding
from brain.core.scopes.kinds import kind_of, outline_of
from brain.core.scopes.scope import Scope
from brain.gate import watch_list
from brain.gate.context import CheckContext
from brain.gate.edit import Edit
from brain.git.repository import Repository
from brain.setup.hooks import installation
from brain.workspace.workspace import Workspace

_RETRY_AFTER = 60.0
_OUTAGE = "agent/outage"


def claim_for_edit(workspace: Workspace, context: CheckContext, agent: str) -> list[Finding]:
    repo, path = workspace.repo, context.proposal.changes[0].path
    if not workspace.claims_unasked(path) or is_free(repo, workspace.policy, repo.head(), path):
        return []
    if background.recent_denial(repo) or repo.is_ignored(path):
        return []
    if was_down := _is_recent(repo, _OUTAGE):  # or each new file would wait out the time-out
        workspace.ledger.outage = Unreachable("remote-unreachable", "the remote was unreachable")
    had_session = bool(workspace.identity.session)
    try:
        findings = _claim(workspace, context, path)
    except Denied as error:
        background.note_denial(repo, str(error))
        workspace.ledger.fetch()
        return [Finding("unclaimed", WARNING, f"this was not claimed, since {error}", "", path)]
    if workspace.ledger.outage and not was_down:
        files.write_atomically(repo.clone_file(_OUTAGE), b"")
    if workspace.identity.session and not had_session:
        note_started(repo, agent)
        findings += installation.mend(repo)  # a new worktree may lack its manager's hooks
    installation.note_wiring(repo)
    watch_list.refresh(repo)
    return findings


def refresh(workspace: Workspace) -> None:
    """Before denying an edit: the claim in its way may have been released on another machine."""
    if not _is_recent(workspace.repo, _OUTAGE):
        syncing.sync_if_reachable(workspace)
        if workspace.ledger.outage:
            files.write_atomically(workspace.repo.clone_file(_OUTAGE), b"")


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
        attempts.append(_changed_parts(path, *context.proposal.contents, own))
    refusal: list[Finding] = []
    for scopes in attempts:
        if not scopes:
            return []
        ttl = workspace.policy.claim_ttl
        request = claiming.ClaimRequest(scopes, ttl, offline=True, automatic=True)
        try:
            findings = claiming.claim(workspace, request).findings
            return [finding for finding in findings if finding.code != "no-such-section"]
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
