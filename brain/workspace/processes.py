"""Naming a client's process, to tell later whether it was killed."""

import contextlib
import os
import platform
from collections.abc import Iterator

import psutil

_NEAREST = 5
_CLOCK_DRIFT = 30


def ancestors() -> tuple[str, ...]:
    with contextlib.suppress(psutil.Error):
        return tuple(_name(each.pid) for each in psutil.Process().parents()[:_NEAREST])
    return ()


def own() -> str:
    return _name(os.getpid())


def is_same(one: str, other: str) -> bool:
    return one.partition(" ")[0] == other.partition(" ")[0]


def has_ended(process: str) -> bool:
    """False for one that this process could not see, as in another container."""
    pid, host, namespace, booted, *_ = [*process.split(" "), "", "", ""]
    # A Mac takes another name on each network.
    is_same_boot = booted.isdecimal() and abs(int(booted) - psutil.boot_time()) < _CLOCK_DRIFT
    if namespace != _namespace() or not (host == _host() or is_same_boot):
        return False
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def running_in(folder: str) -> Iterator[str]:
    """The command lines of the processes whose working folder this is."""
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.cwd() == folder:
                yield " ".join(process.cmdline())


def _name(pid: int) -> str:
    return f"{pid} {_host()} {_namespace()} {psutil.boot_time():.0f}"


def _host() -> str:
    return platform.node().replace(" ", "-")


def _namespace() -> str:
    return os.readlink(link) if os.path.islink(link := "/proc/self/ns/pid") else ""
