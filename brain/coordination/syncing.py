"""Bringing this clone and the remote's ledger up to date with each other, and with git."""

import contextlib
import time
from collections.abc import Iterator

from brain.claims.model import CLAIMS, HELD, SESSIONS, SHARED, Claim, find_session, live_claims
from brain.claims.rules import reducer
from brain.claims.teamwork import Progress
from brain.config import policy_files
from brain.coordination import background, leaving
from brain.coordination.absent_work import fetch_work
from brain.coordination.sharing import notes, recording, untracked
from brain.coordination.sharing.lateness import late_collisions
from brain.coordination.work import WorkInspector, has_stopped
from brain.core import clock, files
from brain.core.errors import CannotEvaluate, Denied, ReadOnly, Unreachable
from brain.core.findings import WARNING, Finding
from brain.git import partial
from brain.git.network import refusals
from brain.git.objects import is_object_id
from brain.ledger.lock import locked
from brain.workspace.workspace import Workspace

UNRECORDED = "unrecorded"
"""A file in which hooks list what HEAD said at each commit that the ledger should hear of."""


def sync(workspace: Workspace, *, is_letting_go: bool = False) -> list[Finding]:
    """Send the outbox, fetch, end the sessions of removed worktrees, and free what has landed.

    A session that `is_letting_go` reports on its own claims with its next write.
    """
    try:
        record_new_work(workspace)
    except CannotEvaluate as error:
        if not workspace.ledger.may_be_mended(error):
            raise
    findings = list(workspace.write(reducer.sync.call()).findings)
    tidy(workspace, is_letting_go=is_letting_go)
    _fetch_what_commits_read(workspace)
    fetch_bases(workspace)
    with contextlib.suppress(OSError):
        background.note_fetch(workspace.repo)
    if notes.exists(workspace.repo.git_dir, workspace.identity.session):
        findings += (finding for _, finding in late_collisions(workspace))
    return findings


def fetch_bases(workspace: Workspace) -> None:
    """Until its base is at hand, a footprint takes its whole file."""
    repo, claims = workspace.repo, workspace.ledger.read()[CLAIMS].values()
    bases = {footprint.base for claim in claims for footprint in claim.footprints} - {""}

    def absent() -> list[str]:
        return [oid for oid in sorted(bases) if is_object_id(oid) and not repo.objects.has(oid)]

    if absent():
        workspace.fetch_default_branch()
        if remote := workspace.upstream.remote():  # a shallow clone still lacks the older ones
            workspace.if_reachable(lambda: remote.fetch_objects(absent()))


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


def sync_if_reachable(workspace: Workspace, *, is_letting_go: bool = False) -> list[Finding]:
    try:
        return sync(workspace, is_letting_go=is_letting_go)
    except (Unreachable, ReadOnly) as error:
        code = error.finding.code if isinstance(error, ReadOnly) else "offline"
        message = f"using this clone's last copy of the ledger, since {error}"
        return [Finding(code, WARNING, message, error.finding.hint)]
    except Denied as error:
        # Someone who may read the ledger but not write it is still bound by it.
        workspace.ledger.fetch()
        return [error.finding._replace(severity=WARNING)]


def sync_unasked(workspace: Workspace) -> list[Finding]:
    """For the background, and for an agent's hooks."""
    if refusals.is_pausing(workspace.repo, refusals.PUSHES):
        if not refusals.is_pausing(workspace.repo):
            workspace.ledger.fetch()
        workspace.stay_offline()
    return sync_if_reachable(workspace)


def record_new_work(workspace: Workspace) -> bool:
    """Into the outbox: this clone's footprints, and the commits that a hook has noted.

    Returns whether there is news of an exclusive claim, which does not wait for its turn.
    """
    note, has_news = workspace.repo.worktree_file(UNRECORDED), False
    heads = files.read_line(note).splitlines()
    branches = [head.removeprefix("ref: refs/heads/") for head in dict.fromkeys(heads)]
    with contextlib.suppress(OSError):  # the write that follows says why
        untracked.sweep(workspace)
        for branch in branches:
            claims = live_claims(workspace.ledger.read(), clock.now())
            if progress := WorkInspector(workspace, branch).report_own(claims):
                workspace.write_later(reducer.sync.call(), progress=progress)
                has_news = True
        recording.record_clone(workspace, [name for name in branches if name not in heads])
        has_news |= leaving.finish(workspace)
        if heads and files.read_line(note).splitlines() == heads:
            files.remove(note)
    return has_news


def tidy(workspace: Workspace, *, is_letting_go: bool = False) -> bool:
    """Record what only git can tell. Returns whether there was anything."""
    spared = workspace.identity.session if is_letting_go else ""
    progress, abandoned = observations(workspace, spared)
    if progress or abandoned:
        workspace.write(reducer.sync.call(), can_wait=True, progress=progress, abandoned=abandoned)
    return bool(progress or abandoned)


def observations(workspace: Workspace, spared: str = "") -> tuple[list[Progress], list[str]]:
    """What git says of the work behind claims, and the sessions whose worktree git removed."""
    state, now = workspace.ledger.read(), clock.now()
    clone, known = workspace.identity.clone, workspace.identity.known_worktrees()
    # One that has ended may still hold its uncommitted lines.
    holders = {claim.session for claim in state[CLAIMS].values() if claim.state == HELD}
    names = dict.fromkeys([*(session.id for session in state[SESSIONS].values()), *sorted(holders)])
    abandoned = [
        session.id
        for session in filter(None, (find_session(state, name) for name in names))
        if clone and session.clone == clone and session.worktree not in known
    ]
    # The sessions that are about to be ended have stopped too.
    claims = [
        claim._replace(expires_at=min(claim.expires_at, now))
        if claim.session in abandoned
        else claim
        for claim in live_claims(state, now)
    ]
    watched = [
        claim
        for claim in claims
        if has_stopped(claim, now)
        or (claim.work and claim.state == HELD and (claim.session != spared or claim.footprints))
    ]
    own = {c.id for c in watched if c.session == spared and not has_stopped(c, now)}
    return [r for r in observe(workspace, watched) if r.gone or r.claim not in own], abandoned


def observe(workspace: Workspace, claims: list[Claim]) -> list[Progress]:
    if not claims:
        return []
    if with_work := [claim for claim in claims if claim.work]:
        workspace.if_reachable(lambda: fetch_work(workspace, with_work))
    return WorkInspector(workspace).observe(claims)


def own_progress(workspace: Workspace) -> list[Progress]:
    """Where this worktree's claims stand, for an operation that depends on it."""
    claims = live_claims(workspace.ledger.read(), clock.now())
    progress = WorkInspector(workspace).report_own(claims)
    session = workspace.identity.session
    if any(report.added for report in progress) or any(
        c.work for c in claims if c.session == session and c.access != SHARED
    ):
        workspace.fetch_default_branch()
        progress = WorkInspector(workspace).report_own(claims)
    own = (claim for claim in claims if claim.session == session)
    return progress + WorkInspector(workspace).sightings(own)


def polling(workspace: Workspace, patience: float) -> Iterator[None]:
    """Syncs less and less often, until that many seconds have passed."""
    deadline, pause = time.monotonic() + patience, 0.2
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause = min(pause * 1.5, 10.0)
        workspace.ledger.outage = None
        sync_if_reachable(workspace)
        yield
