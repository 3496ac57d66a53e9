"""A landing is neither missed nor imagined."""

import pytest

from tests.sharing.team import APP
from tests.work.steps import add_commit, changed, land, pass_on, work
from tests.world import POLICY


def has_landed_for(agent):
    agent.git("pull", "-qp", "origin", "main")
    agent.change(10)
    agent.publish()
    assert agent.check() == []
    assert {claim["session"] for claim in agent.checkout.status()["claims"]} == {
        agent.checkout.session
    }


@pytest.mark.parametrize("deletes", [False, True])
@pytest.mark.parametrize("has_left", [False, True])
def test_a_squash_with_a_reviewer_s_suggestion(a, b, forge, has_left, deletes):
    a.change(10)
    a.publish()
    if has_left:
        a.end()
    add_commit(forge, "alpha", 10)
    b.git("fetch", "-q")
    land(forge, "alpha", "--squash", deletes=deletes)
    has_landed_for(b)


@pytest.mark.parametrize("has_left", [False, True])
def test_a_squash_with_a_suggestion_that_no_clone_saw(a, b, forge, has_left):
    a.change(10)
    a.publish()
    if has_left:
        a.end()
    add_commit(forge, "alpha", 10)
    land(forge, "alpha", "--squash")
    has_landed_for(b)


def test_a_squash_with_the_lead_s_approved_fix(home, a, b):
    a.change(10)
    a.publish()
    a.end()
    home.git("merge", "-q", "--squash", "alpha")
    home.stage(changed(home, 10, by="the lead"))
    home.brain("approve", APP)
    home.git("commit", "-qm", "Land")
    home.git("push", "-q", "origin", "main")
    has_landed_for(b)
    assert "alpha" not in work(b.checkout)


@pytest.mark.parametrize("way", ["--no-ff", "--squash"])
@pytest.mark.parametrize("base", ["release/1", "main"])
def test_work_that_was_merged_into_a_release_branch(world, a, forge, way, base):
    forge.commit({POLICY: forge.read(POLICY) + "landing_branches: ['release/*']\n"})
    forge.git("push", "-q", "origin", "main", "main:release/1")
    a.git("pull", "-q", "origin", "release/1")
    a.change(10)
    a.publish()
    a.checkout.brain("sync")
    land(forge, "alpha", way, target="release/1", deletes=False)
    add_commit(forge, "next", 10, start=base)
    runner = world.clone("runner", "-b", "next", install=False)
    assert runner.brain("check", "--base", f"origin/{base}", "--json").codes == []


def test_commits_that_were_never_pushed_to_a_branch_that_was_merged_and_deleted(world, a, b, forge):
    a.change(10)
    a.publish()
    land(forge, "alpha")
    a.change(30)
    a.commit()
    refuse = '#!/bin/sh\n[ "$1" != refs/heads/alpha ]\n'
    world.remote.script("hooks/update", refuse)
    a.git("push", "-q", code=1)
    a.end()
    a.git("fetch", "-qp")
    pass_on(a, b)
    b.git("pull", "-q", "origin", "main")
    b.checkout.brain("sync")
    b.is_stopped(30)
    b.change(10)
