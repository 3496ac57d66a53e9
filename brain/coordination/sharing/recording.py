"""Keeping a clone's footprints true. It uses no network: what changes goes to the outbox."""

import contextlib
import os
from collections.abc import Iterable, Sequence

from brain.claims.footprints import RESERVATION
from brain.claims.model import HELD, LANDING, SESSIONS, SHARED, WRITE
from brain.claims.rules import sessions, sharing
from brain.claims.rules.sharing import Share
from brain.coordination.lookup import ClaimLookup
from brain.coordination.sharing import ignored, notes, untracked
from brain.coordination.sharing.changes import is_free
from brain.coordination.sharing.survey import Survey
from brain.core import clock, files
from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.records import from_json
from brain.core.scopes.scope import path_key
from brain.git import graph
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

_MOST_NEW_COMMITS = 100
_MOST_NEW_FILES = 500
"""A commit with more, as when a library is copied in, would fill the ledger."""
_MOST_SEEN = 10


def is_sharing(workspace: Workspace) -> bool:
    repo, session = workspace.repo, workspace.identity.session
    own = ClaimLookup(repo, workspace.ledger.read()).of_session(session)
    return notes.is_sharing(repo.git_dir, session, own)


def record(
    workspace: Workspace,
    *,
    branches: Sequence[str] = (),
    is_event: bool = False,
    editing: Sequence[Change] = (),
    taking_up: Iterable[str] = (),
) -> None:
    """The caller holds `notes.locked`. An event of the agent ends the last edit's reservation."""
    repo, now = workspace.repo, clock.now()
    if repo.is_rebasing() or repo.heads_being_merged():
        return  # the files hold other people's changes, and a hook follows
    survey = Survey(workspace, state := workspace.ledger.read())
    note = notes.load(repo, workspace.identity.session)._replace(root=repo.root)
    place = (survey.branch, survey.head or "", survey.default_tip or "")
    shared = survey.shared_files()
    due = note.changed_files(now) | (shared - note.stamps.keys())
    if place != (note.branch, note.head, note.default_tip) or branches:
        is_still = place[:2] == (note.branch, note.head)
        due |= shared - set(note.reserved if is_still else ())
    if is_event:
        due.update(note.reserved)
    tips = [
        t for t in (survey.head, *(repo.objects.commit(f"refs/heads/{b}") for b in branches)) if t
    ]
    worked_on = _newly_committed(workspace, survey, tips, note.seen) | set(taking_up)
    worked_on |= ignored.added_since(repo)
    wanted = {change.path: change for change in editing}
    worked_on.update(wanted)
    paths = sorted((due & shared) | worked_on)
    # Before the files are read: one that changes meanwhile is then looked at again.
    stamps = {each: files.stamp(os.path.join(repo.root, each)) for each in paths}
    shares = (
        survey.share(p, branches, is_new_work=p in worked_on, reserving=wanted.get(p))
        for p in paths
    )
    sent = {f.path for c in survey.own.values() if not c.is_untracked for f in c.footprints}
    sent |= {claim.scope for claim in survey.own.values() if not claim.automatic}
    is_starting = bool(worked_on) and not state[SESSIONS].get(workspace.identity.session)
    if public := untracked.sort_out(workspace, filter(None, shares), sent):
        _defer(workspace, public)
    elif is_starting and not workspace.identity.has_left:
        workspace.write_later(sessions.start.call())
    if editing:
        note = note._replace(reserved=tuple(wanted), reserved_until=now + RESERVATION)
    else:
        note = note._replace(reserved=tuple(path for path in note.reserved if path not in due))
    note = note._replace(
        branch=place[0],
        head=place[1],
        default_tip=place[2],
        stamps={p: stamp for p, stamp in note.stamps.items() if p in shared} | stamps,
        seen=tuple(dict.fromkeys([*tips, *note.seen]))[:_MOST_SEEN],
    )
    notes.save(repo, note)


def record_others(workspace: Workspace, sessions: Iterable[str] | None = None) -> bool:
    """For the clone's other agents, which may be idle. Returns whether any had news."""
    repo, now, own = (
        workspace.repo,
        clock.now(),
        (workspace.repo.git_dir, workspace.identity.session),
    )
    wanted, has_news = None if sessions is None else set(sessions), False
    for git_dir, note in notes.in_clone(repo):
        if (git_dir, note.session) == own or (wanted is not None and note.session not in wanted):
            continue
        name = (
            "main-worktree"
            if git_dir == repo.common_dir
            else f"worktrees/{os.path.basename(git_dir)}"
        )
        has_moved = (repo.objects.commit(f"{name}/HEAD") or "") != note.head
        # Not seeing a worktree is no proof that its edits are gone.
        if (has_moved or note.changed_files(now)) and os.path.lexists(f"{note.root}/.git"):
            with contextlib.suppress(BadInput):
                if (theirs := Repository(note.root, offline=True)).git_dir == git_dir:
                    record(Workspace(theirs, workspace.policy, session=note.session))
                    has_news = True
    return has_news


def record_clone(workspace: Workspace, branches: Sequence[str] = ()) -> None:
    repo = workspace.repo
    is_own = is_sharing(workspace)
    if is_own or any(notes.in_clone(repo)):
        with notes.locked(repo):
            if is_own:
                record(workspace, branches=branches)
            record_others(workspace)


def may_share(workspace: Workspace, claims: ClaimLookup, path: str) -> bool:
    """Whether the session's work in this file is recorded by its lines, unasked."""
    session, now = workspace.identity.session, clock.now()
    covering = [c for c in claims.covering(path) if c.state_at(now) == HELD]
    if any((c.session, c.access) == (session, WRITE) and not c.area.part for c in covering):
        return False
    if not (workspace.policy.shares_edits or any(c.access == SHARED for c in covering)):
        return False
    return workspace.claims_unasked(path) and not is_free(
        workspace.repo, workspace.policy, workspace.repo.head(), path
    )


def _newly_committed(
    workspace: Workspace, survey: Survey, tips: list[str], seen: Sequence[str]
) -> set[str]:
    """An agent also changes files through its shell, and that is how it deletes and renames."""
    repo, session = workspace.repo, workspace.identity.session
    if not (survey.default_tip and (new := set(tips) - {survey.default_tip, *seen})):
        return set()
    known = [survey.default_tip, *filter(repo.objects.commit, seen)]
    oids = graph.revisions(repo, f"--max-count={_MOST_NEW_COMMITS}", *new, "--not", *known)
    paths = {p for c in graph.describe(repo, oids) if c.session == session for p in c.changes}
    released = {key for key, claim in survey.own.items() if claim.state == LANDING}
    wanted = (p for p in sorted(paths)[:_MOST_NEW_FILES] if path_key(p) not in released)
    return {path for path in wanted if may_share(workspace, survey.claims, path)}


def _defer(workspace: Workspace, shares: list[Share]) -> None:
    """As one write with the session's last, since every reader replays the outbox."""
    last = workspace.last_unsent()
    earlier = last if last and last.kind == sharing.share.kind else None
    stored = earlier.arguments["shares"] if earlier else ()
    merged = {(each.claim, each.path): each for each in (from_json(Share, s) for s in stored)}
    for each in shares:
        key = (each.claim, each.path)
        merged[key] = merged[key].followed_by(each) if key in merged else each
    call = sharing.share.call(
        list(merged.values()), workspace.policy.claim_ttl, workspace.repo.head() or ""
    )
    workspace.write_later(call, instead_of=earlier)
