"""Keeping footprints true. An event says when to look; git and the disk say what is there.

A look compares the worktree with its note, and only what differs is worked out again. It uses no
network: what it finds goes to the outbox. Whoever calls it holds `notes.locked`.
"""

import contextlib
import os
import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from brain.claims.footprints import RESERVATION
from brain.claims.model import SHARED
from brain.claims.work import DETACHED
from brain.core import clock, files
from brain.core.errors import CannotEvaluate
from brain.git import adding
from brain.git.repository import Repository
from brain.work import notes, worktrees
from brain.work.lookup import ClaimLookup
from brain.work.notes import Note, Reservation
from brain.workspace import attendance
from brain.workspace.workspace import Workspace

_MOST_NEW_FILES = 200
"""A command that makes more untracked files than this is a build or an install."""
_MERGING = ("MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD")


class Look(NamedTuple):
    note: Note
    written: Collection[str] = ()
    """Files that have changed on disk, other than by an edit that was judged."""


def look(
    workspace: Workspace,
    note: Note | None = None,
    *,
    is_event: bool = False,
    editing: Sequence[Reservation] = (),
    branches: Collection[str] = (),
    taking_up: Iterable[str] = (),
) -> Look:
    """An event ends the last edit's reservation. A neighbour passes the worktree's `note`."""
    repo, now, old = workspace.repo, clock.now(), note or notes.load(workspace.repo)
    named = {*taking_up, *(() if old.looked_at else _files_claimed(workspace))}
    is_followed = old.is_sharing or (workspace.policy.shares_edits and old.is_followed(now))
    # While git has put the uncommitted changes aside, they would lose their turn.
    is_unsettled = repo.is_rebasing() or os.path.exists(f"{repo.git_dir}/MERGE_AUTOSTASH")
    if not (is_event or ((named or is_followed) and not is_unsettled)):
        return Look(old)
    edited = {each.change.path for each in editing}
    new, written = _with_the_disk(repo, old, named | edited)
    new = new._replace(is_sharing=new.is_sharing or bool(named))
    new = _with_the_moment(workspace, new, editing, is_event=is_event)
    undone = (old.stamps.keys() - new.stamps.keys()) | (old.reserved.keys() - new.reserved.keys())
    changed, has_moved = written | named | edited, new.place != old.place
    is_renewal = new.attended_until > old.attended_until and old.is_sharing
    is_different = bool(changed or undone or has_moved or branches or old.contested)
    if is_different or is_renewal or new.is_deserted != old.is_deserted:
        from brain.work.recording import Recorder  # with the rules that write the ledger

        if note is None and (has_moved or written):
            look_around(workspace, written)
        changed |= (
            {*new.uncommitted, *new.committed}.difference(new.left_out) if is_renewal else set()
        )
        new = Recorder(workspace, old, new).record(changed, undone, editing, branches)
    if old.is_sharing and (new.ledger != old.ledger or (old.late and is_different)):
        from brain.work.lateness import note_late_collisions

        new = new._replace(late=note_late_collisions(workspace, new))
    notes.save(repo, new)
    return Look(new, () if _is_merging(repo) else written.difference(old.reserved, edited))


def look_around(workspace: Workspace, paths: Collection[str]) -> None:
    """Before judging a change to these files: at what has happened there with no event."""
    repo = workspace.repo
    fetches = " ".join(files.stamp(f"{folder}/FETCH_HEAD") for folder in repo.git_dirs()).strip()
    if files.read_line(mark := repo.clone_file("last-seen-fetch")) != f"{fetches}.":
        from brain.claims.rules import reducer  # most events follow no fetch
        from brain.work.following import Follower

        follower = Follower(workspace)
        if seen := follower.sightings() + follower.pushed_branches():
            workspace.write_later(reducer.sync.call(), progress=seen)
        files.write_atomically(mark, f"{fetches}.".encode())
    look_at_others(workspace, notes.outdated(repo, paths, clock.now()))


