"""Keeping our files for one machine out of git, in the clone's `info/exclude`."""

import os

from brain.core import files
from brain.git.repository import Repository


def set_excluded(repo: Repository, lines: bytes, is_wanted: bool) -> None:
    """Our lines go first, so that taking them out leaves the file exactly as it was."""
    file = os.path.realpath(os.path.join(repo.common_dir, "info", "exclude"))
    if (lines in (text := files.read_bytes(file) or b"")) != is_wanted:
        files.write_atomically(file, lines + text if is_wanted else text.replace(lines, b""))
