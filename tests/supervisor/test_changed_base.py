"""A pull request that was green on one base is judged against the one that it has now."""

import pytest

from tests.pull_requests import merge_ref_checkout
from tests.world import POLICY

FORBIDDEN = (403, {}, "Resource not accessible by integration")


@pytest.fixture
def author(world, a):
    """On top of the branch `parent`, which changes an Invariant that nobody has approved."""
    author = world.clone("author", install=False)
    author.commit({POLICY: author.read(POLICY) + "language: fr\n"})
    author.git("push", "-q", "origin", "HEAD:refs/heads/parent")
    author.commit({"notes.txt": "Honest work.\n"})
    author.git("push", "-q", "origin", "HEAD:refs/pull/1/head")
    return author


@pytest.fixture
def check(world, author, github):
    """As the action runs it, with the base that the event named."""
    runner = merge_ref_checkout(world, author)

    def run(*, code, base="parent", attempt="2", number="1", **env):
        on_github = runner.with_env(**github.env | env, GITHUB_RUN_ATTEMPT=attempt)
        refs = ("--base", f"refs/remotes/origin/{base}", "--head", author.rev())
        return on_github.brain("check", *refs, "--pull-request", number, "--json", code=code)

    return run


def test_a_re_run_judges_against_the_present_base(world, author, github, check, supervise):
    run = github.open_pull(author.rev(), "success", base="parent")
    check(code=0)
    supervise(**github.env)
    assert github.reruns == []

    github.pulls[0]["base"]["ref"] = "main"
    world.remote.git("branch", "-D", "parent")
    supervise(**github.env)
    assert github.reruns == [run["id"]]
    assert "invariant-unapproved" in check(code=1).codes


def test_moving_onto_another_s_branch_turns_it_green(author, github, check):
    github.open_pull(author.rev(), "failure", base="parent")
    assert check(base="main", code=0).json["checked"]["files"] == 1


def test_a_second_pull_request_lends_the_commit_no_green(author, github, check, supervise):
    github.open_pull(author.rev(), "failure", base="parent")
    github.open_pull(author.rev(), "failure")
    assert "invariant-unapproved" in check(code=1).codes
    supervise(**github.env)
    assert github.reruns == []


def test_without_an_answer_only_a_re_run_on_another_branch_gives_no_verdict(author, github, check):
    github.open_pull(author.rev(), "success", base="parent")
    github.refusals = [FORBIDDEN] * 3
    assert "base-unknown" in check(attempt="1", code=0).codes
    assert {"base-unknown", "invariant-unapproved"} <= {*check(base="main", code=1).codes}
    (finding,) = check(code=3).json["findings"]
    assert "`pull-requests: read`" in finding["hint"]
    assert check(code=3, GITHUB_TOKEN="").codes == ["base-unknown"]
    assert check(code=2, number="1/../2").codes == ["usage"]


@pytest.mark.parametrize("conclusion", ["success", "skipped"])
def test_a_green_that_a_re_run_does_not_mend_is_reported(author, github, supervise, conclusion):
    run = github.open_pull(author.rev(), conclusion)
    assert supervise("--json", **github.env).codes == []
    assert supervise("--json", **github.env).codes == ["check-stale"]
    assert github.reruns == [run["id"]]

    github.open_pull(author.rev(), "failure")  # closed and reopened
    github.pulls.pop()
    assert supervise("--json", **github.env).codes == []
