"""Naming a client's process, to tell later whether it was killed."""

import contextlib
import os
import platform

import psutil

_NEAREST = 5


def ancestors() -> tuple[str, ...]:
    with contextlib.suppress(psutil.Error):
        return tuple(f"{each.pid} {_machine()}" for each in psutil.Process().parents()[:_NEAREST])
    return ()


def own() -> str:
    return f"{os.getpid()} {_machine()}"


def has_ended(process: str) -> bool:
    """False for one that this process could not see, as in another container."""
    pid, _, machine = process.partition(" ")
    if machine != _machine():
        return False
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def _machine() -> str:
    namespace = "/proc/self/ns/pid"
    return f"{platform.node()} {os.readlink(namespace) if os.path.islink(namespace) else ''}"
