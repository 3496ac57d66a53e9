"""Running one of the project's own commands, which never outlives this process."""

import os
import select
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from typing import IO, NamedTuple

from brain.core.text import without_controls
from brain.git.process import detached_environment

# The watcher waits on a pipe that only we hold. So all are stopped, even if we are killed.
_WATCHED = """
exec 3<&0 <"$1"
(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
shift
exec "$@" 3<&-
"""
_OUR_SECRETS = ("BRAIN_", "GITHUB_TOKEN", "GH_TOKEN")
_MOST_KEPT = 64 * 1024
_BETWEEN_LOOKS = 0.05


class Ended(NamedTuple):
    code: int | None
    """None if it ran out of time."""
    output: str
    """Only its end."""


def start_watched(
    words: Sequence[str],
    folder: str,
    env: Mapping[str, str],
    output: int | IO[bytes] | None,
    *,
    errors: int | IO[bytes] | None = subprocess.STDOUT,
    typed: str = os.devnull,
) -> "subprocess.Popen[bytes]":
    """Closing its `stdin` stops it, with all that it has started. It reads the file `typed`."""
    return subprocess.Popen(
        ["sh", "-c", _WATCHED, "sh", typed, *words],
        cwd=folder,
        env=env,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=errors,
        start_new_session=True,
    )


def run_command(command: str, folder: str, timeout: float, meanwhile: Callable[[], None]) -> Ended:
    inherited = detached_environment().items()
    env = {name: value for name, value in inherited if not name.startswith(_OUR_SECRETS)}
    deadline, kept = time.monotonic() + timeout, b""
    with start_watched(["sh", "-c", command], folder, env, subprocess.PIPE) as process:
        assert process.stdout
        pipe = process.stdout.fileno()
        while (code := process.poll()) is None and time.monotonic() < deadline:
            kept = (kept + _read(pipe, _BETWEEN_LOOKS))[-_MOST_KEPT:]
            meanwhile()
        kept += _read(pipe, 0)
    return Ended(code, without_controls(kept.decode(errors="replace")))


def _read(pipe: int, patience: float) -> bytes:
    if not select.select([pipe], [], [], patience)[0]:
        return b""
    if not (data := os.read(pipe, 1024 * 1024)):
        time.sleep(patience / 10)  # it has closed its output, and is about to end
    return data
