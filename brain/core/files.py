"""Small files that other processes read while we write them."""

import contextlib
import errno
import fcntl
import os
import time
from collections.abc import Iterator

from brain.core import limits
from brain.core.limits import UNREAD as UNREAD


def read_bytes(path: str) -> bytes | None:
    """The file's content, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_bounded(path: str, limit: int = limits.SHARED_BYTES) -> bytes | None:
    """A user's file, or None if there is no plain file there.

    One that is too large or unreadable gets a stand-in, which is binary and changes when it does.
    """
    if not os.path.isfile(path):
        return None
    with contextlib.suppress(OSError), open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size <= limit >= len(data := file.read(limit + 1)):
            return data
    return UNREAD + stamp(path).encode()


def read_markdown(root: str, path: str) -> bytes | None:
    """Like `read_bytes`, but refuses an oversized file before loading it."""
    file = os.path.join(root, path)
    if not os.path.isfile(file):
        return None
    limits.check_size(os.path.getsize(file), limits.MARKDOWN_BYTES, "the file", path)
    return read_bytes(file)


def read_line(path: str) -> str:
    return (read_bytes(path) or b"").decode(errors="surrogateescape").strip()


def write_atomically(
    path: str, data: bytes, mode: int | None = None, *, draft_in: str | None = None
) -> None:
    """Readers see the old content or the new, and a full disk leaves the old."""
    if mode is None and os.path.exists(path):
        mode = os.stat(path).st_mode
    draft = _write_beside(os.path.join(draft_in, "draft") if draft_in else path, data)
    try:
        if mode is not None:
            os.chmod(draft, mode)
        os.replace(draft, path)
    except OSError as error:
        if not (draft_in and error.errno == errno.EXDEV):
            raise
        write_atomically(path, data, mode)  # that folder is on another file system
    finally:
        remove(draft)


def write_if_changed(path: str, data: bytes) -> None:
    if read_bytes(path) != data:
        write_atomically(path, data)


def write_line_once(path: str, line: str) -> str:
    """Create the file unless it exists. Of several racers, all get the winner's line."""
    if not os.path.exists(path):
        draft = _write_beside(path, f"{line}\n".encode())
        try:
            os.link(draft, path)
        except FileExistsError:
            pass
        except OSError:  # a file system without hard links
            os.replace(draft, path)
        finally:
            remove(draft)
    return read_line(path)


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def list_folder(path: str) -> list[str]:
    try:
        return sorted(os.listdir(path))
    except (FileNotFoundError, NotADirectoryError):
        return []


@contextlib.contextmanager
def try_lock(path: str, wait: float) -> Iterator[bool]:
    """Whether this process got the lock within that many seconds. A dead one's is freed."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    deadline, acquired = time.monotonic() + wait, False
    with open(path, "ab") as file:
        while True:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                acquired = True
            if acquired or time.monotonic() >= deadline:
                break
            time.sleep(0.01)
        yield acquired


@contextlib.contextmanager
def scratch_folder() -> Iterator[str]:
    """For the edit hook, which `tempfile` would slow by loading three compressors."""
    folder = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"brain-{os.urandom(8).hex()}")
    os.mkdir(folder, 0o700)
    try:
        yield folder
    finally:
        for top, _, names in os.walk(folder, topdown=False):
            for name in names:
                os.remove(os.path.join(top, name))
            os.rmdir(top)


def stamp(path: str) -> str:
    """It changes whenever the file does. Empty if there is none."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"


def changed_at(path: str) -> float:
    """Deleting a file changes its folder."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_ctime


def age(path: str) -> float:
    """In seconds. A file that is absent, or dated in the future, is endlessly old."""
    with contextlib.suppress(OSError):
        if (seconds := time.time() - os.path.getmtime(path)) >= 0:
            return seconds
    return float("inf")


def _write_beside(path: str, data: bytes) -> str:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb") as file:
            file.write(data)
    except OSError:
        remove(draft)
        raise
    return draft
