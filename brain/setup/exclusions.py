"""Keeping our files for one machine out of git, in the clone's `info/exclude`."""

import os

from brain.config.policy import BRAIN_FOLDERS, LOCAL_FILE, SECRETS_FILE
from brain.core import files
from brain.git.repository import Repository

_PRIVATE = [
    folder + name for folder in BRAIN_FOLDERS if folder for name in (LOCAL_FILE, SECRETS_FILE)
]
_PRIVATE_LINES = "".join(f"/{path}\n" for path in _PRIVATE).encode()


def exclude_private_files(repo: Repository) -> None:
    """The brain folder's `.gitignore` is not enough, since a pull can delete it."""
    set_excluded(repo, _PRIVATE_LINES, is_wanted=True)


def exclude_private_files_if_any(repo: Repository) -> None:
    places = (os.path.join(root, path) for root in repo.worktree_roots() for path in _PRIVATE)
    set_excluded(repo, _PRIVATE_LINES, is_wanted=any(map(os.path.lexists, places)))


def set_excluded(repo: Repository, lines: bytes, is_wanted: bool) -> None:
    """Our lines go first, so that taking them out leaves the file exactly as it was."""
    file = os.path.realpath(os.path.join(repo.common_dir, "info", "exclude"))
    if (lines in (text := files.read_bytes(file) or b"")) != is_wanted:
        files.write_atomically(file, lines + text if is_wanted else text.replace(lines, b""))
