"""Bringing this clone and the remote's ledger up to date with each other, and with git."""

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from brain.claims.absent_work import fetch_work
from brain.claims.model import SESSIONS, Claim, live_claims
from brain.claims.survey import Survey, has_stopped
from brain.claims.teamwork import Progress
from brain.claims.workspace import Workspace
from brain.core import clock
from brain.core.errors import Denied, ReadOnly, Unreachable
from brain.core.findings import WARNING, Finding
from brain.git import partial, policies
from brain.ledger.lock import locked

if TYPE_CHECKING:
    from brain.git.signers import Signers


def sync(workspace: Workspace) -> list[Finding]:
    """Send the outbox, fetch, end the sessions of removed worktrees, and free what has landed."""
    findings = list(workspace.write("sync").findings)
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
        for folder in policies.folders_in_commit(repo, commit)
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


def tidy(workspace: Workspace) -> bool:
    """Record what only git can tell. Returns whether there was anything."""
    progress, abandoned = observations(workspace)
    if progress or abandoned:
        workspace.write("sync", can_wait=True, progress=progress, abandoned=abandoned)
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
        fetch_default_branch(workspace, claims)
    return Survey(workspace).observe(claims)


def own_progress(workspace: Workspace) -> list[Progress]:
    """Where this worktree's claims stand, for an operation that depends on it."""
    claims = live_claims(workspace.ledger.read(), clock.now())
    progress = Survey(workspace).report_own(claims)
    session = workspace.identity.session
    if any(report.added for report in progress) or any(
        c.work for c in claims if c.session == session
    ):
        fetch_default_branch(workspace)
        progress = Survey(workspace).report_own(claims)
    return progress


def signers(workspace: Workspace) -> "Signers | None":
    """A clone of one branch first has to learn what the default branch says."""
    upstream = workspace.upstream
    if upstream.is_hearsay() and not workspace.ledger.outage:
        with contextlib.suppress(Unreachable, Denied, OSError), locked(workspace.repo):
            upstream.ask_remote()
    if upstream.remote_name and upstream.tip() is None:
        fetch_default_branch(workspace)
    return workspace.signers


def fetch_default_branch(workspace: Workspace, with_work_of: Sequence[Claim] = ()) -> None:
    """Best effort: without it, work only looks unlanded for longer."""
    remote = workspace.upstream.remote()
    if remote is None or workspace.ledger.outage:
        return
    with contextlib.suppress(Unreachable, Denied, OSError), locked(workspace.repo):
        workspace.upstream.fetch()
        if with_work_of and (tip := workspace.upstream.tip()):
            fetch_work(workspace.repo, remote, tip, with_work_of)
