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
from brain.core.errors import Denied, Unreachable
from brain.core.findings import WARNING, Finding
from brain.ledger.lock import locked

if TYPE_CHECKING:
    from brain.git.signers import Signers


def sync(workspace: Workspace) -> list[Finding]:
    """Send the outbox, fetch, end sessions whose worktree is gone, and free what has landed."""
    findings = list(workspace.write("sync").findings)
    tidy(workspace)
    return findings


def sync_if_reachable(workspace: Workspace) -> list[Finding]:
    try:
        return sync(workspace)
    except Unreachable as outage:
        message = f"using this clone's last copy of the ledger, since {outage}"
        return [Finding("offline", WARNING, message, outage.finding.hint)]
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
    """What git says of claims that have stopped, and the sessions that lost their worktree."""
    state, now = workspace.ledger.read(), clock.now()
    clone, living = workspace.identity.clone, workspace.identity.living_worktrees()
    abandoned = [
        session.id
        for session in state[SESSIONS].values()
        if session.clone == clone and session.worktree not in living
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
        with contextlib.suppress(Unreachable, Denied), locked(workspace.repo):
            upstream.ask_remote()
    if upstream.remote_name and upstream.tip() is None:
        fetch_default_branch(workspace)
    return workspace.signers


def fetch_default_branch(workspace: Workspace, with_work_of: Sequence[Claim] = ()) -> None:
    """Best effort: without it, work only looks unlanded for longer."""
    remote = workspace.upstream.remote()
    if remote is None or workspace.ledger.outage:
        return
    with contextlib.suppress(Unreachable, Denied), locked(workspace.repo):
        workspace.upstream.fetch()
        if with_work_of and (tip := workspace.upstream.tip()):
            fetch_work(workspace.repo, remote, tip, with_work_of)
