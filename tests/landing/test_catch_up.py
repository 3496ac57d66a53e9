"""`brain catch-up`, and the refusals that give it as their one step."""

import re

import pytest

from tests.landing.project import LIB, SOURCE, Project, addition
from tests.landing.test_combining import BOTH
from tests.work.steps import paste, work
from tests.world import POLICY


def saying(word):
    return {LIB: SOURCE.replace("hello", word)}


def only_step(said):
    (step,) = re.findall("`([^`]+)`", said.partition("next: ")[2].partition(" If it cannot")[0])
    return step


def state(checkout):
    return checkout.rev(), checkout.git("diff").out, checkout.git("diff", "--cached").out


def test_it_keeps_what_is_staged_unstaged_and_untracked(home):
    alpha = home.agent("alpha")
    alpha.commit({"own.txt": "x\n"})
    alpha.checkout.stage({"README.md": "staged\n", "new.txt": "x\n", "src/auth/login.py": None})
    alpha.checkout.write({"README.md": "staged\nand more\n", "scratch.txt": "x\n"})
    before = state(alpha.checkout)[1:], alpha.git("status", "--short").out
    home.push_to_main(saying("hi"))

    assert "alpha now has all of main" in alpha.checkout.inside("src").brain("catch-up").out

    assert "hi" in alpha.checkout.read(LIB)
    assert (state(alpha.checkout)[1:], alpha.git("status", "--short").out) == before
    assert alpha.git("stash", "list").out == ""
    assert "alpha had all of main" in alpha.checkout.brain("catch-up").out


@pytest.mark.parametrize("is_committed", [True, False])
def test_it_combines_with_the_earlier_first(home, is_committed):
    alpha = home.agent("alpha")
    alpha.write(addition("sys")[LIB], LIB)
    if is_committed:
        alpha.commit()
    home.push_to_main(addition("re"))

    assert len(alpha.checkout.brain("catch-up", "--json").json["combined"]) == 3

    assert alpha.checkout.read(LIB) == BOTH
    assert alpha.git("status", "--short").out == ("" if is_committed else f" M {LIB}\n")
    assert ("Brain-Combined: lib.py:2" in alpha.git("log", "-1").out) == is_committed
    assert alpha.git("stash", "list").out == ""


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_real_conflict_leaves_markers_and_going_back_loses_nothing(home, is_committed):
    alpha = home.agent("alpha")
    alpha.checkout.stage(saying("hey"))
    if is_committed:
        alpha.commit()
    alpha.checkout.write({"README.md": "unfinished\n"})
    before = state(alpha.checkout)
    home.push_to_main(saying("hi"))

    said = alpha.checkout.brain("catch-up", code=1).err

    assert "<<<<<<<" in alpha.checkout.read(LIB)
    assert alpha.checkout.brain("catch-up", "--json", code=2).codes == ["unfinished-merge"]
    paste(alpha.checkout, re.findall("`([^`]+)`", said)[-1])
    assert state(alpha.checkout) == before
    assert alpha.git("stash", "list").out == ""


def test_the_step_past_a_committed_line_works_when_pasted(home):
    alpha, beta = home.agent("alpha"), home.agent("beta")
    alpha.commit(saying("hi"))
    beta.checkout.stage(saying("hey"))
    step = only_step(beta.checkout.refused("commit", "-m", "Work"))
    assert step == "brain catch-up alpha"

    beta.checkout.run("sh", "-c", step, code=1)

    beta.commit(saying("hi and hey"))
    assert home.land("alpha", "beta")["failed"] == []


def test_the_step_past_a_denied_edit_on_another_machine(world, home):
    home.agent("alpha").publish(saying("hi"))
    far = world.clone("far")
    beta = Project(world, far.path).agent("beta")
    paste(beta.checkout, only_step(beta.edit("hello", "hey", LIB, code=2)))
    beta.edit('"hi"', '"hey"', LIB)


@pytest.mark.parametrize("named", [[], ["parent"]])
def test_a_child_moves_onto_its_amended_parent(home, named):
    parent = home.agent("parent")
    parent.commit(saying("hi"))
    child = home.agent("child", start="parent")
    child.commit(child.checkout.replace(LIB, "def greet():", "def greet(name=''):"))
    home.push_to_main({"later.txt": "x\n"})
    child.checkout.brain("catch-up")
    parent.checkout.stage(saying("hi there"))
    parent.git("commit", "-q", "--amend", "--no-edit")
    child.checkout.write({"README.md": "unfinished\n"})

    assert "Moved its own commits onto parent" in child.checkout.brain("catch-up", *named).out

    assert "greet(name=''):\n    return \"hi there\"" in child.checkout.read(LIB)
    assert child.checkout.read("README.md") == "unfinished\n"
    assert child.checkout.read("later.txt") == "x\n"
    child.edit("name=''", "name=None", LIB)
    child.commit()
    assert home.land("parent", "child")["failed"] == []


