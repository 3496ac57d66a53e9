"""The other worktrees of this clone. One that cannot be seen is not taken to be gone."""

import contextlib
import os

from brain.core import files
from brain.core.errors import BadInput
from brain.git.repository import Repository


def id_of(git_dir: str) -> str:
    return files.read_line(f"{git_dir}/brain/worktree")


def folder_of(repo: Repository, worktree: str) -> str:
    """Empty if it is not in this clone, or cannot be seen."""
    return next(
        (_root(repo, each) for each in repo.git_dirs() if id_of(each) == worktree != ""), ""
    )


def by_id(repo: Repository, worktree: str) -> Repository | None:
    return next((at(repo, each) for each in repo.git_dirs() if id_of(each) == worktree != ""), None)


def at(repo: Repository, git_dir: str) -> Repository | None:
    if git_dir == repo.git_dir:
        return repo
    with contextlib.suppress(BadInput):
        if (root := _root(repo, git_dir)) and (found := Repository(root, offline=True)):
            return found if found.git_dir == git_dir else None
    return None


def _root(repo: Repository, git_dir: str) -> str:
    if git_dir == repo.git_dir:
        return repo.root
    link = os.path.normpath(os.path.join(git_dir, files.read_line(f"{git_dir}/gitdir")))
    return (
        os.path.dirname(link) if os.path.basename(link) == ".git" and os.path.lexists(link) else ""
    )
