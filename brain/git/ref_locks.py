"""Clearing what a killed writer of ours left among the refs, and nothing of anyone else's.

With files, each ref has a lock of its own, and only we write under `refs/brain/`. With reftable one
lock serves every ref, so it is ours only if it appeared as a write of ours began, that write never
ended, and no process has it open.
"""

import contextlib
import os
import time
from collections.abc import Iterator

from brain.core import files
from brain.core.errors import CannotEvaluate

_POLL = 0.01
_ABANDONED_AFTER = 2.0


class RefLocks:
    def __init__(self, common_dir: str) -> None:
        self._our_refs = os.path.join(common_dir, "refs", "brain")
        self._table_lock = os.path.join(common_dir, "reftable", "tables.list.lock")
        self._write_began = os.path.join(common_dir, "brain", "writing-refs")

    def obstacle(self) -> CannotEvaluate | None:
        if not os.path.exists(self._table_lock):
            return None
        message = "this lock keeps every ref from changing, and may be another git's"
        hint = "Try again. If it stays while no git runs in this repository, delete it."
        return CannotEvaluate("refs-locked", message, hint, path=self._table_lock)

    @contextlib.contextmanager
    def noting_a_write(self) -> Iterator[None]:
        if os.path.isdir(os.path.dirname(self._table_lock)) and not self.obstacle():
            files.write_atomically(self._write_began, b"")
        try:
            yield
        except CannotEvaluate as error:
            raise self.obstacle() or error from None
        finally:
            files.remove(self._write_began)

    def clear_leftovers(self) -> None:
        """The caller holds the clone's lock, so no writer of ours is at work."""
        for ref in [f"{top}/{name}" for top, _, names in os.walk(self._our_refs) for name in names]:
            with contextlib.suppress(FileNotFoundError):
                # A power cut can leave a ref empty, and git then refuses to update it.
                if _stays(ref) if ref.endswith(".lock") else not os.path.getsize(ref):
                    os.remove(ref)
        with contextlib.suppress(FileNotFoundError):
            delay = os.path.getmtime(self._table_lock) - os.path.getmtime(self._write_began)
            is_from_that_write = 0 <= delay <= _ABANDONED_AFTER
            if is_from_that_write and _stays(self._table_lock) and not _is_open(self._table_lock):
                os.remove(self._table_lock)
        files.remove(self._write_began)


def _stays(lock: str) -> bool:
    """The git of a killed writer may outlive it for a moment."""
    taken_at, deadline = os.path.getmtime(lock), time.monotonic() + _ABANDONED_AFTER
    while time.monotonic() < deadline:
        time.sleep(_POLL)
        if os.path.getmtime(lock) != taken_at:
            return False
    return True


def _is_open(file: str) -> bool:
    """As far as the system shows."""
    import psutil

    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if any(each.path == file for each in process.open_files()):
                return True
    return False