def test_a_child_moves_onto_the_squash_of_its_parent(squashing):
    home = squashing
    parent = home.finished("parent", saying("hi"))
    child = home.finished("child", {"child.txt": "x\n"}, start="parent")
    parent.commit(saying("hi there"))
    home.land("parent")
    child.checkout.brain("catch-up")
    assert child.checkout.rev("HEAD^") == home.main


def test_a_stack_with_no_record_is_moved_by_the_reflog(home):
    home.branch("parent", saying("hi"))
    home.branch("child", {"child.txt": "x\n"}, start="parent")
    home.git("switch", "-q", "parent")
    home.commit(saying("hi there"), "--amend")
    home.git("switch", "-q", "child")
    home.brain("catch-up", "parent")
    assert home.rev("child^") == home.rev("parent")


@pytest.mark.parametrize("ignored", ["", "new.txt"])
def test_an_untracked_file_in_the_way_is_kept(home, ignored):
    alpha = home.agent("alpha")
    alpha.commit({".gitignore": ignored})
    alpha.checkout.write({"new.txt": "mine\n", "README.md": "unfinished\n"})
    before = state(alpha.checkout)
    home.push_to_main({"new.txt": "theirs\n"})
    assert "new.txt" in alpha.checkout.brain("catch-up", code=2).err
    assert (state(alpha.checkout), alpha.checkout.read("new.txt")) == (before, "mine\n")


def test_what_comes_from_the_target_is_not_judged_as_the_branch_s_own(world, home):
    alpha = home.finished("alpha", {"migrations/0002_own.sql": "x\n"}).checkout
    other = Project(world, world.clone("other", install=False).path)
    other.push_to_main({"migrations/0002_first.sql": "x\n", POLICY: home.read(POLICY) + "# x\n"})
    alpha.brain("catch-up")
    assert "git mv migrations/0002_own.sql" in home.brain("land", "alpha", code=1).err


def test_the_step_of_stalled_work_commits_no_conflict(home):
    alpha = home.agent("alpha")
    alpha.commit(saying("hey"))
    home.push_to_main(saying("hi"))
    alpha.checkout.brain("catch-up", code=1)
    alpha.read()
    alpha.end()
    row = work(home)["alpha"]
    assert (row["state"], "conflict" in row["reason"]) == ("stalled", True)
    assert "both modified" in paste(home, row["next"]).out


def test_a_branch_that_does_not_exist(home):
    assert home.brain("catch-up", "none", "--json", code=2).codes == ["unknown-branch"]


def test_a_branch_that_was_wound_back_takes_no_commit_away(home):
    home.branch("first", {"one.txt": "x\n"})
    home.git("switch", "-qc", "second", "first")
    home.git("branch", "-f", "first", "main")
    home.git("switch", "-q", "first")
    home.commit({"other.txt": "x\n"})
    home.git("switch", "-q", "second")
    home.brain("catch-up", "first")
    assert home.read("one.txt") == home.read("other.txt")


def test_a_move_drops_nothing_that_a_merge_commit_added(squashing):
    home = squashing
    home.finished("parent", saying("hi"))
    child = home.finished("child", {"child.txt": "x\n"}, start="parent").checkout
    home.push_to_main({"later.txt": "x\n"})
    child.git("merge", "--no-commit", "origin/main")
    child.commit({"fix.txt": "x\n"})
    home.land("parent")
    paste(child, only_step(child.brain("catch-up", code=2).err))
    child.brain("catch-up")
    assert child.git("diff", "--name-only", home.main).out.split() == ["child.txt", "fix.txt"]


@pytest.mark.parametrize("is_stopped", [False, True])
def test_part_of_a_file_stays_staged_and_so_does_an_intent_to_add(home, is_stopped):
    alpha = home.finished("alpha", {"own.txt": "x\n"}).checkout
    alpha.stage(alpha.replace(LIB, "import os", "import staged"))
    alpha.write(alpha.replace(LIB, "staged", "later") | {"new.txt": "x\n"})
    alpha.git("add", "-N", "new.txt")
    home.push_to_main(saying("hi"))
    if is_stopped:
        home.script(".git/hooks/pre-merge-commit", "#!/bin/sh\nexit 1\n")
    alpha.brain("catch-up", code=3 if is_stopped else 0)
    assert alpha.git("status", "--short").out == f"MM {LIB}\n A new.txt\n"
    assert "+import staged" in alpha.git("diff", "--cached").out


def test_a_shallow_clone_lands_and_catches_up(world, home):
    for name in ("one", "two"):
        home.git("push", "-q", "--no-verify", "origin", home.branch(name, {name: "x"}))
    for number in range(2):
        home.push_to_main({f"later{number}": "x"})
    assert "one landed" in world.clone("shallow", "--depth=1").brain("land", "one").out
    on_its_branch = world.clone("other", "--depth=1", "-b", "two")
    on_its_branch.brain("catch-up")
    assert on_its_branch.read("one") == "x"
