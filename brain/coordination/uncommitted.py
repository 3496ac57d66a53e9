"""Whether the holder of a claim is still changing its scope. Only its own clone can see that."""

import contextlib
from functools import cache

from brain.claims.model import Claim
from brain.core import files
from brain.core.errors import BadInput
from brain.git.adding import changed_paths
from brain.git.repository import Repository


class UncommittedEdits:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._paths_in = cache(self._changed_paths)

    def touch(self, claim: Claim) -> bool:
        return any(map(claim.area.covers, self._paths_in(claim.worktree)))

    def _changed_paths(self, worktree: str) -> list[str]:
        for root in self._repo.worktree_roots():
            with contextlib.suppress(BadInput):
                theirs = Repository(root, offline=True)
                if files.read_line(theirs.worktree_file("worktree")) == worktree:
                    return changed_paths(theirs)
        return []
