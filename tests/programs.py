"""Other people's programs, which `scripts/setup-tools` and `scripts/test` install."""

import os
import re
import subprocess

import pytest

from tests.world import BIN

TOOLS = BIN.parent / "tools" / "bin"
PRETTIER = BIN.parent / "node_modules" / ".bin" / "prettier"
HUSKY = BIN.parent / "node_modules" / "husky" / "bin.js"


def put_on_path(world, *names):
    """Only those named: the folder also has a git that is newer than the machine's."""
    folder = world.root / "programs"
    folder.mkdir(exist_ok=True)
    for name in names:
        if not (TOOLS / name).exists():
            pytest.skip(f"scripts/setup-tools installs {name}")
        (folder / name).symlink_to(TOOLS / name)
    world.env["PATH"] = f"{folder}{os.pathsep}{world.env['PATH']}"


def require_git_without_configured_hooks():
    version = subprocess.run(["git", "version"], capture_output=True, text=True).stdout
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= (2, 54):
        pytest.skip("this needs the machine's git to be older than 2.54")


def install_husky(checkout):
    if not HUSKY.exists():
        pytest.skip("scripts/test installs husky where there is npm")
    checkout.run("node", HUSKY)


def prettier(checkout, *arguments):
    if not PRETTIER.exists():
        pytest.skip("scripts/test installs Prettier where there is npm")
    return checkout.run("node", PRETTIER, *arguments)


def in_own_mounts(checkout, script):
    """Run a shell script in a mount namespace, where it may mount what it likes."""
    command = ("unshare", "--map-root-user", "--mount", "sh", "-ec")
    try:
        subprocess.run([*command, "mount --bind /tmp /tmp"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this needs Linux's user namespaces")
    return checkout.run(*command, script, code=None)
