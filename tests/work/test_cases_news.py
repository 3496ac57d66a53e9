"""Agents hear of the collisions that there are, and of no others."""

import pytest

from tests.sharing.team import APP
from tests.work.steps import names, pass_on, work


@pytest.mark.parametrize("versions", ["one", "the later is newer", "the later is older"])
def test_two_machines_change_one_line(a, far, forge, versions):
    if versions != "one":
        forge.commit({APP: "import this\n" * 5 + forge.read(APP)})
        forge.git("push", "-q")
        (far if "newer" in versions else a).git("pull", "-q", "origin", "main")
    a.change(10)
    far.change(10)
    for agent in (a, far, a):
        agent.checkout.brain("sync")
    assert [signal["type"] for signal in far.checkout.inbox()] == ["BLOCKED_ON"]
    assert a.checkout.inbox() == []
    for reader in (a, far):
        rows = work(reader.checkout)
        assert (rows["alpha"]["waits_for"], rows["beta"]["waits_for"]) == ([], ["alpha"])
    assert names(far.read(), "alpha")


@pytest.mark.parametrize(
    "command",
    [
        "git merge -q --no-edit origin/alpha",
        "git cherry-pick origin/alpha",
        "git merge -q --squash origin/alpha",
        "git merge -q --squash origin/alpha && git commit -qm Squash",
    ],
)
def test_taking_another_s_commit_is_no_collision(a, b, command):
    a.change(10)
    a.publish()
    pass_on(a, b)
    b.change(30)
    b.commit()
    assert b.shell(command) == ""
    for agent in (b, a, b):
        assert agent.checkout.brain("sync").err == ""
    for agent in (a, b):
        assert (agent.read(), agent.checkout.inbox()) == ("", [])
    assert a.check() == []
    assert work(a.checkout)["alpha"]["waits_for"] == []
