"""Edits reach the remote by themselves, in batches, and no process is left behind."""

import os
import signal
from pathlib import Path

import pytest

from brain.core.files import try_lock
from tests.sharing.team import APP, NUMBERED, change, denied, lines, next_step
from tests.world import eventually


def project(world, rate):
    a = world.project(
        {APP: NUMBERED}, policy=f"claims: {{auto: shared}}\nledger: {{rate: {rate}}}\n"
    )
    a.git("switch", "-qc", "a")
    a.brain("start", "--intent", "a")
    return a


def on_the_board(world, text):
    return text in world.remote.git("show", "brain-ledger:BRAIN-INDEX.md").out


def is_idle(clone):
    with try_lock(str(clone.path / ".git/brain/sender.lock"), 0) as acquired:
        return acquired


def sender_of(clone):
    inode = (clone.path / ".git/brain/sender.lock").stat().st_ino
    locks = (line.split() for line in Path("/proc/locks").read_text().splitlines())
    return next((int(lock[4]) for lock in locks if lock[5].endswith(f":{inode}")), None)


def test_an_edit_travels_to_another_machine_with_no_command(world):
    a = project(world, 60)
    b = world.clone("b")
    change(a, 10)
    eventually(lambda: on_the_board(world, "line 10") and is_idle(a))
    os.utime(b.path / ".git/brain/last-fetch", (0, 0))
    change(b, 30)
    eventually(lambda: on_the_board(world, "line 30") and is_idle(b))
    denied(b, 10)


def test_clones_share_the_rate_and_a_command_takes_along_what_waits(world):
    a = project(world, 60)
    change(a, 10)
    eventually(lambda: on_the_board(world, "line 10"))
    slow = world.clone("slow")
    slow.git("switch", "-qc", "slow")
    slow.commit(slow.replace(".brain/brain-compose.yml", "rate: 60", "rate: 1"), "--no-verify")
    pushes = world.ledger_commits()
    for number in (20, 30, 40):
        change(slow, number)
    slow.git("commit", "-qam", "Its output is not held open by the sender")
    assert (world.ledger_commits(), is_idle(slow)) == (pushes, False)
    slow.brain("sync")
    assert world.ledger_commits() == pushes + 1
    assert on_the_board(world, "lines 20, 30, 40")
    eventually(lambda: is_idle(slow))


@pytest.mark.skipif(not os.path.exists("/proc/locks"), reason="it reads /proc")
def test_a_killed_sender_loses_nothing(world):
    a = project(world, 60)
    world.remote.script("hooks/pre-receive", "#!/bin/sh\ntouch ../pushing; sleep 2\n")
    change(a, 10)
    eventually((world.root / "pushing").exists)
    os.killpg(sender_of(a), signal.SIGKILL)
    (world.remote.path / "hooks/pre-receive").unlink()
    eventually(lambda: is_idle(a))
    next_step(a)
    eventually(lambda: not any(a.path.glob(".git/brain/outbox/*.json")) and is_idle(a))
    assert lines(world.clone("b")) == {("a", APP): [[10, 10]]}


def test_a_sender_gives_up_while_offline_and_the_next_event_starts_another(world):
    a = project(world, 600)
    world.go_offline()
    change(a, 10)
    eventually(lambda: not is_idle(a))
    eventually(lambda: is_idle(a))
    world.go_online()
    next_step(a)
    eventually(lambda: on_the_board(world, "line 10"))


def test_an_agent_that_may_not_write_the_ledger_is_told_once(world):
    a = project(world, 600)
    world.remote.script("hooks/pre-receive", "#!/bin/sh\nexit 1\n")
    change(a, 10)
    eventually((a.path / ".git/brain/agent/denial").exists)
    assert "not claimed on other machines" in next_step(a)
    assert change(a, 20).text == ""
