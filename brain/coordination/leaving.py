"""Ending a session whose agent has quit. It uses no network: the write goes to the outbox.

Uncommitted lines are still in the worktree, so their claims stay. Whoever comes to work there
takes the session up again, and it is over for good once those lines are committed or undone.
"""

from collections.abc import Sequence

from brain.claims.rules import sessions
from brain.claims.work import WorkNews
from brain.work import looking, notes, untracked
from brain.workspace.workspace import Workspace


def leave(workspace: Workspace, progress: Sequence[WorkNews] = ()) -> None:
    is_unfinished = _is_unfinished(workspace)
    workspace.write_later(
        sessions.end.call(keeps_edits=is_unfinished, has_quit=True), progress=progress
    )
    if is_unfinished:
        workspace.identity.note_leaving()
    else:
        forget(workspace)


def finish(workspace: Workspace) -> bool:
    """Returns whether the time had come."""
    if is_due := workspace.identity.has_left and not _is_unfinished(workspace):
        leave(workspace)
    return is_due


def forget(workspace: Workspace) -> None:
    session = workspace.identity.session
    untracked.release(workspace, session, bool)
    looking.leave_out(workspace.repo, ends=True)
    workspace.identity.forget_session(session)


def _is_unfinished(workspace: Workspace) -> bool:
    note = notes.load(workspace.repo)
    return note.is_sharing and bool(note.uncommitted)
