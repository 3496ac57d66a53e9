"""Telling a copied clone or worktree from a moved one, so that no two speak for one session.

Beside each id lies an anchor: a file that holds its own inode number. A move keeps that true, and a
copy does not. A container shares its image's files until it opens one for writing, which gives it
a copy of its own with a new change time.
"""

import contextlib
import os

from brain.core import files
from brain.core.findings import WARNING, Finding
from brain.core.text import shell_words
from brain.git.repository import Repository

_ANCHOR = "anchor"
_LEFT_BEHIND = "session-of-original"
_OF_A_WORKTREE = ("worktree", "mission", "agent-last-session", "sharing")
_OF_A_CLONE = ("clone", "outbox", "attempts", "waiting", "outcomes", "agent")
_PATIENCE = 30.0


def part_from_original(repo: Repository) -> bool:
    """In a copy, set aside what belongs to the original. False if it could not be done."""
    try:
        for git_dir in dict.fromkeys([repo.common_dir, repo.git_dir]):
            folder = os.path.join(git_dir, "brain")
            if _actual(folder) != _recorded(folder):
                _anchor(folder)
    except OSError:
        own = repo.worktree_file("")
        return _recorded(own) in ("", _actual(own))
    return True


def notice_of_copy(repo: Repository) -> list[Finding]:
    """Given once."""
    file = repo.worktree_file(_LEFT_BEHIND)
    if not (session := files.read_line(file)):
        return []
    with contextlib.suppress(OSError):
        os.remove(file)
    message = f"this is a copy of another checkout, which keeps {session} and its claims"
    hint = (
        "Claim what you need here. If the original is gone, free its claims with "
        f"`brain release --session {shell_words(session)}`."
    )
    return [Finding("copied-checkout", WARNING, message, hint)]


def original_worktree(repo: Repository) -> str:
    """Where git knows this linked worktree to be, if that is another folder that still uses it."""
    link = files.read_line(os.path.join(repo.git_dir, "gitdir"))
    root = os.path.dirname(os.path.realpath(os.path.join(repo.git_dir, link)))
    if not link or root == os.path.realpath(repo.root) or not os.path.isfile(f"{root}/.git"):
        return ""
    theirs = files.read_line(f"{root}/.git").removeprefix("gitdir: ")
    return root if os.path.realpath(os.path.join(root, theirs)) == repo.git_dir else ""


def _recorded(folder: str) -> str:
    return files.read_line(os.path.join(folder, _ANCHOR))


def _actual(folder: str) -> str:
    file = os.path.join(folder, _ANCHOR)
    if not os.path.exists(file):
        return "absent"
    before = os.stat(file)
    with contextlib.suppress(OSError), open(file, "r+b"):
        after = os.stat(file)
        if after.st_ino == before.st_ino and after.st_ctime_ns != before.st_ctime_ns:
            files.write_atomically(file, b"copied\n")  # or the next look would find no change
    return str(os.stat(file).st_ino)


def _anchor(folder: str) -> None:
    os.makedirs(folder, exist_ok=True)
    with files.try_lock(os.path.join(folder, "anchor.lock"), _PATIENCE):
        if _actual(folder) == (recorded := _recorded(folder)):
            return  # another process was faster
        if recorded:
            _set_aside(folder)
        draft = os.path.join(folder, f"{_ANCHOR}.tmp")
        files.remove(draft)
        with open(draft, "x") as file:
            print(os.fstat(file.fileno()).st_ino, file=file)
        os.replace(draft, os.path.join(folder, _ANCHOR))


def _set_aside(folder: str) -> None:
    """Nothing is deleted: if the original is gone, its unsent writes exist only here."""
    aside = os.path.join(folder, f"original-{os.urandom(3).hex()}")
    os.mkdir(aside)
    for name in (*_OF_A_WORKTREE, *_OF_A_CLONE):
        # File by file, since a container cannot rename a folder of its image.
        for inner in (name, *(f"{name}/{each}" for each in files.list_folder(f"{folder}/{name}"))):
            if os.path.isfile(f"{folder}/{inner}"):
                os.rename(f"{folder}/{inner}", f"{aside}/{inner.replace('/', '-')}")
    with contextlib.suppress(FileNotFoundError):
        os.replace(os.path.join(folder, "session"), os.path.join(folder, _LEFT_BEHIND))
