"""The shell scripts that hooks run, and their copy in a clone's git directory."""

import os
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
    files.write_atomically(repo.clone_file("hooks/python"), os.fsencode(sys.executable) + b"\n")


def are_current(repo: Repository) -> bool:
    return all(files.read_bytes(repo.clone_file(f"hooks/{n}")) == _script(n) for n in SCRIPTS)


def _script(name: str) -> bytes:
    with open(shipped(name), "rb") as file:
        return file.read()
