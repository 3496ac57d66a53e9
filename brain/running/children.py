"""The processes that a runner has started. None outlives it."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence

from brain.core.records import Json
from brain.git.process import detached_environment
from brain.landing.shell import start_watched
from brain.workspace.identity import SESSION_VARIABLE


class Child:
    def __init__(self, module: str, arguments: Sequence[str], folder: str, log: str) -> None:
        os.makedirs(os.path.dirname(log), exist_ok=True)
        self._said, self._shown = tempfile.TemporaryFile(), 0  # noqa: SIM115
        env = {n: value for n, value in detached_environment().items() if n != SESSION_VARIABLE}
        words = [sys.executable, "-P", "-m", module, *arguments]
        with open(log, "ab") as errors:
            self._process: subprocess.Popen[bytes] = start_watched(
                words, folder, env, self._said, errors=errors
            )
        self.started_at = time.monotonic()

    @property
    def code(self) -> int | None:
        return self._process.poll()

    def new_lines(self) -> list[str]:
        data = os.pread(self._said.fileno(), 1 << 20, self._shown).rpartition(b"\n")[0]
        self._shown += len(data) + bool(data)
        return data.decode(errors="replace").splitlines()

    def report(self) -> Json:
        with contextlib.suppress(ValueError):
            return dict(json.loads("\n".join(self.new_lines())))
        return {}

    def stop(self) -> None:
        with self._process, self._said:
            pass
