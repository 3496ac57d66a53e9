"""Once a team has removed git-brain, the hooks that are left in its clones let everything pass."""

import contextlib

from brain.config import adoption
from brain.core import files
from brain.core.findings import Finding
from brain.git.repository import Repository

_MARK = "removed"
"""It says that the user has been told, and has the launcher label no more commits."""


def if_removed(repo: Repository) -> list[Finding] | None:
    """Returns what to say instead of running a hook, or None if the hook is still wanted."""
    mark, is_removed = repo.clone_file(_MARK), adoption.was_removed(repo)
    is_known = files.read_bytes(mark) is not None
    if is_removed != is_known:
        from brain.setup.exclusions import exclude_private_files  # every commit comes by here

        with contextlib.suppress(OSError):
            files.write_atomically(mark, b"") if is_removed else files.remove(mark)
            exclude_private_files(repo)  # an earlier release did not, when it was installed
    if not is_removed:
        return None
    return [] if is_known else [adoption.REMOVED]
