"""A claim does not protect work from its own review."""

import pytest

from tests.guardian.missions import land
from tests.pull_requests import errors, verdict
from tests.review.steps import edit, follow, news, project, squash
from tests.sharing.team import change
from tests.world import POLICY, TOKEN, eventually

CROSSES = ["claim-conflict"]


@pytest.mark.parametrize("has_ended", [True, False])
def test_a_suggestion_is_part_of_the_work_and_the_holder_is_told(world, holder, web, has_ended):
    if has_ended:
        holder.brain("end")
    web.commit(edit(web, 2))
    web.git("push", "-q")
    assert verdict(world, web) == []
    assert "Someone has added to your work" in news(holder)
    assert news(holder) == ""
    squash(web)
    if not has_ended:
        assert "has landed" in news(holder)
        holder.brain("release")
    assert holder.claims() == []


def test_a_reviewer_with_hooks_commits_on_the_holder_s_branch(world, holder, b):
    b.git("fetch", "-q")
    b.git("switch", "-q", "feature")
    b.brain("claim", "docs/")
    b.commit(edit(b, 2))
    b.refused("push", "origin", "HEAD:elsewhere")
    b.git("push", "-q")
    holder.git("pull", "-q")
    holder.commit(edit(holder, 9))
    holder.git("push", "-q")
    assert verdict(world, holder) == []


def test_the_holder_s_unpushed_work_does_not_turn_a_suggestion_red(world, holder, web):
    holder.commit(edit(holder, 9))
    holder.brain("renew")
    web.commit(edit(web, 2))
    web.git("push", "-q")
    assert verdict(world, web) == []


def test_a_branch_that_was_pushed_under_another_name(world, a):
    a.brain("claim", "src/auth/")
    a.commit(edit(a, 2))
    a.git("push", "-q", "origin", "HEAD:renamed")
    a.brain("end")
    web = world.clone("web", "-b", "renamed", install=False)
    web.commit(edit(web, 2))
    web.git("push", "-q")
    assert verdict(world, web) == []


def test_only_that_branch_of_that_remote_counts(world, holder, web, b):
    web.commit(edit(web, 2))
    assert verdict(world, web) == errors(web) == CROSSES  # as a fork's `feature` would be
    b.git("fetch", "-q")
    b.git("switch", "-qc", "feature", "--no-track", "origin/feature")
    b.commit_refused(edit(b, 2))
    holder.with_env(BRAIN_SESSION="same-checkout").commit_refused(edit(holder, 9))

    web.git("reset", "-q", "--hard", "origin/main")
    web.commit(edit(web, 9))
    web.git("push", "-qf")
    assert verdict(world, web) == CROSSES


def test_a_claim_with_no_work_has_no_branch_to_review(world, a):
    a.git("switch", "-qc", "feature")
    a.brain("claim", "src/auth/")
    a.git("push", "-q", "origin", "feature")
    web = world.clone("web", "-b", "feature", install=False)
    web.commit(edit(web, 2))
    web.git("push", "-q")
    assert verdict(world, web) == CROSSES


@pytest.mark.parametrize("way", ["folded", "merge"])
def test_a_hidden_edit_is_still_refused(world, holder, web, b, way):
    land(b, {"README.md": "Moved on.\n"})
    web.git("fetch", "-q")
    if way == "merge":
        web.git("merge", "-q", "--no-commit", "origin/main")
    web.stage(edit(web, 9))
    web.git("commit", "-q", "--no-edit", *(["--amend"] if way == "folded" else []))
    web.git("push", "-qf")
    assert verdict(world, web) == CROSSES


@pytest.mark.parametrize("update", ["merge", "rebase"])
@pytest.mark.parametrize("claims", ["exclusive", "shared"])
def test_update_branch_after_a_suggestion(world, claims, update):
    a = project(world, claims)
    a.git("switch", "-qc", "feature")
    change(a, 2, TOKEN)
    a.commit({})
    a.git("push", "-qu", "origin", "feature")
    a.brain("end")
    web = world.clone("web", install=False)
    land(web, {"README.md": "Moved on.\n"})
    web.git("switch", "-q", "feature")
    web.commit(edit(web, 2))
    web.git(update, "-q", "main")
    web.git("push", "-qf")
    assert verdict(world, web) == []
    squash(web)
    assert a.claims() == []


