"""What `git add` would make of a file, without touching the index.

A file that is too large, or that cannot be read or filtered, is known only to have changed.
"""

import os
import stat
from functools import lru_cache

from brain.core import files
from brain.core.changes import EXECUTABLE, LINK, REGULAR, Version
from brain.git import attributes
from brain.git.repository import Repository

UNTRACKED = "??"
_STATUS = (
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "-uall",
    "--ignore-submodules=dirty",
    "--",
)


def changed_paths(repo: Repository, *paths: str) -> dict[str, str]:
    """With git's two letters for each: for the index, and for the disk."""
    lines = repo.git(*_STATUS, *paths).text.split("\0")
    return {line[3:]: line[:2] for line in lines if line and not line.endswith("/")}


def begin_reading_changes(repo: Repository) -> None:
    repo.git.begin(*_STATUS)


def is_tracked(repo: Repository, path: str) -> bool:
    return bool(repo.objects.file(repo.head(), path) or repo.git("ls-files", "--", path).out)


def on_disk(repo: Repository, path: str) -> Version | None:
    file, committed = os.path.join(repo.root, path), repo.objects.file(repo.head(), path)
    try:
        mode = os.lstat(file).st_mode
    except OSError:
        return committed if repo.is_left_out(path) else None
    if stat.S_ISLNK(mode):
        return unsaved(repo, os.fsencode(os.readlink(file)), LINK)
    if (data := files.read_bounded(file)) is None:
        return committed if committed and not committed.is_file else None  # a submodule
    if data.startswith(files.UNREAD) and committed and not changed_paths(repo, path):
        return committed
    if (
        committed
        and repo.setting("core.filemode" if committed.is_file else "core.symlinks") == "false"
    ):
        return as_stored(repo, path, data, committed.mode)  # this disk cannot hold the mode
    return as_stored(repo, path, data, EXECUTABLE if mode & stat.S_IXUSR else REGULAR)


def as_stored(repo: Repository, path: str, data: bytes, mode: str) -> Version:
    """Only what a filter makes of it is written, since git alone has that content."""
    return Version(mode, _stored_id(repo, path, data))


def unsaved(repo: Repository, data: bytes, mode: str) -> Version:
    """Exactly these bytes, under the id that git would give them, kept in memory."""
    repo.objects.in_memory[oid := _object_id(repo, data)] = data
    return Version(mode, oid)


@lru_cache(maxsize=4)
def _stored_id(repo: Repository, path: str, data: bytes) -> str:
    oid, committed = _object_id(repo, data), repo.objects.file(repo.head(), path)
    is_final = data.startswith(files.UNREAD) or (committed and committed.oid == oid)
    if not is_final and (b"\r\n" in data or attributes.may_convert(repo, path)):
        converted = repo.git.attempt("hash-object", "-w", "--stdin", f"--path={path}", stdin=data)
        if not converted.code:
            return converted.text
    repo.objects.in_memory[oid] = data
    return oid


def _object_id(repo: Repository, data: bytes) -> str:
    import hashlib  # it loads OpenSSL

    stored = b"blob %d\0%b" % (len(data), data)
    return hashlib.new(repo.setting("extensions.objectformat") or "sha1", stored).hexdigest()
