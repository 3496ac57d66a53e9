"""How long background work leaves the remote alone after it has failed to sign in.

Each try may put a prompt in front of the user, or count towards a host's lock-out. The pause
doubles with each failure, and ends as soon as a command of the user's gets through.
"""

import contextlib

from brain.core import files
from brain.core.times import DAY, MINUTE
from brain.git.repository import Repository

EVERYTHING, PUSHES = "pause", "pause-pushes"
"""Anyone may read a public repository, so a push that cannot sign in does not stop fetches."""
SIGN_IN, SILENCE = 15 * MINUTE, MINUTE / 4
"""The first pauses. A prompt that nobody answers looks like a remote that does not."""
_LONGEST = {SIGN_IN: DAY, SILENCE: 10 * MINUTE}


def note(repo: Repository, what: str, first_pause: float) -> None:
    pause = min(max(2 * _pause(repo, what), first_pause), _LONGEST[first_pause])
    with contextlib.suppress(OSError):
        files.write_atomically(repo.clone_file(what), b"%d" % pause)


def forget(repo: Repository, what: str) -> None:
    with contextlib.suppress(OSError):
        files.remove(repo.clone_file(EVERYTHING))
        files.remove(repo.clone_file(what))


def is_pausing(repo: Repository, what: str = EVERYTHING) -> bool:
    return any(files.age(repo.clone_file(each)) < _pause(repo, each) for each in {what, EVERYTHING})


def _pause(repo: Repository, what: str) -> int:
    seconds = files.read_line(repo.clone_file(what))
    return int(seconds) if seconds.isdecimal() else 0
