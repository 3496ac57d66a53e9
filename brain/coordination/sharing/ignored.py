"""Edits to files that git ignores. They are claimed only once `git add --force` has taken them."""

import contextlib
import json
import os

from brain.core import files
from brain.git.repository import Repository

_FILE = "ignored-edits"
_MOST = 100


def remember(repo: Repository, path: str) -> None:
    if path not in (paths := _load(repo)[1]):
        _save(repo, "", [*paths, path][-_MOST:])


def added_since(repo: Repository) -> set[str]:
    """Each is returned once."""
    seen, paths = _load(repo)
    if not paths or seen == (index := files.stamp(os.path.join(repo.git_dir, "index"))):
        return set()
    added = set(repo.git("ls-files", "-z", "--", *paths).text.split("\0")).intersection(paths)
    _save(repo, index, [path for path in paths if path not in added])
    return added


def _load(repo: Repository) -> tuple[str, list[str]]:
    with contextlib.suppress(ValueError, TypeError):
        index, *paths = map(str, json.loads(files.read_bytes(repo.worktree_file(_FILE)) or b""))
        return index, paths
    return "", []


def _save(repo: Repository, index: str, paths: list[str]) -> None:
    files.write_atomically(repo.worktree_file(_FILE), json.dumps([index, *paths]).encode())
