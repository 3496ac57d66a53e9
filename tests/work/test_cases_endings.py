"""Work ends when it is over and no sooner, and its row says what to do until then."""

import pytest

from tests.sharing.team import APP
from tests.work.steps import (
    LIB,
    add_commit,
    changed,
    land,
    pass_on,
    paste,
    work,
)


@pytest.mark.parametrize("synced", [False, True])
def test_the_same_line_again_after_a_squash_has_not_landed(a, near, forge, synced):
    a.change(10)
    a.publish()
    a.checkout.brain("sync")
    forge.git("fetch", "-q")
    forge.git("merge", "-q", "--squash", "origin/alpha")
    forge.git("commit", "-q", "--no-edit")
    forge.git("push", "-q", "origin", "main", ":alpha")
    if synced:
        a.checkout.brain("sync")
    a.change(10)
    a.commit()
    a.checkout.brain("sync")
    near.shell("git fetch -q && git merge -q origin/main")
    near.is_stopped(10)


def test_a_stack_s_top_has_not_landed_with_its_bottom(a, near, forge, home):
    a.change(10)
    a.change(30, LIB)
    a.publish()
    near.shell("git merge -q alpha")
    near.change(10)
    near.commit()
    land(forge, "alpha", "--squash")
    home.brain("sync")
    assert (near.checkout.session, APP) in {
        (claim["session"], claim["scope"]) for claim in home.status()["claims"]
    }


def test_a_pushed_branch_that_was_renamed_is_not_abandoned(a):
    a.change(10)
    a.publish()
    a.checkout.brain("sync")
    a.shell("git branch -m gamma")
    a.change(30)
    a.publish()
    a.checkout.brain("sync")
    assert list(work(a.checkout)) == ["gamma"]
    a.git("push", "-q", "origin", ":alpha")
    a.checkout.brain("sync")
    assert a.check() == []


def test_an_unpruned_branch_that_has_landed_is_not_recorded_again(world, home, forge):
    add_commit(forge, "cloud", 10, start="main")
    home.git("fetch", "-q")
    home.brain("sync")
    forge.git("checkout", "-q", "main")
    forge.commit(changed(forge, 10, by="someone, polished"))
    forge.git("push", "-q", "origin", "main", ":cloud")
    home.git("pull", "-q")
    home.brain("sync")
    before = world.ledger_commits()
    for _ in range(3):
        home.brain("sync")
    assert world.ledger_commits() == before


def test_looking_at_a_pushed_branch_holds_none_of_it(a, near, forge):
    add_commit(forge, "cloud", 10, start="main")
    a.shell("git fetch -q")
    a.checkout.brain("sync")
    a.shell("git switch -q cloud")
    a.shell("git switch -q alpha")
    a.checkout.brain("sync")
    assert "cloud" in near.change(10)


def test_a_detached_commit_that_was_dropped_holds_nothing(a, near):
    a.shell("git switch -q --detach")
    a.change(10)
    a.commit()
    a.checkout.brain("sync")
    near.is_stopped(10, by="HEAD")
    a.shell("git switch -q alpha")
    a.end()
    a.checkout.brain("sync")
    near.change(10)


def test_merging_a_reviewer_s_commit_keeps_the_branch_s_lines(a, near, forge):
    a.change(10)
    a.publish()
    add_commit(forge, "alpha", 20, path=LIB)
    a.change(40, LIB)
    a.commit()
    a.shell("git pull -q --no-rebase --no-edit")
    near.is_stopped(10)


@pytest.mark.parametrize("renames_first", [False, True])
def test_a_renamed_file_keeps_others_lines(a, near, renames_first):
    steps = [
        lambda: (a.change(10), a.commit()),
        lambda: near.shell(f"git mv {APP} moved.py && git commit -qm Move"),
    ]
    for step in reversed(steps) if renames_first else steps:
        step()
    near.change(30, "moved.py")
    near.is_stopped(10, "moved.py")


def test_a_wait_ends_once_the_branch_builds_on_the_holder(a, near):
    a.change(10)
    a.commit()
    near.is_stopped(10)
    near.checkout.brain("claim", APP, "--shared", "--queue", code=None)
    assert work(near.checkout)["beta"]["state"] == "waiting"
    near.shell("git merge -q alpha")
    assert work(near.checkout)["beta"]["state"] == "working"
    near.change(10)


def test_the_next_step_sends_a_commit_that_a_reviewer_has_overtaken(world, home, a, forge):
    a.change(10)
    a.publish()
    add_commit(forge, "alpha", 20, path=LIB)
    a.change(40)
    a.commit()
    a.end()
    home.git("fetch", "-q")
    paste(home, work(home)["alpha"]["next"])
    assert "line 40 by A" in world.remote.git("show", f"alpha:{APP}").out


def test_work_in_another_s_lines_waits_until_it_is_given_up(home, a, near):
    a.change(10)
    pass_on(a, near)
    near.shell(f"sed -i 's/^line 10$/mine/' {APP}")
    near.end()
    assert work(home)["beta"]["state"] == "waiting"
    near.checkout.brain("end")
    assert "mine" in near.checkout.read(APP)
    assert "beta" not in work(home)
