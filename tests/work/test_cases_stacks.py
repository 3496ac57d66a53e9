"""A stack lands in order, and rejected work does not land inside another branch."""

import pytest

from tests.sharing.team import APP
from tests.work.steps import LIB, land, names, pass_on


@pytest.fixture
def stacked(a, b):
    """The agent on `beta`, whose own commit is on top of the finished work of `alpha`."""
    a.change(10)
    a.publish()
    a.end()
    pass_on(a, b)
    b.shell("git merge -q origin/alpha")
    b.change(30, LIB)
    b.publish()
    return b


@pytest.fixture
def rejected(stacked, forge):
    """The commit of `alpha`, whose pull request was closed and whose branch was deleted."""
    commit = stacked.checkout.rev("origin/alpha")
    forge.git("push", "-q", "origin", ":alpha")
    stacked.git("fetch", "-qp")
    stacked.checkout.brain("sync")
    return commit


@pytest.mark.parametrize("way", ["--no-ff", "--squash"])
def test_the_check_names_carried_work_until_it_has_landed(stacked, forge, way):
    findings = stacked.findings(0)
    assert [(each["code"], each["severity"]) for each in findings] == [("builds-on", "warning")]
    assert names(findings[0]["message"], "alpha")
    land(forge, "alpha", way)
    stacked.git("fetch", "-qp")
    assert stacked.check() == []


def test_abandoned_work_is_refused(world, stacked, rejected):
    (finding,) = (each for each in stacked.findings(1) if each["severity"] == "error")
    assert (finding["code"], names(finding["message"], "alpha")) == ("work-abandoned", True)
    runner = world.clone("runner", "-b", "beta", install=False)
    assert (
        "work-abandoned" in runner.brain("check", "--base", "origin/main", "--json", code=1).codes
    )
    stacked.checkout.refused("push", "-q", "origin", "HEAD:main")


def test_abandoned_work_is_refused_before_any_clone_has_noticed(world, stacked, forge):
    forge.git("push", "-q", "origin", ":alpha")
    runner = world.clone("runner", "-b", "beta", install=False)
    assert (
        "work-abandoned" in runner.brain("check", "--base", "origin/main", "--json", code=1).codes
    )


@pytest.mark.parametrize("way", ["rebase -q --onto origin/main", "revert --no-edit"])
def test_abandoned_work_can_be_taken_out(stacked, rejected, way):
    assert "work-abandoned" in stacked.check(1)
    stacked.shell(f"git {way} {rejected}")
    stacked.git("push", "-qf")
    assert stacked.check() == []


def test_a_human_can_let_abandoned_work_land(home, stacked, rejected):
    assert "work-abandoned" in stacked.check(1)
    home.git("fetch", "-qp")
    home.brain("approve", APP, "--ref", "origin/beta")
    assert "work-abandoned" not in stacked.check(0)
