"""A temporary folder of real repositories, cut off from the user's git configuration."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from brain.core.files import try_lock


class Cost(NamedTuple):
    milliseconds: float
    megabytes: float
    """Peak resident size of the largest process."""


class Sandbox:
    def __init__(self, root: Path) -> None:
        self.root = root
        (root / "gitconfig").write_text(
            "[user]\nname = Benchmark\nemail = benchmark@example.com\n"
            "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        )
        foreign = ("GIT_", "BRAIN_", "PYTHONDONTWRITEBYTECODE")
        self.env = {
            key: value for key, value in os.environ.items() if not key.startswith(foreign)
        } | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_GLOBAL": str(root / "gitconfig"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "XDG_CACHE_HOME": str(root / "cache"),
        }

    def run(self, folder: str, *command: str, expect: int = 0, **env: str) -> str:
        done = subprocess.run(
            command, cwd=self.root / folder, env=self.env | env, capture_output=True, text=True
        )
        if done.returncode != expect:
            raise SystemExit(f"{command[:4]} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def measure(self, folder: str, *command: str, stdin: Path | str = os.devnull) -> Cost:
        with until_all_have_ended() as inherited:
            return self._time(folder, command, stdin, inherited)

    def _time(
        self, folder: str, command: tuple[str, ...], stdin: Path | str, inherited: int
    ) -> Cost:
        started = time.perf_counter()
        with (
            open(stdin, "rb") as typed,
            subprocess.Popen(
                command,
                cwd=self.root / folder,
                env=self.env,
                stdin=typed,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[inherited],
            ) as process,
        ):
            _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - started
        if status:
            raise SystemExit(f"{command} failed in {folder}")
        return Cost(elapsed * 1000, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))

    def without_sender(self, clone: str) -> AbstractContextManager[bool]:
        """The clone finds a sender running already, so its outbox waits for a command."""
        return try_lock(str(self.root / clone / ".git/brain/sender.lock"), 30)

    def describe_machine(self) -> str:
        git = self.run(".", "git", "version").strip()
        system = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
        return f"{system}, Python {platform.python_version()}, {git}"


@contextmanager
def until_all_have_ended() -> Iterator[int]:
    """Waits for all that inherit this descriptor, such as a sync that a git hook left running."""
    ours, theirs = os.pipe()
    with os.fdopen(ours) as pipe:
        with os.fdopen(theirs, "w"):
            yield theirs
        pipe.read()


@contextmanager
def sandbox() -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="brain-bench-", ignore_cleanup_errors=True) as folder:
        yield Sandbox(Path(folder))
