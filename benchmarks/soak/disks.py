"""Disks that can fill up: a tmpfs each, in a mount namespace that ends with this process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

_INSIDE = "SOAK_HAS_OWN_MOUNTS"
_UNSHARE = ("unshare", "--map-root-user", "--mount")
_ROOMY = "2g"


def enter_namespace() -> bool:
    """Starts this program again inside one. False if the system allows none."""
    trial = (*_UNSHARE, "mount", "-t", "tmpfs", "soak", "/tmp")
    is_wanted = _INSIDE not in os.environ and shutil.which("unshare")
    if is_wanted and subprocess.run(trial, capture_output=True).returncode == 0:
        again = [*_UNSHARE, sys.executable, *sys.orig_argv[1:]]
        os.execvpe("unshare", again, os.environ | {_INSIDE: "1"})
    return _INSIDE in os.environ


class Disk:
    def __init__(self, path: Path) -> None:
        self._path = path
        path.mkdir()
        subprocess.run(("mount", "-t", "tmpfs", "-o", f"size={_ROOMY}", "soak", path), check=True)

    def fill(self, bytes_left: int) -> None:
        # A tmpfs cannot shrink below its content, which may grow between the two steps.
        while not self._resize(str(shutil.disk_usage(self._path).used + bytes_left)):
            pass

    def free(self) -> None:
        if not self._resize(_ROOMY):
            raise SystemExit(f"cannot grow {self._path} again")

    def unmount(self) -> None:
        subprocess.run(("umount", "--lazy", self._path), check=True)

    def _resize(self, size: str) -> bool:
        options = ("--options-mode=ignore", "-o", f"remount,size={size}")
        return not subprocess.run(("mount", *options, self._path), capture_output=True).returncode
