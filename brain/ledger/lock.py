"""One writer per clone. The system frees the lock of a process that dies.

Not the filelock package: importing it took a fifth of the time of a claim.
"""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from brain.core import files
from brain.core.errors import CannotEvaluate
from brain.git.repository import Repository

PATIENCE = 180.0
_POLL = 0.01
_ABANDONED_AFTER = 2.0


@contextlib.contextmanager
def try_lock(repo: Repository, wait: float) -> Iterator[bool]:
    os.makedirs(repo.clone_file(""), exist_ok=True)
    deadline = time.monotonic() + wait
    with open(repo.clone_file("lock"), "ab") as file:  # closing it unlocks it
        while not (acquired := _acquire(file.fileno())) and time.monotonic() < deadline:
            time.sleep(_POLL)
        if acquired:
            _clear_ref_locks(repo)
            _clear_empty_refs(repo)
        yield acquired


@contextlib.contextmanager
def locked(repo: Repository) -> Iterator[None]:
    with try_lock(repo, PATIENCE) as acquired:
        if not acquired:
            raise busy()
        yield


def busy() -> CannotEvaluate:
    return CannotEvaluate(
        "ledger-busy",
        "the ledger stayed too busy to take this write",
        "Check `brain status`, then try again.",
    )


def _acquire(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _clear_ref_locks(repo: Repository) -> None:
    """Only the lock's holder writes these refs, so a lock that stays was left by a killed one."""
    for leftover in Path(repo.common_dir, "refs", "brain").rglob("*.lock"):
        deadline = time.monotonic() + _ABANDONED_AFTER
        while leftover.exists() and time.monotonic() < deadline:
            time.sleep(_POLL)
        files.remove(str(leftover))


def _clear_empty_refs(repo: Repository) -> None:
    """A power cut can leave one, and git then refuses to update it."""
    for ref in Path(repo.common_dir, "refs", "brain").rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            if ref.suffix != ".lock" and ref.is_file() and not ref.stat().st_size:
                ref.unlink()
