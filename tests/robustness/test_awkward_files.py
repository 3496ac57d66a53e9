"""A filtered, huge or unreadable file works like any other, and never stops work on the rest."""

import os
import shlex

import pytest

from tests.agents.running import Agent
from tests.programs import put_on_path
from tests.sharing.team import APP, NUMBERED, SHARED, change, commit, denied, lines

DATA = "data.csv"
CAP_KB = 300_000


@pytest.fixture
def a(world):
    with world.without_senders():
        a = world.project({APP: NUMBERED}, policy=SHARED)
        yield a


def land(a, files):
    a.commit(files)
    a.git("push", "-q")
    a.git("switch", "-qc", "a")
    return a.worktree("near")


def test_a_file_in_lfs_is_held_whole_and_stops_nothing_else(world, a):
    put_on_path(world, "git-lfs")
    a.git("lfs", "install", "--local", "--skip-repo")
    a.git("lfs", "track", "*.csv")
    near = land(a, {DATA: NUMBERED})
    assert change(a, 10, DATA).text == ""
    denied(near, 40, DATA)
    commit(a)
    assert Agent(a).shell(f"sed -i 's/line 20/twenty/' {DATA}") == ""
    change(near, 10)
    commit(near)
    assert set(lines(near)) == {("a", DATA), ("near", APP)}
    near.git("push", "-q")
    a.git("push", "-q")


@pytest.mark.parametrize("place", [".gitattributes", ".git/info/attributes"])
def test_lines_are_those_that_a_clean_filter_leaves(a, place):
    a.git("config", "filter.notes.clean", "sed /^output/d")
    a.write({place: "*.csv filter=notes\n"})
    near = land(a, {DATA: NUMBERED})
    a.write({DATA: "output 0\n" * 5 + NUMBERED})
    change(a, 10, DATA)
    change(near, 15, DATA)
    denied(near, 10, DATA)
    assert lines(a) == {("a", DATA): [[10, 10]], ("near", DATA): [[15, 15]]}


def test_a_filter_that_fails_stops_no_other_file(a):
    near = land(a, {DATA: NUMBERED, ".gitattributes": "*.csv filter=broken\n"})
    change(a, 10, DATA)
    a.git("config", "filter.broken.clean", "false")
    a.git("config", "filter.broken.required", "true")
    change(a, 10)
    denied(near, 10)
    assert ("a", APP) in lines(near)


@pytest.mark.parametrize("is_tracked", [False, True], ids=["untracked", "tracked"])
def test_a_file_of_two_gigabytes_is_never_read(world, a, is_tracked):
    near = land(a, {"run.log": "started\n"} if is_tracked else {"other": ""})
    Agent(a).start().write("going\n", "run.log")
    capped = world.root / "capped"
    for name in ("brain", "git"):
        real = shlex.quote(a.run("sh", "-c", f"command -v {name}").out.strip())
        world.at("capped").script(name, f'#!/bin/sh\nulimit -v {CAP_KB}\nexec {real} "$@"\n')
    world.env |= {"PATH": f"{capped}{os.pathsep}{world.env['PATH']}", "COLD": "1"}

    assert Agent(a).shell("truncate -s 2G run.log") == ""
    change(a, 10)
    edit = {"file_path": str(a.path / "run.log"), "old_string": "going", "new_string": "gone"}
    a.agent_hook("PreToolUse", tool_name="Edit", tool_input=edit).expecting(0)
    a.git("commit", "-qm", "Work", APP)
    change(near, 30)
    assert "the whole file" in Agent(near).write("mine\n", "run.log", code=2)
    assert set(lines(a)) == {("a", APP), ("a", "run.log"), ("near", APP)}


def test_a_pipe_in_a_file_s_place_is_not_opened(a):
    near = land(a, {DATA: NUMBERED})
    change(a, 10, DATA)
    Agent(a, "abc").shell(f"rm {DATA} && mkfifo {DATA}")
    change(a, 10)
    denied(near, 10)
