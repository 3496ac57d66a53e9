"""Bringing this clone and the remote's ledger up to date with each other, and with git."""

import contextlib
import time
from collections.abc import Iterator

from brain.claims.model import CLAIMS, HELD, SESSIONS, find_session
from brain.claims.rules import reducer
from brain.claims.work import WORK, Work, WorkNews
from brain.config import policy_files
from brain.coordination import background, leaving
from brain.core import files
from brain.core.errors import CannotEvaluate, Denied, ReadOnly, Unreachable
from brain.core.findings import WARNING, Finding
from brain.git import partial
from brain.git.network import refusals
from brain.git.objects import is_object_id
from brain.ledger.lock import locked
from brain.work import looking, untracked
from brain.work.fetching import fetch_work
from brain.work.following import Follower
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
        findings += looking.look_at_clone(workspace).note.late.values()  # by the newest claims
    if workspace.ledger.outbox_size() and not workspace.ledger.outage:
        workspace.write(reducer.sync.call(), can_wait=True)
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
            if progress := Follower(workspace).report_own(branch):
                workspace.write_later(reducer.sync.call(), progress=progress)
                has_news = True
        looking.look_at_clone(workspace, [name for name in branches if name not in heads])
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


def observations(workspace: Workspace, spared: str = "") -> tuple[list[WorkNews], list[str]]:
    """What git says of the work in flight, and the sessions whose worktree git removed."""
    state, clone = workspace.ledger.read(), workspace.identity.clone
    # One that has ended may still hold its uncommitted lines.
    names = [session.id for session in state[SESSIONS].values()]
    names += sorted({claim.session for claim in state[CLAIMS].values() if claim.state == HELD})
    names += [work.session for work in state[WORK].values() if work.is_dirty or work.waits]
    known = workspace.identity.known_worktrees()
    abandoned = [
        session.id
        for session in filter(None, (find_session(state, name) for name in dict.fromkeys(names)))
        if clone and session.clone == clone and session.worktree not in known
    ]
    works = [work for work in state[WORK].values() if work.tip and not spared == work.session != ""]
    follower = _follower_with(workspace, works)
    found = follower.unrecorded(abandoned) + follower.observe(works, abandoned)
    return found + follower.task_news() + follower.pushed_branches(), abandoned


def progress_of(workspace: Workspace, session: str) -> list[WorkNews]:
    """Where a session's work stands, for a write that depends on it."""
    works = [w for w in workspace.ledger.read()[WORK].values() if w.tip and w.session == session]
    is_own = session == workspace.identity.session
    if is_own and not works and Follower(workspace).report_own():
        workspace.fetch_default_branch()
    follower = _follower_with(workspace, works)
    recorded = follower.report_own() if is_own else follower.unrecorded([session])
    return follower.observe(works) + recorded


def _follower_with(workspace: Workspace, works: list[Work]) -> Follower:
    if works:
        workspace.if_reachable(lambda: fetch_work(workspace, works))
    return Follower(workspace)


def polling(workspace: Workspace, patience: float) -> Iterator[None]:
    """Syncs less and less often, until that many seconds have passed."""
    deadline, pause = time.monotonic() + patience, 0.2
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause = min(pause * 1.5, 10.0)
        workspace.ledger.outage = None
        sync_if_reachable(workspace)
        yield
