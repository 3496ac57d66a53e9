"""An interrupted fetch mends itself, and a key that is refused is not tried again and again."""

import os
import subprocess
import time

import pytest

from tests.agents.running import Agent
from tests.sharing.team import APP, NUMBERED, SHARED, change, commit, denied, lines, sync
from tests.world import eventually, finish


@pytest.fixture
def a(world):
    a = world.project({APP: NUMBERED}, policy=SHARED)
    a.git("switch", "-qc", "a")
    return a


@pytest.mark.parametrize("arrived", [["HEAD"], ["HEAD", "HEAD^{tree}"]], ids=["commit", "tree"])
@pytest.mark.parametrize("is_pushed", [True, False], ids=["pushed", "unpushed"])
def test_a_commit_that_came_without_its_files(world, a, arrived, is_pushed):
    with world.without_senders():
        b = world.clone("b")
        change(a, 10)
        commit(a)
        a.git("push", "-q") if is_pushed else sync(a)
        packing = f"git pack-objects -q {b.path}/.git/objects/pack/pack"
        process = a.start("sh", "-c", packing, stdin=subprocess.PIPE)
        finish(process, "".join(f"{a.rev(name)}\n" for name in arrived)).expecting(0)
        assert b.git("cat-file", "-e", f"{a.rev()}:{APP}", code=None).code

        assert lines(sync(b) and b) == {("a", APP): [[10, 10]]}
        denied(b, 10)
        change(b, 30)
        if is_pushed:
            b.git("cat-file", "-e", f"{a.rev()}:{APP}")


def test_background_work_leaves_alone_a_remote_that_refuses_the_key(world, a):
    tries, ssh = world.root / "tries", world.root / "ssh"
    refusal = "echo 'git@host: Permission denied (publickey).' >&2; exit 255"
    a.script(ssh, f"#!/bin/sh\necho >>{tries}\n{refusal}\n")
    a.git("config", "core.sshCommand", ssh)
    a.git("config", "ssh.variant", "simple")
    a.git("remote", "set-url", "origin", "git@host.invalid:project.git")
    change(a, 10)
    eventually((a.path / ".git/brain/agent/denial").exists)
    so_far = tries.read_text()

    for number in (20, 30, 40):
        for mark in (a.path / ".git/brain").rglob("*"):
            if mark.name in ("pause", "denial", "last-fetch"):
                os.utime(mark, (mark.stat().st_mtime - 120,) * 2)
        Agent(a).start()
        change(a, number)
        commit(a)
    time.sleep(1)
    assert tries.read_text() == so_far

    a.git("remote", "set-url", "origin", world.remote.path)
    sync(a)
    change(a, 50)
    eventually(lambda: "40, 50" in world.remote.git("show", "brain-ledger:BRAIN-INDEX.md").out, 60)
