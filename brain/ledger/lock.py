"""One writer per clone. The system frees the lock of a process that dies."""

import contextlib
from collections.abc import Iterator

from brain.core import files
from brain.core.errors import CannotEvaluate
from brain.git.repository import Repository

PATIENCE = 180.0


@contextlib.contextmanager
def try_lock(repo: Repository, wait: float) -> Iterator[bool]:
    with files.try_lock(repo.clone_file("lock"), wait) as acquired:
        if acquired:
            repo.ref_locks.clear_leftovers()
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
