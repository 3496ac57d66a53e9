"""The board of work, its alarms and its answers: by keyboard, in the dark, and at 390 px."""

import re

import pytest
from playwright.sync_api import expect

from tests.running.steps import add
from tests.sharing.team import APP, NUMBERED
from tests.web.browser import card, next_poll, overflow
from tests.work.steps import started
from tests.world import TOKEN, eventually, finish

TESTS = "landing:\n  test: 'test ! -e bad && until test ! -e \"$HOME/hold\"; do sleep 0.1; done'\n"


@pytest.fixture
def phone(visit):
    def open_page(url):
        page = visit(url)
        page.set_viewport_size({"width": 390, "height": 700})
        page.emulate_media(color_scheme="dark")
        return page

    return open_page


def lane(page, name):
    return card(page, "Work").get_by_role("group", name=name)


def test_work_goes_from_the_backlog_to_landed_and_an_alarm_ends_with_its_step(world, serve, phone):
    a = world.project({APP: NUMBERED}, policy=TESTS)
    first = add(a, "Mend <b>line</b> ten")
    add(a, "Announce it", "--after", first)
    holder, waiter, clumsy = (started(a.worktree(name)) for name in ("alpha", "beta", "gamma"))
    holder.checkout.brain("task", "take", first)
    holder.change(10)
    holder.commit()
    waiter.change(10, code=2)
    clumsy.commit({"bad": "x\n"})
    for each in (holder, clumsy):
        each.end()
    a.brain("land", "gamma", code=1)
    page = phone(serve(a).url)
    expect(lane(page, "Backlog")).to_contain_text(f"it comes after {first}")
    expect(lane(page, "In progress")).to_contain_text("Waits for alpha")
    expect(lane(page, "Stopped")).to_contain_text(re.compile("failed.*gamma.*test", re.S))
    expect(lane(page, "Ready")).to_contain_text("Mend <b>line</b> ten")
    assert overflow(page) == 0

    (hold := world.root / "home/hold").touch()
    landing = a.start("sh", "-c", card(page, "Left waiting").locator(".command code").inner_text())
    expect(lane(page, "Ready")).to_contain_text("landing")
    hold.unlink()
    finish(landing).expecting(0)
    expect(lane(page, "Landed")).to_contain_text(re.compile("alpha.*Mend", re.S))
    expect(card(page, "Left waiting")).to_have_count(0)


def test_an_answer_that_comes_second_says_which_stands_and_keeps_its_note(a, serve, phone):
    asked = a.brain("ask", "Drop the table?", "--json").json["id"]
    questions = card(page := phone(serve(a, "--allow-answers").url), "Open questions")
    questions.get_by_label("Note").fill("It has our invoices")
    a.brain("answer", asked, "yes")
    expect(questions).to_contain_text("no longer open")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(questions.get_by_role("alert")).to_contain_text("was answered yes by Tester")
    page.clock.fast_forward(60_000)
    expect(questions.get_by_label("Note")).to_have_value("It has our invoices")
    questions.get_by_role("button", name="Dismiss").press("Enter")
    expect(questions.get_by_role("listitem")).to_have_count(0)


def test_a_slow_answer_shows_its_progress_and_nothing_moves_under_the_pointer(
    world, a, serve, phone
):
    for question in ("Use tabs?", "Drop the database?"):
        a.brain("ask", question)
    world.remote.script("hooks/pre-receive", "#!/bin/sh\nuntil [ -e ../go ]; do sleep 0.1; done\n")
    questions = card(page := phone(serve(a, "--allow-answers").url), "Open questions")
    buttons = questions.get_by_role("button", name="yes")
    expect(buttons).to_have_count(2)
    place = buttons.last.bounding_box()
    buttons.first.click()
    expect(questions).to_contain_text("Sending yes")
    (world.root / "go").touch()
    expect(questions).to_contain_text("Answered yes")
    page.clock.fast_forward(60_000)
    expect(questions.locator(".count")).to_have_text("1")
    assert buttons.bounding_box() == place
    page.mouse.down()
    page.mouse.up()
    assert len(a.status()["decisions"]) == 1


def test_what_is_cut_says_so_and_a_bare_name_is_found(a, serve, phone):
    for number in range(23):
        a.with_env(BRAIN_SESSION=f"s{number}").brain("claim", f"src/auth/f{number}.py")
        a.brain("signal", "INFO", f"Number {number}", "--to", "all")
    a.brain("claim", TOKEN)
    a.with_env(BRAIN_SESSION="waiter").brain("claim", "src/", "--queue", code=1)
    for _ in range(2):
        a.with_env(BRAIN_SESSION="busy").brain("claim", "docs/")
        a.with_env(BRAIN_SESSION="busy").brain("release")
    page = phone((served := serve(a)).url)
    expect(card(page, "Waits")).to_contain_text("And 19 more")
    expect(card(page, "Signals")).to_contain_text(re.compile(r"And \d more\."))
    page.get_by_label("Path", exact=True).press_sequentially("Token.py")
    expect(card(page, "Who holds a path")).to_contain_text(re.compile(f"{TOKEN}.*held", re.S))
    assert overflow(page) == 0

    page.goto(page.url.partition("#")[0] + "#lab/stream")
    expect(card(page, "Observed events")).to_contain_text(re.compile(r"And \d+ more\."))
    page.keyboard.press("End")
    eventually(lambda: page.evaluate("scrollTo(0, 3000), scrollY") > 700)
    served.stop()
    next_poll(page)
    expect(page.get_by_text("the server does not answer").first).to_be_in_viewport()
