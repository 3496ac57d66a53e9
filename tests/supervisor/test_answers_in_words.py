"""Options, notes and second thoughts on Telegram."""

import pytest

from brain.decisions.model import Decision
from brain.supervisor.telegram.answers import split_answer
from tests.bot_api import GROUP, OWNER

OPTIONS = ("--option", "Postgres", "--option", "SQLite, for now")


def told(asker):
    (signal,) = asker.inbox()
    return signal["message"]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Yes, but keep /v1. Merci à toi", ("yes", "but keep /v1. Merci à toi")),
        ("yes only on staging", ("yes", "only on staging")),
        ("NON\ntrop cher", ("no", "trop cher")),
        ("no - too dear", ("no", "too dear")),
        ("OUI !", ("yes", "")),
        ("no problem", None),
        ("yes or no", None),
        ("yes to which one?", None),
        ("yesterday", None),
    ],
)
def test_a_reply_starts_with_its_answer(text, read):
    assert split_answer(Decision("d-1", "question", "", "", "", 0, 0), text) == (read or (text, ""))


def test_an_option_is_tapped_in_a_group_and_a_reply_is_its_note(a, telegram, supervise):
    group = {"BRAIN_TELEGRAM_CHAT_ID": str(GROUP), "BRAIN_TELEGRAM_USERS": str(OWNER)}
    asked = a.brain("ask", "Which database?", *OPTIONS, "--json").json["id"]
    supervise(**group)
    (question,) = telegram.rings
    assert f"/option2_{asked.replace('-', '_')}@brain_bot — SQLite, for now" in question["text"]
    assert question["reply_markup"]["keyboard"][0][0]["text"].startswith("/answer@brain_bot ")
    telegram.tap(question, "option2", chat=GROUP)
    telegram.type("Until we have Two servers", chat=GROUP, reply_to=question)
    supervise(**group)
    assert "answered SQLite, for now by Owner" in (said := told(a))
    assert 'Note: "Until we have Two servers"' in said


def test_a_reply_gives_an_option_and_a_note(a, telegram, supervise):
    a.brain("ask", "Which database?", *OPTIONS)
    supervise()
    telegram.type("postgres because we run one", reply_to=telegram.rings[0])
    supervise()
    assert "answered Postgres" in (said := told(a))
    assert 'Note: "because we run one"' in said


@pytest.mark.parametrize(("edited", "answer"), [("/no {}", "no"), ("let me think", None)])
def test_an_edit_before_the_pass_replaces_the_answer(a, telegram, supervise, edited, answer):
    asked = a.brain("ask", "Pay?", "--json").json["id"]
    telegram.edit(telegram.type(f"/yes {asked}"), edited.format(asked))
    supervise()
    assert len(a.status()["decisions"]) == (not answer)
    assert [f"answered {answer}" in s["message"] for s in a.inbox()] == [True] * bool(answer)


def test_an_edit_after_the_pass_is_told_that_it_came_too_late(a, telegram, supervise):
    asked = a.brain("ask", "Pay?", "--json").json["id"]
    first = telegram.type(f"/yes {asked}")
    supervise()
    telegram.edit(first, f"/no {asked}")
    supervise()
    assert telegram.texts(asked) == [f"{asked} was already answered: YES."]


def test_a_reaction_does_not_turn_a_no_into_a_yes(a, telegram, supervise):
    asked = a.brain("ask", "Pay?", "--json").json["id"]
    first = telegram.type(f"/yes {asked}")
    telegram.type(f"/no {asked}")
    telegram.react(first)
    supervise()
    assert ["answered no" in signal["message"] for signal in a.inbox()] == [True]


def test_nor_does_one_that_comes_after_the_pass_revive_a_yes(a, telegram, supervise):
    asked = a.brain("ask", "Pay?", "--json").json["id"]
    first, last = telegram.type(f"/yes {asked}"), telegram.type(f"/defer {asked}")
    supervise()
    sent = len(telegram.sent)
    for message in (last, first):
        telegram.react(message)
    supervise()
    telegram.edit(first, f"/yes {asked} after all")
    supervise()
    assert (len(a.status()["decisions"]), len(telegram.sent)) == (1, sent)


@pytest.mark.parametrize(("count", "letter"), [(6, "x"), (19, "語")])
def test_eight_questions_with_long_options_are_all_sent(a, telegram, supervise, count, letter):
    options = [f"{letter * 190} {n}" for n in range(count)]
    for n in range(8):
        a.brain("ask", f"Which, for {n}?", *(f"--option={each}" for each in options))
    supervise()
    assert len(telegram.rings) == 8

    keyboard = telegram.sent[-1]["reply_markup"]["keyboard"]
    *_, last_option, _defer = (button["text"] for row in keyboard for button in row)
    telegram.type(last_option)
    supervise()
    (answer,) = a.inbox()
    assert answer["message"].endswith(f'{options[-1]} by Owner (Telegram): "Which, for 7?"')
