"""Starting work that nobody waits for, and the marks by which it is not started twice."""

import os
import sys

from brain.core import files
from brain.core.times import MINUTE
from brain.git.network import refusals
from brain.git.process import start_detached
from brain.git.repository import Repository

SENDER_LOCK = "sender.lock"
FETCH_EVERY = 15.0
_FETCHED, _DENIAL = "last-fetch", "agent/denial"


def start(repo: Repository, hook: str, patience: float = 0) -> None:
    """It goes on after `patience`, the seconds for which the caller waits."""
    code = "from brain.cli.hooks import main; main()"
    start_detached([sys.executable, "-E", "-P", "-c", code, hook], repo.root, patience)


def start_sender(repo: Repository, *, has_news: bool) -> None:
    """Unless one is running, or there is neither anything to send nor reason to fetch."""
    if refusals.is_pausing(repo):
        return
    if (has_news and not recent_denial(repo)) or (is_time_to_fetch(repo) and repo.remotes()):
        with files.try_lock(repo.clone_file(SENDER_LOCK), 0) as is_idle:
            pass
        if is_idle:
            start(repo, "send")


def is_time_to_fetch(repo: Repository) -> bool:
    return files.age(repo.clone_file(_FETCHED)) > FETCH_EVERY


def note_fetch(repo: Repository) -> None:
    files.write_atomically(repo.clone_file(_FETCHED), b"")


def fetch_soon(repo: Repository) -> None:
    files.remove(repo.clone_file(_FETCHED))


def note_denial(repo: Repository, reason: str) -> None:
    files.write_atomically(repo.clone_file(_DENIAL), os.fsencode(reason))


def recent_denial(repo: Repository) -> str:
    """Why the remote refused this clone's write, for as long as it is not tried again."""
    file, is_paused = repo.clone_file(_DENIAL), refusals.is_pausing(repo, refusals.PUSHES)
    return files.read_line(file) if files.age(file) < MINUTE or is_paused else ""
