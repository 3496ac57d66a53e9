"""Starting a process and collecting what it prints.

Importing `subprocess` is a tenth of what a commit costs, so plain calls use `posix_spawn` where
there is one. Calls with input or a time-out, which a commit does not make, use `subprocess`.
"""

import contextlib
import os
import select
from collections.abc import Mapping, Sequence
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen

_CAN_SPAWN = hasattr(os, "posix_spawnp")
_SIGPIPE = 13  # Python ignores it, and a child would inherit that

Output = tuple[int, bytes, bytes]


class TimedOut(Exception):
    pass


class Child:
    """A process with a pipe on each of its three streams."""

    stdin: IO[bytes]
    stdout: IO[bytes]
    stderr: IO[bytes]

    def __init__(self, command: Sequence[str], env: Mapping[str, str]) -> None:
        self._popen = None if _CAN_SPAWN else _popen(command, env)
        if self._popen:
            pipes = (self._popen.stdin, self._popen.stdout, self._popen.stderr)
            self.stdin, self.stdout, self.stderr = filter(None, pipes)
            return
        (child_in, ours_in), (ours_out, child_out), (ours_err, child_err) = (
            os.pipe() for _ in range(3)
        )
        self.stdin, self.stdout, self.stderr = map(
            os.fdopen, (ours_in, ours_out, ours_err), ("wb", "rb", "rb")
        )
        theirs = (child_in, child_out, child_err)
        plumbing = [(os.POSIX_SPAWN_DUP2, end, stream) for stream, end in enumerate(theirs)]
        try:
            self._pid = os.posix_spawnp(
                command[0], list(command), env, file_actions=plumbing, setsigdef=[_SIGPIPE]
            )
        finally:
            for end in theirs:
                os.close(end)

    def output(self) -> Output:
        """Wait for it to end."""
        if self._popen:
            out, err = self._popen.communicate()
            return self._popen.returncode, out, err
        self.stdin.close()
        received: dict[int, list[bytes]] = {self.stdout.fileno(): [], self.stderr.fileno(): []}
        unfinished = set(received)
        while unfinished:
            for pipe in select.select(unfinished, [], [])[0]:
                received[pipe].append(os.read(pipe, 1 << 16))
                if not received[pipe][-1]:
                    unfinished.remove(pipe)
        out, err = (b"".join(chunks) for chunks in received.values())
        return self.close(), out, err

    def close(self) -> int:
        for stream in (self.stdin, self.stdout, self.stderr):
            with contextlib.suppress(BrokenPipeError):
                stream.close()
        if self._popen:
            return self._popen.wait()
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])


def run(
    command: Sequence[str], env: Mapping[str, str], stdin: bytes, timeout: float | None
) -> Output:
    if stdin or timeout is not None:
        return _run_attended(command, env, stdin, timeout)
    return Child(command, env).output()


def _run_attended(
    command: Sequence[str], env: Mapping[str, str], stdin: bytes, timeout: float | None
) -> Output:
    import subprocess

    # With a time-out it gets a session of its own: no terminal for ssh to prompt on, and one
    # group to kill.
    with _popen(command, env, own_session=timeout is not None) as process:
        try:
            out, err = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            _stop(process)
            raise TimedOut from None
        except KeyboardInterrupt:
            _stop(process)
            raise
    return process.returncode, out, err


def _popen(
    command: Sequence[str], env: Mapping[str, str], *, own_session: bool = False
) -> "Popen[bytes]":
    from subprocess import PIPE, Popen

    return Popen(
        command, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=own_session
    )


def _stop(process: "Popen[bytes]") -> None:
    import signal
    import subprocess

    # SIGTERM first, so that git removes its lock files.
    with contextlib.suppress(OSError, AttributeError):
        os.killpg(process.pid, signal.SIGTERM)
    process.terminate()
    try:
        process.wait(2)
    except subprocess.TimeoutExpired:
        process.kill()
