"""The same rule at the commit, the push and the check; and lines that go as their work lands."""

import pytest

from tests.sharing.team import (
    APP,
    NUMBERED,
    by_shell,
    change,
    check,
    commit,
    denied,
    lines,
    next_step,
    sync,
)


def test_a_change_made_in_the_shell_is_stopped_at_every_step(a, b):
    change(a, 10)
    sync(a, b)
    change(b, 30)
    b.stage(by_shell(b, 10))
    next_step(b)
    assert "is changing line" in b.refused("commit", "-qm", "Work")
    b.git("commit", "-qm", "Work", "--no-verify")
    assert "is changing line" in b.refused("push", "-q")
    assert check(b, 1) == ["lines-conflict"]


def test_changes_that_are_apart_both_land(a, b):
    for agent, number in ((a, 10), (b, 12)):
        change(agent, number)
        commit(agent)
        assert agent.git("push", "-q").text == ""
    for agent in (b, a):
        assert check(agent, 0) == []
        agent.git("pull", "-q", "--no-edit", "origin", "main")
        agent.git("push", "-q", "origin", "HEAD:main")
    assert a.claims() == []


def test_the_later_of_two_machines_is_told_keeps_its_work_and_lands_second(a, b):
    change(a, 10)
    change(b, 10)
    sync(a)
    assert "lands only after" in sync(b).text
    assert [signal["type"] for signal in b.inbox()] == ["BLOCKED_ON"]
    assert "lands only after" in next_step(b)
    assert next_step(b) == ""
    denied(b, 10)
    assert "lands only after" in commit(b).text
    assert "lands only after" in b.git("push", "-q").text
    b.refused("push", "-q", "origin", "HEAD:main")
    assert check(b, 1) == ["lines-conflict"]

    assert sync(a).err == ""
    assert change(a, 10).text == ""
    commit(a)
    assert check(a, 0) == []
    a.git("push", "-q", "origin", "HEAD:main")
    b.git("pull", "-q", "--no-edit", "-Xours", "origin", "main")
    b.git("push", "-q", "origin", "HEAD:main")


def test_precedence_is_by_range_and_outlasts_a_rebase(a, b, near):
    change(a, 10)
    sync(a)
    change(b, 30)
    change(a, 30)
    sync(b, a)
    commit(a)
    commit(b)
    near.commit({APP: "new\n" * 5 + NUMBERED})
    near.git("push", "-q", "origin", "HEAD:main")
    b.git("pull", "-q", "--rebase", "origin", "main")
    assert lines(b)["b", APP] == [[35, 35]]
    assert (check(a, 1), check(b, 0)) == (["lines-conflict"], [])


def test_where_each_came_first_somewhere_one_can_still_land(a, b):
    change(a, 10)
    sync(a)
    change(b, 30)
    change(b, 10)
    change(a, 30)
    sync(b, a)
    commit(a)
    commit(b)
    assert (check(a, 0), check(b, 1)) == ([], ["lines-conflict"])


def test_the_check_goes_by_the_diff_and_not_by_the_footprint(a, b):
    change(b, 30)
    sync(b)
    change(a, 10)
    sync(a, b)
    b.stage(by_shell(b, 10))
    b.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", f"Work\n\nBrain-Session: {b.session}")
    assert check(b, 1) == ["lines-conflict"]


def test_building_on_the_holder_s_branch(a, near):
    change(a, 10)
    commit(a)
    hint = next(part for part in denied(near, 10).split("`") if part.startswith("brain catch-up"))
    near.run("sh", "-c", hint)
    change(a, 20)
    commit(a)
    change(a, 30)
    change(near, 10)
    for later in (20, 30):
        denied(near, later)
    commit(near)
    near.git("push", "-q")
    assert check(near, 0) == ["builds-on"]
    denied(a, 10)
    assert check(a, 0) == []


@pytest.mark.parametrize("way", ["merge", "squash", "rebase"])
def test_lines_go_as_their_work_lands(world, a, b, way):
    change(a, 10)
    commit(a)
    a.git("push", "-q")
    change(a, 30)
    sync(a, b)
    denied(b, 10)
    b.brain("claim", APP, "--shared", "--queue", code=1)

    forge = world.clone("forge", install=False)
    forge.commit(by_shell(forge, 50))
    if way == "rebase":
        forge.git("cherry-pick", "origin/a")
    else:
        forge.git(
            "merge", "-q", "--no-commit", f"--{'no-ff' if way == 'merge' else way}", "origin/a"
        )
        forge.git("commit", "-qm", "Land")
    forge.git("push", "-q", "origin", "main", ":a")
    assert any("are free" in signal["message"] for signal in b.inbox())
    assert lines(b)["a", APP] == lines(a)["a", APP] == [[30, 30]]
    b.git("pull", "-q", "origin", "main")
    change(b, 10)
    denied(b, 30)


def test_the_end_frees_what_is_uncommitted_and_keeps_the_rest(a, near):
    change(a, 10)
    commit(a)
    change(a, 30)
    a.agent_hook("SessionEnd", reason="other")
    denied(near, 30)  # the run may be resumed
    a.brain("end")
    assert (a.claims(), lines(a)) == ([(APP, "landing")], {("a", APP): [[10, 10]]})
    change(near, 30)
    denied(near, 10)


def test_a_release_is_not_undone_by_the_next_event(a):
    change(a, 10)
    a.brain("release")
    next_step(a)
    assert a.claims() == []


def test_a_holder_may_amend_what_it_has_pushed(a):
    change(a, 10)
    commit(a)
    a.git("push", "-q")
    pushed = a.rev()
    change(a, 10)
    a.git("commit", "-qa", "--amend", "--no-edit")
    sync(a)
    a.brain("check", "--base", "origin/main", "--head", pushed)
    a.git("push", "-qf")
    assert check(a, 0) == []
