"""Landing on a protected target, against the stand-in for GitHub."""

import pytest

from tests.landing.merging_api import MergingApi
from tests.landing.project import CALLER, LANDING, LIB, RENAME, addition
from tests.landing.test_combining import BOTH
from tests.work.steps import work


@pytest.fixture
def api(world, home, request):
    method = getattr(request, "param", "merge")
    home.set_policy(LANDING, f"{LANDING}  via: pull-request\n  method: {method}\n")
    api = MergingApi(world.remote)
    world.env |= api.env | {"no_proxy": "127.0.0.1"}
    yield api
    api.close()


def tree(checkout, commit):
    return checkout.rev(f"{commit}^{{tree}}")


@pytest.mark.parametrize("api", ["merge", "squash"], indirect=True)
def test_two_branches_that_combine_both_land(world, home, api):
    home.finished("alpha", addition("re"))
    beta = home.finished("beta", addition("sys"))
    own = beta.checkout.rev()

    assert home.land("--ready")["landed"] == ["alpha", "beta"]

    assert home.on_main(LIB) == BOTH
    assert tree(world.remote, "main") == tree(world.remote, home.tested[-1])
    assert beta.checkout.rev() == own
    assert (work(home), home.claims(), api.pulls) == ({}, [], [])


@pytest.mark.parametrize("api", ["merge", "squash"], indirect=True)
def test_an_unmet_rule_leaves_it_to_auto_merge(world, home, api):
    home.finished("alpha", addition("re"))
    home.finished("beta", addition("sys"))
    home.land("alpha")
    api.unmet_rule, main = "Required status check is expected", home.main

    (pending,) = home.land("beta")["pending"]

    assert (pending["reason"], home.main) == (api.unmet_rule, main)
    head = world.remote.rev("beta")
    runner = world.clone("runner", install=False)
    runner.brain("check", "--base", "origin/main", "--head", head)
    home.land("beta")
    assert (world.remote.rev("beta"), len(api.pulls)) == (head, 1)
    api.meet_the_rule()
    assert home.on_main(LIB) == BOTH
    assert (work(home), home.claims()) == ({}, [])


def test_an_open_pull_request_gets_later_commits(world, home, api):
    alpha = home.finished("alpha", {"one.txt": "x\n"})
    home.land(home.branch("other", {"other.txt": "x\n"}))
    api.unmet_rule, api.allows_auto_merge = "A review is required", False
    assert "Nothing will merge it by itself" in home.brain("land", "alpha").out
    alpha.commit({"one.txt": "better\n"})
    api.unmet_rule = ""
    assert home.land("alpha")["landed"] == ["alpha"]
    assert (home.on_main("one.txt"), api.pulls) == ("better\n", [])


def test_a_merge_queue_gets_it(home, api):
    api.rules["main"] = [{"type": "merge_queue"}]
    (pending,) = home.land(home.branch("one", {"one": "x"}))["pending"]
    assert (pending["reason"], api.queued) == ("it is in the merge queue", [1])


def test_on_an_older_server_an_administrator_bypasses_nothing(home, api):
    api.is_older, api.unmet_rule, main = True, "A review is required", home.main
    home.land(home.branch("one", {"one": "x"}))
    assert home.main == main
    api.unmet_rule = ""
    assert home.land("one")["landed"] == ["one"]


def test_what_fails_gets_no_pull_request(world, home, api):
    api.unmet_rule = "A review is required"
    report = home.land(home.branch("rename", RENAME), home.branch("caller", CALLER), code=1)
    assert report["failed"][0]["breaks_with"] == ["rename"]
    home.land(home.branch("worse", {"bad": "x"}), code=1)
    assert [pull["head"]["ref"] for pull in api.pulls] == ["rename"]
    assert world.remote.git("branch", "--list", "caller", "worse").out == ""


def test_without_a_token_nothing_is_tested(home, api):
    home.branch("one", {"one": "x"})
    assert "GITHUB_TOKEN" in home.with_env(GITHUB_TOKEN="").brain("land", "one", code=2).err
    assert home.tested == []
