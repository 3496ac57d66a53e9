"""Ending a session whose agent has quit. It uses no network: the write goes to the outbox.

Uncommitted lines are still in the worktree, so their claims stay. Whoever comes to work there
takes the session up again, and it is over for good once those lines are committed or undone.
"""

from collections.abc import Sequence

from brain.claims.rules import sessions
from brain.claims.teamwork import Progress
from brain.coordination.lookup import ClaimLookup
from brain.coordination.sharing import notes, untracked
from brain.core import clock
from brain.workspace.workspace import Workspace


def leave(workspace: Workspace, progress: Sequence[Progress] = ()) -> None:
    workspace.write_later(sessions.end.call(keeps_edits=True), progress=progress)
    if _has_uncommitted_lines(workspace):
        workspace.identity.note_leaving()
    else:
        forget(workspace)


def finish(workspace: Workspace) -> bool:
    """Returns whether the time had come."""
    if is_due := workspace.identity.has_left and not _has_uncommitted_lines(workspace):
        leave(workspace)
    return is_due


def forget(workspace: Workspace) -> None:
    session = workspace.identity.session
    untracked.release(workspace, session, bool)
    notes.discard(workspace.repo, session)
    workspace.identity.forget_session(session)


def _has_uncommitted_lines(workspace: Workspace) -> bool:
    claims = ClaimLookup(workspace.repo, workspace.ledger.read())
    own = claims.of_session(workspace.identity.session)
    return any(claim.has_uncommitted_lines(clock.now()) for claim in own)
