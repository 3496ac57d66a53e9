"""Copies of the ledger's pages in the brain folder, for whoever has it open in an editor."""

import contextlib
import os

from brain.claims.board import GENERATED, INDEX, SUPERVISOR_STATE, board_page
from brain.core import clock, files
from brain.git.repository import Repository
from brain.ledger.ledger import Ledger
from brain.ledger.state import State


def refresh_local_views(repo: Repository, folder: str | None, ledger: Ledger, state: State) -> None:
    """Only where git ignores the file, and never over one that we did not generate."""
    if folder is None or not os.path.isdir(os.path.join(repo.root, folder)):
        return
    views = {INDEX: board_page(state, clock.now())}
    if (page := ledger.file(SUPERVISOR_STATE)).startswith(GENERATED.encode()):
        views[SUPERVISOR_STATE] = page
    for name, content in views.items():
        path = os.path.join(repo.root, folder, name)
        # The write it follows has succeeded, so a read-only folder is no reason to fail.
        with contextlib.suppress(OSError):
            present = files.read_bytes(path)
            is_ours = present is None or present.startswith(GENERATED.encode())
            if is_ours and repo.is_ignored(folder + name):
                # A draft beside it could vanish under the user's `git add -A`, which then fails.
                files.write_atomically(path, content, draft_in=repo.worktree_file(""))
