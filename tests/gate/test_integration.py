"""Integrating is not trespassing."""

import pytest

from tests.world import TOKEN


@pytest.fixture
def diverged(world, a):
    """`b` edited the end of a file, on main; then `a` claimed it and edited its start, twice."""
    b = world.clone("b")
    a.git("switch", "-qc", "holder")
    b.commit(b.replace(TOKEN, "line 19\n", "from main\n"))
    b.git("push", "-q")
    a.brain("claim", "src/auth/")
    a.commit(a.replace(TOKEN, "line 1\n", "first\n"))
    a.commit(a.replace(TOKEN, "line 3\n", "third\n"))
    a.git("push", "-q")
    b.brain("start")
    b.git("fetch", "-q")
    return b


@pytest.mark.parametrize(
    "commands",
    [
        [["merge", "-q", "-m", "Merge", "origin/holder"]],
        [["merge", "-q", "--squash", "origin/holder"], ["commit", "-qm", "Squash"]],
        [["cherry-pick", "-n", "origin/holder"], ["commit", "-qm", "Only the second"]],
        [["cherry-pick", "origin/holder~1", "origin/holder"]],
        [["switch", "-q", "holder"], ["rebase", "-q", "main"]],
    ],
    ids=["merge", "squash", "pick -n", "pick", "rebase"],
)
def test_the_holders_work_can_be_landed_by_someone_else(diverged, commands):
    for command in commands:
        diverged.git(*command)
    assert {"third", "from main"} <= set(diverged.read(TOKEN).splitlines())
    diverged.git("push", "-q", "origin", "HEAD:main")


@pytest.mark.parametrize("option", ["--no-commit", "--squash"])
def test_an_extra_edit_hidden_in_the_holders_work_fails(diverged, option):
    diverged.git("merge", "-q", option, "origin/holder")
    diverged.stage(diverged.replace(TOKEN, "line 10\n", "smuggled\n"))
    diverged.refused("commit", "-m", "Merge")
    diverged.git("commit", "-qm", "Merge", "--no-verify")
    diverged.refused("push")


@pytest.fixture
def behind(a, intruder):
    """The intruder has work of its own, and main has moved inside the claim."""
    intruder.commit({"README.md": "own work\n"})
    a.commit({TOKEN: "landed\n"})
    a.git("push", "-q", "origin", "HEAD:main")
    intruder.git("fetch", "-q")
    return intruder


def test_merging_main_passes_even_once_main_has_moved_again(a, behind):
    a.commit({TOKEN: "landed later\n"})
    a.git("push", "-q", "origin", "HEAD:main")
    behind.git("fetch", "-q")
    behind.git("merge", "-q", "-m", "Merge", "origin/main~1")
    behind.git("merge", "-q", "-m", "Merge", "origin/main")
    behind.git("push", "-q")


@pytest.mark.parametrize("edit", ["smuggled\n", None], ids=["extra edit", "undoing it"])
def test_an_extra_edit_inside_a_merge_of_main_fails(behind, edit):
    before = behind.read(TOKEN)
    behind.git("merge", "-q", "--no-commit", "origin/main")
    behind.stage({TOKEN: edit or before})
    behind.refused("commit", "-m", "Merge")
    behind.git("commit", "-qm", "Merge", "--no-verify")
    behind.refused("push")


def test_a_clean_merge_of_a_trespass_is_refused(intruder):
    intruder.commit({TOKEN: "x\n"}, "--no-verify")
    intruder.git("switch", "-q", "main")
    assert "merge refused" in intruder.refused("merge", "--no-ff", "-m", "Merge", "intruder")


def test_an_octopus_merge_is_judged_like_any_other(diverged):
    diverged.git("switch", "-qc", "side", "main~1")
    diverged.commit({"side.py": "x\n"})
    diverged.git("switch", "-q", "main")
    diverged.git("merge", "-q", "-m", "Merge", "side", "origin/holder")
    diverged.git("push", "-q")
    assert diverged.rev("HEAD^3") == diverged.rev("origin/holder")
