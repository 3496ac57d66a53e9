"""Bringing this clone and the remote's ledger up to date with each other, and with git."""

import contextlib

from brain.claims.model import SESSIONS, Claim, live_claims
from brain.claims.rules import reducer
from brain.claims.teamwork import Progress
from brain.config import policy_files
from brain.coordination.absent_work import fetch_work
from brain.coordination.work import WorkInspector, has_stopped
from brain.core import clock, files
from brain.core.errors import Denied, ReadOnly, Unreachable
from brain.core.findings import WARNING, Finding
from brain.git import partial
from brain.ledger.lock import locked
from brain.workspace.workspace import Workspace

UNRECORDED = "unrecorded"
"""A file in which hooks list what HEAD said at each commit that the ledger should hear of."""


def sync(workspace: Workspace) -> list[Finding]:
    """Send the outbox, fetch, end the sessions of removed worktrees, and free what has landed."""
    record_new_commits(workspace)
    findings = list(workspace.write(reducer.sync.call()).findings)
    tidy(workspace)
    _fetch_what_commits_read(workspace)
    return findings


def _fetch_what_commits_read(workspace: Workspace) -> None:
    """A commit never waits for the network, so a partial clone gets the brain folder now."""
    repo, upstream = workspace.repo, workspace.upstream
    if not repo.is_partial() or not (remote := upstream.remote()):
        return
    commits = filter(None, [repo.head(), *upstream.known_tips()])
    folders = (
        repo.objects.version(commit, folder[:-1])
        for commit in commits
        for folder in policy_files.folders_in_commit(repo, commit)
    )
    with locked(repo):
        remote.fetch_objects(partial.missing_objects(repo, *{v.oid for v in folders if v}))


def sync_if_reachable(workspace: Workspace) -> list[Finding]:
    try:
        return sync(workspace)
    except (Unreachable, ReadOnly) as error:
        code = error.finding.code if isinstance(error, ReadOnly) else "offline"
        message = f"using this clone's last copy of the ledger, since {error}"
        return [Finding(code, WARNING, message, error.finding.hint)]
    except Denied as error:
        # Someone who may read the ledger but not write it is still bound by it.
        workspace.ledger.fetch()
        return [error.finding._replace(severity=WARNING)]


def record_new_commits(workspace: Workspace) -> None:
    """Those that a hook has noted, and left to the background so as not to hold up git."""
    note = workspace.repo.worktree_file(UNRECORDED)
    if not (heads := files.read_line(note).splitlines()):
        return
    claims = live_claims(workspace.ledger.read(), clock.now())
    with contextlib.suppress(OSError):  # the write that follows says why
        for head in dict.fromkeys(heads):
            inspector = WorkInspector(workspace, head.removeprefix("ref: refs/heads/"))
            if progress := inspector.report_own(claims):
                workspace.write_later(reducer.sync.call(), progress=progress)
        if files.read_line(note).splitlines() == heads:
            files.remove(note)


def tidy(workspace: Workspace) -> bool:
    """Record what only git can tell. Returns whether there was anything."""
    progress, abandoned = observations(workspace)
    if progress or abandoned:
        workspace.write(reducer.sync.call(), can_wait=True, progress=progress, abandoned=abandoned)
    return bool(progress or abandoned)


def observations(workspace: Workspace) -> tuple[list[Progress], list[str]]:
    """What git says of claims that have stopped, and the sessions whose worktree git removed."""
    state, now = workspace.ledger.read(), clock.now()
    clone, known = workspace.identity.clone, workspace.identity.known_worktrees()
    abandoned = [
        session.id
        for session in state[SESSIONS].values()
        if clone and session.clone == clone and session.worktree not in known
    ]
    claims = live_claims(state, now)
    stopped = [claim for claim in claims if has_stopped(claim, now) or claim.session in abandoned]
    return observe(workspace, stopped), abandoned


def observe(workspace: Workspace, claims: list[Claim]) -> list[Progress]:
    if not claims:
        return []
    if any(claim.work for claim in claims):
        workspace.fetch_default_branch()
        workspace.if_reachable(lambda: fetch_work(workspace, claims))
    return WorkInspector(workspace).observe(claims)


def own_progress(workspace: Workspace) -> list[Progress]:
    """Where this worktree's claims stand, for an operation that depends on it."""
    claims = live_claims(workspace.ledger.read(), clock.now())
    progress = WorkInspector(workspace).report_own(claims)
    session = workspace.identity.session
    if any(report.added for report in progress) or any(
        c.work for c in claims if c.session == session
    ):
        workspace.fetch_default_branch()
        progress = WorkInspector(workspace).report_own(claims)
    return progress
