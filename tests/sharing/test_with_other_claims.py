"""Shared claims beside exclusive ones, in queues, contests and handoffs."""

from tests.sharing.team import (
    APP,
    NUMBERED,
    ask,
    by_shell,
    change,
    check,
    commit,
    denied,
    lines,
    next_step,
    sync,
)


def test_exclusive_and_shared_keep_each_other_out(a, near):
    change(a, 10)
    assert "is shared by" in near.brain("claim", ".", code=1).text
    near.brain("claim", "lib.py")
    assert "is held by" in denied(a, 30, "lib.py")
    assert a.brain("claim", "lib.py", "--shared", "--json", code=1).codes == ["scope-taken"]
    assert change(near, 30, "lib.py").text == ""
    a.brain("claim", APP)
    assert [claim["access"] for claim in a.status()["claims"]] == ["write", "write"]


def test_a_queued_claim_waits_only_for_the_sharers_that_it_found(a, b, near):
    change(a, 10)
    sync(a)
    b.brain("claim", APP, "--queue", code=1)
    sync(near)
    assert "will yield" in change(near, 30).text
    a.brain("release")
    assert b.holder(APP) == b.session
    assert [signal["type"] for signal in near.inbox()] == ["BLOCKED_ON"]
    denied(near, 50)
    change(b, 30)
    b.brain("release")
    assert lines(near) == {("near", APP): [[30, 30]]}


def test_an_explicit_claim_beats_an_unsent_footprint(world, a, b):
    world.go_offline()
    change(a, 10)
    assert a.status()["claims"][0]["provisional"]
    world.go_online()
    b.brain("claim", APP)
    assert "offline-claim-lost" in a.brain("sync", "--json").codes
    assert (a.claims(), a.inbox()[0]["type"]) == ([(APP, "held"), (APP, "waiting")], "BLOCKED_ON")
    assert "line 10 by a" in a.read(APP)


def test_a_waiter_is_told_when_its_lines_are_free_and_no_sooner(a, near):
    for number in (10, 30):
        change(a, number)
    change(near, 50)
    denied(near, 10)
    near.brain("claim", APP, "--shared", "--queue", code=1)
    change(near, 55)
    change(a, 40)
    assert near.inbox() == []
    ask(a, APP, old_string="line 10 by a\n", new_string="line 10\n").expecting(0)
    a.write(a.replace(APP, "line 10 by a", "line 10"))
    assert "are free" in near.inbox()[0]["message"]
    change(near, 10)
    assert lines(near)["near", APP] == [[10, 10], [50, 50], [55, 55]]


def test_a_higher_mode_wins_a_contest_for_lines(a, b, near):
    change(a, 10)
    change(a, 30)
    denied(near, 10)
    near.brain("claim", APP, "--shared", "--contest", "--mode", "dev")
    change(near, 10)
    assert a.inbox()[0]["type"] == "BLOCKED_ON"
    sync(b)
    denied(b, 30)
    commit(a)
    commit(near)
    assert (check(a, 1), check(near, 0)) == (["lines-conflict"], [])


def test_a_tie_for_lines_goes_to_a_human(a, near):
    change(a, 10)
    denied(near, 10)
    (asked,) = near.brain("claim", APP, "--shared", "--contest", "--json", code=1).json["decisions"]
    denied(near, 10)
    a.brain("answer", asked["id"], "yes")
    change(near, 10)


def test_a_handoff_moves_the_lines(a, b):
    change(a, 10)
    commit(a)
    a.git("push", "-q")
    b.brain("start")
    a.brain("handoff", b.session)
    assert lines(b) == {("b", APP): [[10, 10]]}
    change(b, 10)
    next_step(a)
    assert list(lines(a)) == [("b", APP)]


def test_sharing_by_command_under_an_exclusive_policy(world):
    a = world.project({APP: NUMBERED})
    near = a.worktree("near")
    a.git("switch", "-qc", "a")
    a.write(by_shell(a, 10))
    (claim,) = a.brain("claim", APP, "--shared", "--json").json["claims"]
    assert (claim["access"], claim["lines"]) == ("shared", [[10, 10]])
    near.write(near.replace(APP, "line 10\n", ""))
    assert near.brain("claim", APP, "--shared", "--json", code=1).codes == ["lines-conflict"]
    near.git("checkout", APP)
    denied(near, 10)
    change(near, 30)
    a.git("checkout", APP)
    assert lines(a) == {("a", APP): [], ("near", APP): [[30, 30]]}


def test_a_section_is_claimed_beside_other_lines_of_its_file(a):
    a.commit({"plan.md": "# One\n\nline 1\n\n# Two\n\nline 2\n"})
    a.git("push", "-q", "origin", "HEAD:main")
    near = a.worktree("near")
    change(a, 1, "plan.md")
    near.brain("claim", "plan.md#One", code=1)
    near.brain("claim", "plan.md#Two")
    denied(a, 2, "plan.md")
    change(a, 1, "plan.md")
    assert a.claims() == [("plan.md", "held"), ("plan.md#Two", "held")]
