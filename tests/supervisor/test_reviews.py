"""An approving review of the pull request, as the yes."""

import json

import pytest

from tests.guardian.missions import land
from tests.keys import Key, enrol
from tests.pull_requests import errors, merge_ref_checkout
from tests.world import POLICY, TOKEN

RULES = "rules.txt"
RED = ["claim-conflict", "invariant-unapproved"]


@pytest.fixture
def bot(world, a, github):
    """Its pull request, number 1, changes a claimed file and an Invariant."""
    approvers = f"approvers: ['@Lead', second, author]\ninvariants: [{RULES}]\n"
    land(a, {POLICY: a.read(POLICY) + approvers, RULES: "Old\n"})
    a.brain("claim", "src/auth/")
    bot = world.clone("bot", install=False).with_env(**github.env)
    bot.commit({TOKEN: "first\n"})
    bot.commit({TOKEN: "bumped\n", RULES: "New\n"})
    bot.git("push", "-q", "origin", "HEAD:refs/pull/1/head")
    github.open_pull(bot.rev(), "failure")
    return bot


def test_only_an_approver_s_last_word_on_this_commit_counts(world, bot, github):
    head, ledger = bot.rev(), world.remote.rev("brain-ledger")
    github.review("stranger", head)
    github.review("author", head)
    github.review("lead", bot.rev("HEAD^"))
    github.review("second", head, "DISMISSED")
    github.review("second", head, "PENDING")
    assert errors(bot, "--pull-request", "1") == RED

    github.review("LEAD", head)
    github.review("lead", head, "COMMENTED")
    assert errors(bot, "--pull-request", "1") == errors(bot) == []
    assert errors(merge_ref_checkout(world, bot).with_env(**github.env)) == []
    assert "lead approved" in bot.brain("check", "--base", "origin/main").out
    assert world.remote.rev("brain-ledger") == ledger

    github.review("lead", head, "CHANGES_REQUESTED")
    assert errors(bot) == RED


def test_a_threshold_and_the_base_s_own_list(a, bot, github):
    land(a, {POLICY: a.read(POLICY) + "approvals: 2\n"})
    bot.commit({POLICY: bot.read(POLICY).replace("second", "stranger")})
    bot.git("fetch", "-q")
    github.pulls[0]["head"]["sha"] = bot.rev()
    for login in ("lead", "lead", "stranger"):
        github.review(login, bot.rev())
    assert "2 of lead, second, author" in bot.brain("check", "--base", "origin/main", code=1).out
    github.review("second", bot.rev())
    assert errors(bot) == []


def test_the_supervisor_turns_the_check_green(bot, github, supervise):
    supervise(**github.env)
    assert github.reruns == []
    github.review("lead", bot.rev())
    supervise(**github.env)
    assert github.reruns == [github.runs[0]["id"]]


def test_a_merge_queue_uses_the_reviews_for_what_was_reviewed(world, a, bot, github):
    github.review("lead", reviewed := bot.rev())
    land(a, {"other.txt": "ahead in the queue\n"})
    bot.git("fetch", "-q")
    bot.git("switch", "-qc", "queue", "origin/main")
    bot.git("merge", "-q", "--squash", reviewed)
    bot.commit({})
    ref = f"refs/heads/gh-readonly-queue/main/pr-1-{a.rev()}"
    (event := world.root / "event.json").write_text(json.dumps({"merge_group": {"head_ref": ref}}))
    queue = bot.with_env(GITHUB_EVENT_PATH=str(event))
    assert errors(queue) == []
    queue.commit({RULES: "Never reviewed\n"})
    assert errors(queue) == ["invariant-unapproved"]


def test_with_signers_it_only_crosses_a_claim(world, a, bot, github):
    enrol(a, Key(world, "owner").line())
    bot.git("fetch", "-q")
    github.review("lead", bot.rev())
    assert errors(bot) == ["invariant-unapproved"]


def test_it_seals_nothing_and_an_outage_approves_nothing(a, bot, github):
    a.write({"AGENTS.md": "Be careful.\n"})
    a.brain("revalidate", "AGENTS.md")
    land(a, {})
    bot.git("pull", "-q", "--no-edit")
    bot.commit({"AGENTS.md": "Be quick.\n"})
    github.pulls[0]["head"]["sha"] = bot.rev()
    github.review("lead", bot.rev())
    assert errors(bot) == ["entry-tampered"]
    github.refusals = [(401, {})]
    assert "reviews-unknown" in bot.brain("check", "--base", "origin/main", "--json", code=1).codes


def test_init_writes_the_workflow_that_wakes_the_supervisor(a, bot):
    a.brain("init")
    workflow = a.path / ".github/workflows/brain-review.yml"
    a.run("check-jsonschema", "--builtin-schema", "vendor.github-workflows", workflow)
    a.run("zizmor", "--offline", "--strict-collection", workflow)
