"""`brain status` leads with one row for each work, and the one command that moves it on."""

import time

from tests.sharing.team import APP
from tests.work.steps import LIB, killed_after_an_edit, land, names, pass_on, paste, work


def test_one_row_for_each_branch_however_many_files_it_has(home, a, b):
    a.change(10)
    a.change(10, LIB)
    b.change(30)
    pass_on(b, a)
    rows = work(home)
    for branch, agent in (("alpha", a), ("beta", b)):
        expected = {"target": "main", "state": "working", "waits_for": []}
        assert rows.pop(branch).items() >= (expected | {"session": agent.checkout.session}).items()
    assert rows == {}
    before_any_file = home.brain("status").out.partition(APP)[0]
    assert all(names(before_any_file, word) for word in ("alpha", "beta", "working"))


def test_finished_work_is_ready_until_it_lands(home, a, forge):
    a.change(10)
    a.commit()
    assert work(home)["alpha"]["state"] == "working"
    a.end()
    row = work(home)["alpha"]
    assert row["state"] == "ready"
    assert row["next"] in home.brain("status").out
    paste(home, row["next"])
    a.git("push", "-q")
    land(forge, "alpha")
    assert work(home) == {}


def test_a_wait_names_the_work_ahead_and_ends_when_that_lands(home, a, b, forge):
    a.change(10)
    a.publish()
    pass_on(a, b)
    b.is_stopped(10)
    b.checkout.brain("claim", APP, "--shared", "--queue", code=1)
    row = work(home)["beta"]
    assert (row["state"], row["waits_for"]) == ("waiting", ["alpha"])
    land(forge, "alpha")
    row = work(b.checkout)["beta"]
    assert (row["state"], row["waits_for"]) == ("working", [])


def test_an_agent_that_quits_with_uncommitted_changes_is_stalled(home, a, far):
    a.change(10)
    a.end()
    row = work(home)["alpha"]
    assert (row["state"], work(far.checkout)["alpha"]["state"]) == ("stalled", "stalled")
    paste(home, row["next"])


def test_a_killed_client_s_work_is_stalled_with_its_worktree_and_a_step(home, near):
    checkout = home.worktree("alpha")
    killed_after_an_edit(checkout, 10)
    assert "brain signal" not in near.is_stopped(10)
    row = work(home)["alpha"]
    assert row["state"] == "stalled"
    assert str(checkout.path) in home.brain("status").out
    paste(home, row["next"])


def test_stalled_work_is_not_forgotten_when_its_claim_expires(home):
    checkout = home.worktree("alpha")
    killed_after_an_edit(checkout, 10)
    checkout.brain("renew", "--ttl", "1s")
    time.sleep(1.1)
    home.brain("sync")
    row = work(home)["alpha"]
    assert row["state"] == "stalled"
    paste(home, row["next"])
