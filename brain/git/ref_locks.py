"""Clearing what a killed writer of ours left among the refs, and nothing of anyone else's.

With files, each ref has a lock of its own, and only we write under `refs/brain/`. With reftable one
lock serves every ref, so it is ours only if it appeared as a write of ours began, that write never
ended, and no process has it open.
"""

import contextlib
import glob
import os
import time
from collections.abc import Iterator
from pathlib import Path

from brain.core import files
from brain.core.errors import CannotEvaluate

_POLL = 0.01
_ABANDONED_AFTER = 2.0


class RefLocks:
    def __init__(self, common_dir: str) -> None:
        self._our_refs = Path(common_dir, "refs", "brain")
        self.table_lock = Path(common_dir, "reftable", "tables.list.lock")
        self._write_began = Path(common_dir, "brain", "writing-refs")

    @contextlib.contextmanager
    def noting_a_write(self) -> Iterator[None]:
        if self.table_lock.parent.is_dir() and not self.table_lock.exists():
            files.write_atomically(str(self._write_began), b"")
        try:
            yield
        except CannotEvaluate:
            if self.table_lock.exists():
                raise self.explain() from None
            raise
        finally:
            files.remove(str(self._write_began))

    def clear_leftovers(self) -> None:
        """The caller holds the clone's lock, so no writer of ours is at work."""
        for ref in list(self._our_refs.rglob("*")):
            with contextlib.suppress(FileNotFoundError):
                # A power cut can leave a ref empty, and git then refuses to update it.
                if ref.is_file() and (_stays(ref) if ref.suffix == ".lock" else _is_empty(ref)):
                    ref.unlink()
        with contextlib.suppress(FileNotFoundError):
            if self._has_left_the_table_locked():
                self.table_lock.unlink()
        files.remove(str(self._write_began))

    def explain(self) -> CannotEvaluate:
        message = "this lock keeps every ref from changing, and may be another git's"
        hint = "Try again. If it stays while no git runs in this repository, delete it."
        return CannotEvaluate("refs-locked", message, hint, path=str(self.table_lock))

    def _has_left_the_table_locked(self) -> bool:
        delay = self.table_lock.stat().st_mtime - self._write_began.stat().st_mtime
        is_from_that_write = 0 <= delay <= _ABANDONED_AFTER
        return is_from_that_write and _stays(self.table_lock) and not _is_open(self.table_lock)


def _stays(lock: Path) -> bool:
    """The git of a killed writer may outlive it for a moment."""
    taken_at, deadline = lock.stat().st_mtime_ns, time.monotonic() + _ABANDONED_AFTER
    while time.monotonic() < deadline:
        time.sleep(_POLL)
        if lock.stat().st_mtime_ns != taken_at:
            return False
    return True


def _is_empty(ref: Path) -> bool:
    return not ref.stat().st_size


def _is_open(file: Path) -> bool:
    """As far as the system shows."""
    for descriptor in glob.iglob("/proc/[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if os.readlink(descriptor) == str(file):
                return True
    return False
