import pytest

from tests.world import TOKEN


@pytest.fixture
def a(a):
    a.brain("start")
    return a


def editing(checkout, script):
    checkout.script("../editor", f"#!/bin/sh\n{script}\n")
    return checkout.with_env(GIT_EDITOR=str(checkout.path.parent / "editor"))


@pytest.mark.parametrize("message", ["fix: the parser", "#123 Fix it", "Subject\n\n---\nBody"])
def test_the_message_is_kept_and_labelled_even_with_no_verify(a, message):
    a.commit({TOKEN: "x\n"}, "--no-verify", message=message)
    assert a.git("log", "-1", "--format=%B").out == f"{message}\n\nBrain-Session: {a.session}\n\n"


def test_other_trailers_are_kept_and_an_amend_adds_no_second_label(a):
    a.commit({TOKEN: "x\n"}, "--signoff")
    a.git("commit", "-q", "--amend", "--no-edit")
    trailers = a.git("log", "-1", "--format=%(trailers:keyonly)").out.split()
    assert trailers == ["Signed-off-by", "Brain-Session"]


def test_a_message_written_in_an_editor_is_labelled(a):
    a.stage({TOKEN: "x\n"})
    editing(a, '{ echo Typed; cat "$1"; } >"$1.new" && mv "$1.new" "$1"').git("commit", "-qv")
    assert a.git("log", "-1", "--format=%B").out == f"Typed\n\nBrain-Session: {a.session}\n\n"


def test_an_empty_or_untouched_message_still_aborts(a):
    a.stage({TOKEN: "x\n"})
    a.git("commit", "-m", "", code=1)
    editing(a, "true").git("commit", "-v", code=1)
    a.write({"../template": "Ticket: \n"})
    editing(a, "true").git("-c", "commit.template=../template", "commit", code=1)


def test_merges_are_labelled_and_replayed_commits_are_not_relabelled(a):
    other = a.worktree("other")
    other.commit({"unlabelled.py": "x\n"})
    other.brain("start")
    other.commit({"labelled.py": "x\n"})
    a.commit({TOKEN: "x\n"})
    a.git("cherry-pick", "other~1", "other")
    a.git("rebase", "-q", "--force-rebase", "HEAD~2")
    assert (a.trailer("HEAD~1"), a.trailer()) == ("", other.session)
    a.git("merge", "-q", "-m", "Merge other", "other")
    assert a.git("log", "-1", "--format=%B").out == f"Merge other\n\nBrain-Session: {a.session}\n\n"


@pytest.mark.parametrize("editor", ["true", ":"])
@pytest.mark.parametrize(
    "options", [["-t", "../template"], ["-s"], ["-s", "-t", "../template"], []]
)
def test_a_label_never_makes_an_unwritten_message_pass(a, editor, options):
    a.stage({TOKEN: "x\n", "../template": "Ticket: \n"})
    assert "Aborting commit" in a.with_env(GIT_EDITOR=editor).git("commit", *options, code=1).err


def test_a_template_that_was_filled_in_is_labelled(a):
    a.stage({TOKEN: "x\n", "../template": "Ticket\n"})
    editing(a, 'echo "Ticket 12" >"$1"').git("commit", "-qt", "../template")
    assert a.trailer() == a.session
