"""What differs on macOS, as far as Linux can show it."""

import os
import shutil
import subprocess
import sys

import pytest

from brain.agents.locating import resolved
from brain.workspace import processes
from tests.programs import in_own_mounts
from tests.world import PROJECT, TOKEN

HOOK_TESTS = "tests/gate/test_commit.py tests/gate/test_trailer.py tests/gate/test_push.py"


@pytest.fixture
def under_busybox():
    """Its `-nt` counts whole seconds, as that of macOS's shell does."""
    if not (busybox := shutil.which("busybox")):
        pytest.skip("scripts/setup-debian installs busybox")
    return f"mount --bind {busybox} {os.path.realpath('/bin/sh')}\n"


def test_the_hooks_tests_pass_under_busybox_s_shell(world, under_busybox):
    run = f"cd {PROJECT} && {sys.executable} -m pytest -q -p no:cacheprovider {HOOK_TESTS}"
    done = in_own_mounts(world.at("."), f"{under_busybox}{run} --basetemp={world.root}/inner")
    assert " passed" in done.expecting(0).out


def test_python_starts_once_for_a_commit_under_that_shell(a, under_busybox):
    a.brain("claim", TOKEN)
    a.commit({TOKEN: "first\n"})
    recorded = a.read(".git/brain/hooks/python").split("\n")
    counting = f'#!/bin/sh\necho "$8" >>"$HOME/starts"\nexec {recorded[0]} "$@"\n'
    a.script("../python", counting)
    a.write({".git/brain/hooks/python": "\n".join([str(a.path / "../python"), *recorded[1:]])})
    a.stage({".brain/Memory/README.md": "Not an entry.\n"})
    in_own_mounts(a, f"{under_busybox}git commit -qm Work").expecting(0)
    starts = a.read("../home/starts").split()
    assert (starts.count("pre-commit"), starts.count("commit-msg")) == (1, 0), starts


def test_a_name_in_another_case_reaches_the_file_that_the_disk_keeps(tmp_path):
    script = (
        "truncate -s 8M image; mkfs.exfat image; mkdir disk; device=$(losetup -f --show image)\n"
        'mount.exfat-fuse "$device" disk; losetup --detach "$device"'
    )
    if subprocess.run(["sh", "-ec", script], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("this needs root, and exFAT from scripts/setup-debian")
    try:
        (tmp_path / "disk/Src").mkdir()
        (tmp_path / "disk/Src/App.py").touch()
        assert resolved(f"{tmp_path}/disk/SRC/app.PY") == f"{tmp_path}/disk/Src/App.py"
        assert resolved(f"{tmp_path}/disk/src/New.py") == f"{tmp_path}/disk/Src/New.py"
    finally:
        subprocess.run(["umount", tmp_path / "disk"], check=True)


def test_a_killed_client_is_noticed_after_the_host_is_renamed(monkeypatch):
    naming = "from brain.workspace import processes; print(processes.own())"
    gone = subprocess.run([sys.executable, "-c", naming], capture_output=True, text=True).stdout
    alive = processes.own()
    monkeypatch.setattr("platform.node", lambda: "on-another-network")
    assert list(map(processes.has_ended, (gone.strip(), alive))) == [True, False]
