"""The shell scripts that hooks run, and their copy in a clone's git directory."""

import os
import site
import sys

from brain import version
from brain.core import files
from brain.git.repository import Repository

SCRIPTS = ("launch", "shortcut", "trailer", "lefthook")
PROBE_VARIABLE = "BRAIN_HOOK_PROBE"

_MOST_INTERPRETERS = 8
_PACKAGE = os.path.dirname(os.path.abspath(version.__file__))


def shipped(name: str) -> str:
    in_wheel = os.path.join(_PACKAGE, "launchers", name)
    return in_wheel if os.path.exists(in_wheel) else os.path.join(_PACKAGE, "..", "hooks", name)


def are_installed(repo: Repository) -> bool:
    return os.path.isfile(repo.clone_file("hooks/launch"))


def copy_into(repo: Repository) -> None:
    _record_interpreter(repo)
    for name in reversed(SCRIPTS):  # the one that reads the others comes last
        files.write_if_changed(repo.clone_file(f"hooks/{name}"), _script(name))


def are_current(repo: Repository) -> bool:
    return all(files.read_bytes(repo.clone_file(f"hooks/{n}")) == _script(n) for n in SCRIPTS)


def record_wiring(repo: Repository, *, is_configured: bool, hook_folder: str) -> None:
    """What the launcher compares, without a process, to tell that nothing has been displaced."""
    lines = (
        repo.git_dir,
        repo.git("--exec-path").text,
        "configured" if is_configured else "files",
        hook_folder,
        shipped("launch"),
    )
    files.write_atomically(repo.worktree_file("wiring"), os.fsencode("\n".join([*lines, ""])))


def _record_interpreter(repo: Repository) -> None:
    """This one comes first. The others stay, since they may be a host's or a container's."""
    lines = (files.read_bytes(record := repo.clone_file("hooks/python")) or b"").splitlines()
    own = (os.fsencode(sys.executable), os.fsencode(os.pathsep.join(_package_folders())))
    pairs = list(dict.fromkeys([own, *zip(lines[::2], lines[1::2], strict=False)]))
    files.write_if_changed(record, b"".join(b"%b\n%b\n" % p for p in pairs[:_MOST_INTERPRETERS]))


def _package_folders() -> list[str]:
    """Not all of `sys.path`, which may name the work tree. An editable install adds its own."""
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    own = os.path.dirname(_PACKAGE)
    known = {*user, *site.getsitepackages()}
    found = [folder for folder in sys.path if folder in known or folder.endswith("-packages")]
    return list(dict.fromkeys([*found, own]))


def _script(name: str) -> bytes:
    with open(shipped(name), "rb") as file:
        return file.read()