def test_stacking(world, holder, web, b):
    b.git("fetch", "-q")
    b.git("switch", "-qc", "stacked", "--no-track", "origin/feature")
    b.brain("claim", TOKEN, code=1)
    holder.brain("end")
    b.git("fetch", "-q")
    follow(b, b.commit_refused(edit(b, 2)), "brain claim")
    b.commit(edit(b, 2))
    b.git("push", "-qu", "origin", "stacked")
    b.brain("end")
    assert verdict(world, b) == errors(b, "--base", "origin/feature") == []

    web.commit(edit(web, 15))
    web.git("push", "-q")
    assert verdict(world, web) == []
    other = world.clone("other")
    other.brain("claim", TOKEN, code=1)
    squash(web)
    other.brain("claim", TOKEN, code=1)
    b.git("fetch", "-q")
    assert errors(b) == []
    b.git("rebase", "-q", "--onto", "origin/main", "HEAD^")
    b.git("push", "-qf")
    squash(web, "stacked")
    other.brain("claim", TOKEN)


@pytest.mark.parametrize("claims", ["exclusive", "shared"])
def test_an_agent_s_edit_stacks_by_itself(world, claims):
    a = project(world, claims)
    a.git("switch", "-qc", "feature")
    a.brain("claim", "src/auth/")
    a.commit(edit(a, 2))
    a.git("push", "-q", "origin", "feature")
    a.brain("end")
    b = world.clone("b")
    change(b, 2, TOKEN, code=2)
    b.git("switch", "-qc", "stacked", "--no-track", "origin/feature")
    change(b, 2, TOKEN)
    b.commit({})
    b.git("push", "-q", "origin", "stacked")
    assert verdict(world, b) == []
    assert b.claims() == [("src/auth/", "landing"), (TOKEN, "held")]


def test_a_closed_pull_request_frees_the_claim_once_its_session_has_ended(holder, web, b):
    holder.brain("release")
    web.git("push", "-q", "origin", ":feature")
    assert b.claims() == [("src/auth/", "landing")]
    holder.brain("end")
    assert b.claims() == []
    assert "is gone, which freed src/auth/" in news(holder)


def test_work_that_never_reached_the_remote_is_not_abandoned(world, a, b):
    a.git("switch", "-qc", "feature")
    a.brain("claim", "src/auth/")
    a.commit(edit(a, 2))
    world.remote.script("hooks/update", '#!/bin/sh\n[ "$1" != refs/heads/feature ]\n')
    a.git("push", "origin", "feature", code=1)
    a.brain("end")
    assert b.claims() == a.claims() == [("src/auth/", "landing")]


def test_work_after_a_merged_branch_is_not_abandoned(holder, web, b):
    holder.commit(edit(holder, 9))
    squash(web)
    holder.brain("end")
    assert b.claims() == holder.claims() == [("src/auth/", "landing")]


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_hot_fix_lands_on_a_release_branch(world, a, b, is_listed):
    a.git("push", "-q", "origin", "HEAD:refs/heads/release/1.0")
    setting = {POLICY: a.read(POLICY) + "landing_branches: ['release/*']\n"}
    land(a, edit(a, 15) | (setting if is_listed else {}))
    a.git("switch", "-qc", "fix", "--no-track", "origin/release/1.0")
    a.brain("claim", TOKEN)
    a.commit(edit(a, 2))
    a.git("push", "-q", "origin", "fix")
    a.brain("release")
    b.write(setting)  # only the default branch's counts
    assert b.claims() == [(TOKEN, "landing")]
    squash(world.clone("web", install=False), "fix", onto="release/1.0")
    assert b.claims() == ([] if is_listed else [(TOKEN, "landing")])


