"""A pushed branch with no session, such as a cloud agent's, warns others and never stops them."""

import time

import pytest

from tests.work.steps import add_commit, names, work
from tests.world import eventually

LIFETIME = 72 * 3600


def push_line(forge, number, age=0):
    date = f"{int(time.time() - age)} +0000"
    dated = forge.with_env(GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date)
    add_commit(dated, "cloud", number, start="main")


def fetch(agent):
    agent.git("fetch", "-q")
    agent.checkout.brain("sync")


def check_of_cloud(world, code):
    runner = world.clone(f"runner-{time.time_ns()}", "-b", "cloud", install=False)
    return runner.brain("check", "--base", "origin/main", "--json", code=code).codes


@pytest.fixture(params=["clone", "supervisor"])
def record(request, a):
    """Has the branch recorded, by either of those who do that."""
    if request.param == "clone":
        return lambda: fetch(a)
    supervise = request.getfixturevalue("supervise")
    return lambda: (supervise(), a.checkout.brain("sync"))


def test_it_is_recorded_for_every_clone(world, forge, record):
    push_line(forge, 10)
    record()
    reader = world.clone("reader", "--single-branch")
    row = work(reader)["cloud"]
    assert (row["session"], row["target"]) == (None, "main")
    assert reader.git("cat-file", "-e", forge.rev(), code=None).code, "it was downloaded"


def test_it_warns_and_is_not_refused_for_lines_taken_after_it_was_seen(world, a, forge, record):
    push_line(forge, 10)
    record()
    assert a.change(30) == ""
    assert names(a.change(10), "cloud")
    a.publish()
    a.check(0)
    assert "lines-conflict" not in check_of_cloud(world, 0)


def test_a_fetch_alone_is_enough_for_the_warning(world, a, forge):
    push_line(forge, 10)
    a.shell("git fetch -q")
    assert names(a.change(10), "cloud")
    a.publish()
    check_of_cloud(world, 0)


def test_it_is_refused_for_lines_taken_before_it_was_seen(world, a, forge, record):
    a.change(10)
    a.publish()
    push_line(forge, 10)
    record()
    assert check_of_cloud(world, 1) == ["lines-conflict"]
    a.check(0)


def test_its_later_commit_is_refused_for_lines_taken_meanwhile(world, a, forge, record):
    push_line(forge, 10)
    record()
    a.change(30)
    a.publish()
    add_commit(forge, "cloud", 30)
    record()
    assert check_of_cloud(world, 1) == ["lines-conflict"]


def test_an_old_branch_is_no_work_until_it_has_a_new_commit(a, forge, record):
    push_line(forge, 10, age=LIFETIME + 60)
    record()
    assert "cloud" not in work(a.checkout)
    assert a.change(10) == ""
    add_commit(forge, "cloud", 30)
    record()
    assert "cloud" in work(a.checkout)


def test_it_lapses_72_hours_after_its_last_commit(a, forge):
    left = 10
    lapses_at = time.time() + left
    push_line(forge, 10, age=LIFETIME - left)
    fetch(a)
    assert "cloud" in work(a.checkout) or time.time() > lapses_at - 1
    eventually(lambda: time.time() > lapses_at + 1)
    assert "cloud" not in work(a.checkout)
    assert a.change(10) == ""


def test_it_goes_when_it_lands(a, forge, record):
    push_line(forge, 10)
    record()
    assert "cloud" in work(a.checkout)
    forge.git("push", "-q", "origin", "HEAD:main")
    record()
    assert "cloud" not in work(a.checkout)
