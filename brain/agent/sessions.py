"""Claiming for an agent that was never told to, and letting go when it leaves."""

import hashlib
import os
import time

from brain.claims import claiming
from brain.claims.model import HELD, WRITE
from brain.claims.workspace import Workspace
from brain.core import files
from brain.core.errors import BadInput, Denied, Refused, Unreachable
from brain.core.findings import WARNING, Finding
from brain.core.scopes import Scope, is_markdown
from brain.core.sections import Outline
from brain.gate.case import Case
from brain.git.repository import Repository
from brain.guardian.layout import split_mission_path

_RETRY_AFTER = 60.0
_OUTAGE, _DENIAL = "agent/outage", "agent/denial"


def claim_for_edit(
    workspace: Workspace, case: Case, before: bytes, after: bytes, agent: str
) -> list[Finding]:
    repo, path = workspace.repo, case.proposal.changes[0].path
    # A mission's documents pass from role to role, which the pack rules.
    is_shared = split_mission_path(workspace.entries_folder, path) is not None
    is_reader = workspace.policy.mode(workspace.current_mode(case.state)).read_only
    if is_shared or is_reader or _is_recent(repo, _DENIAL) or repo.is_ignored(path):
        return []
    if was_down := _is_recent(repo, _OUTAGE):  # or each new file would wait out the time-out
        workspace.ledger.outage = Unreachable("remote-unreachable", "the remote was unreachable")
    had_session = bool(workspace.identity.session)
    try:
        findings = _claim(workspace, case, path, before, after)
    except Denied as error:
        files.write_atomically(repo.clone_file(_DENIAL), b"")
        workspace.ledger.fetch()
        return [Finding("unclaimed", WARNING, f"this was not claimed, since {error}", "", path)]
    if workspace.ledger.outage and not was_down:
        files.write_atomically(repo.clone_file(_OUTAGE), b"")
    if workspace.identity.session and not had_session:
        with open(_trail(repo, agent), "ab") as trail:
            trail.write(os.fsencode(repo.root) + b"\0")
    return findings


def end_sessions(agent: str) -> None:
    """This worktree's, and those that the agent's edits started in its others."""
    from brain.tools.inputs import Nothing
    from brain.tools.sessions import end

    try:
        repo = Repository()
    except BadInput:
        return
    trail = _trail(repo, agent)
    others = map(os.fsdecode, (files.read_bytes(trail) or b"").split(b"\0"))
    for root in filter(os.path.isdir, dict.fromkeys([repo.root, *others])):
        end(Workspace.open(root), Nothing())
    files.remove(trail)


def _claim(
    workspace: Workspace, case: Case, path: str, before: bytes, after: bytes
) -> list[Finding]:
    """The whole file; or, where sessions share it by sections, those that the edit changes."""
    is_split = any(
        claim.area.section and claim.access == WRITE for claim in case.claims.covering(path)
    )
    attempts = [] if is_split else [[Scope.parse(path)]]
    if is_markdown(path):
        own = {
            c.area.section
            for c in case.claims.covering(path)
            if c.session == case.session and c.state_at(case.now) == HELD
        }
        attempts.append(_changed_sections(path, before, after, own))
    refusal: list[Finding] = []
    for scopes in attempts:
        if not scopes:
            return []
        request = claiming.Request(scopes, workspace.policy.claim_ttl, offline=True)
        try:
            return claiming.claim(workspace, request, lambda scopes: []).findings
        except Refused as error:
            refusal = error.findings
    # If it is taken, the gate now says whether this very edit trespasses.
    return [finding for finding in refusal if finding.code != "scope-taken"]


def _changed_sections(path: str, before: bytes, after: bytes, own: set[str]) -> list[Scope]:
    old, new = Outline(before, path), Outline(after, path)
    if own and old.differs_only_in(new, own):
        return []
    changed = [s for s in new.sections if s.key and old.text_of(s.key) != new.text_of(s.key)]
    innermost = (s for s in changed if not any(s.start < other.start < s.end for other in changed))
    return [
        Scope.parse(f"{path}#{section.title}") for section in innermost if section.key not in own
    ]


def _is_recent(repo: Repository, mark: str) -> bool:
    file = repo.clone_file(mark)
    return os.path.exists(file) and 0 <= time.time() - os.path.getmtime(file) < _RETRY_AFTER


def _trail(repo: Repository, agent: str) -> str:
    os.makedirs(repo.clone_file("agent"), exist_ok=True)
    return repo.clone_file(
        f"agent/{hashlib.sha256(agent.encode(errors='replace')).hexdigest()[:16]}"
    )
