"""An answer reaches the work that asked, and no other."""

import pytest

from tests.agents.running import Agent

QUESTION = "May I drop the table?"


@pytest.fixture
def a(world):
    return world.project(policy="claims: {auto: shared}\n")


def ask(checkout, *words):
    return checkout.brain("ask", *(words or [QUESTION]), "--json").json["id"]


@pytest.mark.parametrize("leaves", ["nothing", "uncommitted lines", "no word"])
def test_only_the_agent_that_asked_hears_the_answer(a, b, leaves):
    asker = Agent(a, "asker").start()
    if leaves == "uncommitted lines":
        asker.write("# Mine\n", "README.md")
    asked = ask(a)
    if leaves != "no word":
        asker.end()
    b.brain("answer", asked, "yes", "--note", "Go ahead")

    for place in (a.worktree("other"), a):
        stranger = Agent(place, "stranger").start()
        assert "Go ahead" not in stranger.told + stranger.read() + place.brain("inbox").out
        stranger.write("mine\n", f"{place.path.name}.txt")
        stranger.end()
    assert "Go ahead" not in Agent(a, "stranger").start("resume").told

    assert "Go ahead" in asker.start("resume").told
    assert "Go ahead" not in asker.read()


def test_an_heir_to_the_session_finds_no_answer_in_the_inbox(a, b):
    asker = Agent(a, "asker").start()
    asker.write("# Mine\n", "README.md")
    asked, session = ask(a), a.session
    heir = Agent(a, "heir").start()
    asker.end()
    b.brain("answer", asked, "yes", "--note", "Go ahead")
    for command in ("brain inbox", "brain inbox --all"):
        assert "Go ahead" not in heir.shell(f"{command} >../read") + a.read("../read")
    assert a.session == session
    assert "Go ahead" in asker.start("resume").told
    asker.shell("brain inbox --all >../read")
    assert "Go ahead" in a.read("../read")


def test_a_session_that_starts_later_finds_no_answer_in_its_inbox(a, b):
    asked, session = ask(a), a.session
    a.brain("end")
    b.brain("answer", asked, "defer", "--note", "Tomorrow")
    b.brain("answer", asked, "yes")
    a.brain("start")
    assert a.inbox() == []
    assert len(a.with_env(BRAIN_SESSION=session).inbox()) == 2


def test_the_same_words_from_another_session_are_another_question(a, b):
    first, second = ask(a), ask(b)
    assert (ask(a), first == second) == (first, False)
    a.brain("answer", first, "yes")
    assert (len(a.inbox()), b.inbox()) == (1, [])


def test_all_who_asked_about_one_change_hear_the_answer(a, b):
    for each in (a, b):
        each.stage({"README.md": "# Both\n"})
    (asked,) = {ask(each, "--change", "README.md") for each in (a, b)}
    a.brain("answer", asked, "no")
    assert (len(a.inbox()), len(b.inbox())) == (1, 1)
