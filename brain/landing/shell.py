"""Running one of the project's own commands, which never outlives this process."""

import os
import select
import subprocess
import time
from collections.abc import Callable
from typing import NamedTuple

from brain.core.text import without_controls
from brain.git.process import detached_environment

# The watcher waits on a pipe that only we hold. So all are stopped, even if we are killed.
_WATCHED = """
exec 3<&0 </dev/null
(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec sh -c "$1" 3<&-
"""
_OUR_SECRETS = ("BRAIN_", "GITHUB_TOKEN", "GH_TOKEN")
_MOST_KEPT = 64 * 1024
_BETWEEN_LOOKS = 0.05


class Ended(NamedTuple):
    code: int | None
    """None if it ran out of time."""
    output: str
    """Only its end."""


def run_command(command: str, folder: str, timeout: float, meanwhile: Callable[[], None]) -> Ended:
    inherited = detached_environment().items()
    deadline, kept = time.monotonic() + timeout, b""
    with subprocess.Popen(
        ["sh", "-c", _WATCHED, "sh", command],
        cwd=folder,
        env={name: value for name, value in inherited if not name.startswith(_OUR_SECRETS)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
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
