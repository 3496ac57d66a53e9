"""A commit that someone else rewrote with other content is no longer the holder's."""

import pytest

from tests.pull_requests import errors
from tests.world import TOKEN

NO_EDITOR = {"GIT_EDITOR": "true", "GIT_SEQUENCE_EDITOR": "true"}


@pytest.fixture(params=["another clone", "another worktree"])
def other(request, world, a):
    """Main changed line 1. Then `a` claimed the file, changed lines 1 and 10, and pushed."""
    world.env |= NO_EDITOR
    other = world.clone("b") if request.param == "another clone" else a.worktree("b")
    other.commit(other.replace(TOKEN, "line 1\n", "from main\n"), message="On main")
    other.git("push", "-q", "origin", "HEAD:main")
    a.git("switch", "-qc", "holder")
    a.brain("claim", "src/auth/")
    a.commit(a.replace(TOKEN, "line 10\n", "tenth\n"), message="Tenth")
    a.commit(a.replace(TOKEN, "line 1\n", "first\n"), message="First")
    a.git("push", "-q")
    other.git("fetch", "-q")
    other.git("switch", "-qc", "copy", "--no-track", "origin/holder")
    return other


def rebase_resolving(checkout, *options):
    checkout.git("rebase", *options, "origin/main", code=1)
    checkout.git("checkout", "--theirs", TOKEN)
    checkout.stage(checkout.replace(TOKEN, "first\n", "my own text\n"))
    checkout.git("rebase", "--continue")


def is_refused_at_push_and_check(world, checkout):
    assert "is a rewrite of the holder's" in checkout.refused("push", "-f", "origin", "HEAD:holder")
    checkout.git("push", "-qf", "--no-verify", "origin", "HEAD:holder")
    return errors(world.clone("runner", "-b", "holder", install=False)) == ["claim-conflict"]


@pytest.mark.parametrize(
    "dates", [[], ["--reset-author-date"], ["--committer-date-is-author-date"]]
)
def test_a_conflict_resolved_by_someone_else(world, other, dates):
    rebase_resolving(other, *dates)
    assert is_refused_at_push_and_check(world, other)


@pytest.mark.parametrize("path", [TOKEN, "src/auth/login.py"])
def test_a_fixup_squashed_into_the_holders_commit(world, other, path):
    other.stage({path: other.read(path) + "smuggled\n"})
    other.git("commit", "-q", "--no-verify", "--fixup", "HEAD~1")
    other.git("rebase", "-qi", "--autosquash", "HEAD~3")
    assert is_refused_at_push_and_check(world, other)


def test_a_fixup_outside_the_claim_passes(world, other):
    other.stage({"README.md": "mine\n"})
    other.git("commit", "-q", "--fixup", "HEAD~1")
    other.git("rebase", "-qi", "--autosquash", "HEAD~3")
    other.git("push", "-q")


def test_a_clean_rebase_passes(world, other):
    other.git("reset", "-q", "--hard", "HEAD~1")
    other.git("rebase", "-q", "--reset-author-date", "origin/main")
    other.git("push", "-q")
    assert errors(world.clone("runner", "-b", "copy", install=False)) == []


@pytest.mark.parametrize("rewrite", ["rebase", "amend"])
def test_the_holders_own_rewrite_passes_even_if_its_push_skips_the_hook(world, a, other, rewrite):
    if rewrite == "rebase":
        a.git("fetch", "-q")
        rebase_resolving(a)
    else:
        a.commit(a.replace(TOKEN, "first\n", "amended\n"), "--amend", message="First")
    a.git("push", "-qf", "--no-verify")
    assert errors(world.clone("runner", "-b", "holder", install=False)) == []


def test_rewriting_the_holders_very_branch_after_it_has_left(world, a):
    world.env |= NO_EDITOR
    holder = a.worktree("holder")
    holder.brain("claim", "src/auth/")
    holder.commit({TOKEN: "mine\n"})
    holder.brain("end")
    a.git("worktree", "remove", holder.path)
    a.git("switch", "-q", "holder")
    a.stage({TOKEN: "rewritten\n"})
    a.git("commit", "-q", "--amend", "--no-edit", "--no-verify")
    assert "is a rewrite" in a.refused("push")


def test_an_amend_with_a_new_subject_author_and_date(world, other):
    other.stage({TOKEN: "my own text\n"})
    message = other.git("log", "-1", "--format=%B").out.replace("First", "Other")
    later = other.with_env(GIT_AUTHOR_DATE="2031-01-01T00:00:00Z")
    later.git("commit", "-qn", "--amend", "--reset-author", "-m", message)
    assert is_refused_at_push_and_check(world, other)


def test_what_the_holder_pushed_stays_its_own_while_it_amends_further(world, a, other):
    for text in ("amended\n", "again\n"):
        a.commit({TOKEN: text}, "--amend", message="First")
    a.git("push", "-q", "origin", "HEAD:elsewhere")
    assert errors(world.clone("runner", "-b", "holder", install=False)) == []