@pytest.mark.exclusive
def test_a_merge_frees_an_automatic_claim_unless_the_file_is_being_edited(world, a, b):
    a.git("switch", "-qc", "feature")
    change(a, 2, TOKEN)
    a.commit({})
    a.git("push", "-q", "origin", "feature")
    assert "for its edits on feature" in b.brain("status").out
    squash(world.clone("web", install=False))
    b.git("fetch", "-q")
    b.git("switch", "-qc", "next", "origin/main")
    b.commit(edit(b, 9))  # before the ledger knows
    change(a, 15, TOKEN)
    assert a.claims() == [(TOKEN, "held")]
    a.commit({})
    a.git("pull", "-q", "--no-edit", "origin", "main")
    a.git("push", "-q", "origin", "HEAD:main")
    assert b.claims() == []
    assert "has landed" in news(a)


@pytest.mark.exclusive
def test_the_next_edit_claims_again_what_another_machine_has_freed(world, a, b):
    a.git("switch", "-qc", "feature")
    change(a, 2, TOKEN)
    a.commit({})
    a.git("push", "-q", "origin", "feature")
    squash(world.clone("web", install=False))
    assert b.claims() == []
    a.write({".git/brain/last-fetch": None})  # as if 15 seconds had passed
    change(a, 15, TOKEN)
    assert b.claims() == [(TOKEN, "held")]


def test_a_refusal_says_that_an_explicit_claim_s_work_has_landed(holder, web, b):
    squash(web)
    b.git("fetch", "-q")
    assert "Its work has landed" in b.brain("claim", TOKEN, code=1).err
    assert "Its work has landed" in b.commit_refused({"src/auth/login.py": "mine\n"})
    assert "`brain release`" in news(holder)
    assert news(holder) == ""


@pytest.mark.parametrize("way", ["deleted by the holder", "pruned"])
def test_a_branch_that_went_before_any_sync_saw_it(world, holder, way):
    if way == "pruned":
        world.remote.git("branch", "-qD", "feature")
        holder.git("fetch", "-qp")
    else:
        holder.git("branch", "--unset-upstream")
        holder.git("push", "-q", "origin", ":feature")
    holder.brain("end")
    assert holder.claims() == []


@pytest.fixture
def sharer(world):
    """It has pushed a change to line 2, on `feature`."""
    a = project(world, "shared")
    a.git("switch", "-qc", "feature")
    change(a, 2, TOKEN)
    a.commit({})
    a.git("push", "-qu", "origin", "feature")
    return a


def test_shared_lines_on_top_do_not_stop_the_review_below(world, sharer):
    b = world.clone("b")
    change(b, 10, TOKEN)
    b.commit({})
    b.git("merge", "-q", "--no-edit", "origin/feature")
    change(b, 2, TOKEN)
    b.commit({})
    b.git("push", "-q", "origin", "HEAD:stacked")
    assert news(b) == ""
    web = world.clone("web", "-b", "feature", install=False)
    web.commit(edit(web, 2))
    web.git("push", "-q")
    assert verdict(world, web) == []


def test_a_wait_for_lines_leaves_no_claim_once_they_have_landed(world, sharer):
    b, web = world.clone("b"), world.clone("web", install=False)
    change(b, 2, TOKEN, code=2)
    b.brain("claim", TOKEN, "--shared", "--queue", code=1)
    squash(web)
    b.git("pull", "-q")
    change(b, 2, TOKEN)
    b.commit({})
    b.git("push", "-q")
    assert b.claims() == []


def test_an_agent_that_stays_on_its_merged_branch_takes_no_lines_back(world, sharer):
    squash(web := world.clone("web", install=False))
    land(web, edit(web, 2))
    sharer.brain("sync")
    change(sharer, 10, TOKEN)
    sharer.commit({})
    assert [claim["lines"] for claim in sharer.status()["claims"]] == [[[10, 10]]]


def test_an_expired_claim_that_another_has_built_on_cannot_be_renewed(world):
    first = world.project()
    second = world.clone("second")
    first.git("switch", "-qc", "below")
    first.brain("claim", TOKEN)
    first.commit({TOKEN: "below\n"})
    first.git("push", "-q")
    first.brain("renew", "--ttl", "1s")
    eventually(lambda: first.claims() == [(TOKEN, "landing")])
    second.git("pull", "-q", "origin", "below")
    second.brain("claim", TOKEN)
    first.brain("renew", "--ttl", "1h", code=1)
    assert sorted(first.claims()) == [(TOKEN, "held"), (TOKEN, "landing")]