def look_at_others(workspace: Workspace, others: Iterable[tuple[str, Note]]) -> None:
    """Their agents may be idle. Trouble in one worktree never stops work in another."""
    for git_dir, note in others:
        with contextlib.suppress(CannotEvaluate):
            if note.is_followed(clock.now()) and (theirs := worktrees.at(workspace.repo, git_dir)):
                look(Workspace(theirs, workspace.policy, session=note.given_session), note)


def look_at_clone(workspace: Workspace, branches: Collection[str] = ()) -> Look:
    """This one takes the lock."""
    with notes.locked(workspace.repo):
        found = look(workspace, branches=branches)
        look_at_others(workspace, notes.of_others(workspace.repo))
    return found


def leave_out(
    repo: Repository, paths: Collection[str] | None = None, *, ends: bool = False
) -> None:
    """After a release, of those files or of all, so that the next look does not undo it."""
    with notes.locked(repo):
        if (note := notes.load(repo)).looked_at:
            named = [*note.stamps, *note.committed] if paths is None else paths
            note = note._replace(left_out=tuple(sorted({*note.left_out, *named})), reserved={})
            notes.save(repo, note._replace(is_sharing=note.is_sharing and not ends))


def _with_the_disk(repo: Repository, old: Note, named: set[str]) -> tuple[Note, set[str]]:
    """Also returns the files that have been written since the last look, as an agent's work."""
    try:
        listed = adding.changed_paths(repo)
    except CannotEvaluate:  # one file's filter has failed
        listed = dict.fromkeys([*old.stamps, *old.reserved], " M")
    if _is_merging(repo):  # what git has merged and staged is other people's
        listed = {p: state for p, state in listed.items() if state[1] != " " or p in old.stamps}
    untracked = {path for path, state in listed.items() if state == adding.UNTRACKED}
    stamps = {p: files.stamp(os.path.join(repo.root, p)) + "?" * (p in untracked) for p in listed}
    written = touched = {path for path in stamps if stamps[path] != old.stamps.get(path)}
    if not old.is_followed(clock.now()):
        written = set()
    elif len(built := untracked - old.stamps.keys()) > _MOST_NEW_FILES:
        written = touched - built
    left_out = touched.union(old.left_out).intersection([*stamps, *old.committed]) - written - named
    reserved = {path: checksum for path, checksum in old.reserved.items() if path not in touched}
    return old._replace(stamps=stamps, left_out=tuple(sorted(left_out)), reserved=reserved), written


def _with_the_moment(
    workspace: Workspace, note: Note, editing: Sequence[Reservation], *, is_event: bool
) -> Note:
    repo, now, ttl = workspace.repo, clock.now(), workspace.policy.claim_ttl
    if is_event or now > note.reserved_until:
        reserved = {each.change.path: zlib.crc32(each.content or b"") for each in editing}
        note = note._replace(reserved=reserved, reserved_until=now + RESERVATION)
    if is_event and now > note.attended_until - ttl / 2:
        note = note._replace(attended_until=now + ttl)
    return note._replace(
        looked_at=now,
        is_deserted=not is_event and note.is_sharing and attendance.is_deserted(repo.git_dir),
        branch=repo.branch() or DETACHED,
        head=repo.head() or "",
        default_tip=workspace.upstream.tip() or "",
        ledger=workspace.ledger.refs.confirmed() or "",
    )


def _is_merging(repo: Repository) -> bool:
    return repo.is_rebasing() or any(os.path.exists(f"{repo.git_dir}/{n}") for n in _MERGING)


def _files_claimed(workspace: Workspace) -> set[str]:
    """For a worktree with no note yet: claims also come by a handoff, or by being asked for."""
    if not (session := workspace.identity.session):
        return set()
    own = ClaimLookup(workspace.repo, workspace.ledger.read()).of_session(session)
    return {each.path for claim in own if claim.access == SHARED for each in claim.footprints}
