"""The shell scripts that hooks run, and their copy in a clone's git directory."""

import os
import site
import sys

from brain.core import files
from brain.git.repository import Repository

SCRIPTS = ("launch", "trailer")
PROBE_VARIABLE = "BRAIN_HOOK_PROBE"


def shipped(name: str) -> str:
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    in_wheel = os.path.join(package, "launchers", name)
    return in_wheel if os.path.exists(in_wheel) else os.path.join(package, "..", "hooks", name)


def copy_into(repo: Repository) -> None:
    for name in SCRIPTS:
        files.write_atomically(repo.clone_file(f"hooks/{name}"), _script(name))
    record = f"{sys.executable}\n{os.pathsep.join(_package_folders())}\n"
    files.write_atomically(repo.clone_file("hooks/python"), os.fsencode(record))


def are_current(repo: Repository) -> bool:
    return all(files.read_bytes(repo.clone_file(f"hooks/{n}")) == _script(n) for n in SCRIPTS)


def _package_folders() -> list[str]:
    """Not all of `sys.path`, which may name the work tree. An editable install adds its own."""
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    own = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    known = {*user, *site.getsitepackages()}
    found = [folder for folder in sys.path if folder in known or folder.endswith("-packages")]
    return list(dict.fromkeys([*found, own]))


def _script(name: str) -> bytes:
    with open(shipped(name), "rb") as file:
        return file.read()
