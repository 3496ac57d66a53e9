"""The page in headless Chromium."""

from playwright.sync_api import expect

from tests.web.browser import card, next_poll, overflow, press, tab
from tests.web.conftest import INTENT, MESSAGE

LAB_TABS = ("Registry", "Stream", "Inspector", "Validator", "Scenarios")


def test_the_board_is_live_and_shows_markup_as_text(team, serve, visit):
    page = visit(serve(team).url)
    expect(card(page, "Claims")).to_contain_text(INTENT)
    expect(card(page, "Signals")).to_contain_text(MESSAGE)
    expect(card(page, "Waits")).to_contain_text("latecomer")
    expect(card(page, "Sessions")).to_contain_text("team_worker")
    expect(card(page, "Open questions")).to_contain_text("Postgres or SQLite?")
    asked = team.status("--no-sync")["decisions"]
    commands = [f"brain answer {each['id']} {word}" for each in asked for word in each["options"]]
    expect(card(page, "Open questions").locator("code")).to_have_text(commands)
    expect(card(page, "Entry health")).to_contain_text("1 trusted")
    assert page.locator("main img, main script, main b").count() == 0
    assert (page.title(), "token" in page.url) == ("(1) git-brain", False)

    team.write(team.replace(".brain/Memory/deploys.md", "from main", "from anywhere"))
    team.brain("claim", "docs/", "--intent", "write the guide")
    next_poll(page)
    expect(card(page, "Claims")).to_contain_text("write the guide")
    expect(card(page, "Entry health")).to_contain_text("1 tampered")


def test_mission_control(shared, visit):
    page = visit(shared.url)
    tab(page, "Mission Control").click()
    current, packet = page.locator("[aria-current=step]"), card(page, "Packet preview")
    expect(current.locator("strong")).to_have_text("tasking")
    expect(page.locator(".flowmap .gate", has_text="concept_approved")).to_contain_text("pass")
    expect(card(page, "Blockers")).to_contain_text("tasks_done")
    expect(card(page, "Tasks").get_by_role("row", name="billing")).to_contain_text("blocked")
    expect(packet).to_contain_text("task.take")
    packet.get_by_label("Role").select_option("team_leader")
    expect(packet).to_contain_text("task.dispatch")
    page.get_by_label("Mission", exact=True).select_option("export")
    expect(current.locator("strong")).to_have_text("concept")
    expect(packet).not_to_contain_text("task.dispatch")
    page.reload()  # the token has left the address, and must still be known
    expect(current.locator("strong")).to_have_text("concept")


def test_the_lab_s_five_tabs(team, serve, visit):
    page = visit(serve(team).url + "#lab")
    expect(card(page, "Declared events")).to_contain_text("file.changed")

    tab(page, "Inspector").click()
    press(card(page, "Event"), "Inspect")
    expect(card(page, "Bindings")).to_contain_text("opens the card automation_change")
    page.get_by_label("Event as JSON").fill("{oops")
    press(card(page, "Event"), "Inspect")
    expect(card(page, "Bindings")).to_contain_text("cannot read this as JSON")

    tab(page, "Stream").click()
    press(card(page, "Observed events").get_by_role("row", name="claim.").first, "Inspect")
    expect(card(page, "Bindings")).to_contain_text("miss")

    tab(page, "Scenarios").click()
    press(page, "Dry run")
    expect(card(page, "Outcome")).to_contain_text("cannot land")
    page.get_by_label("Scenario name").fill("unplanned")
    press(page, "Save")
    saved = card(page, "Saved scenarios").get_by_role("row", name="unplanned")
    expect(saved).to_contain_text("pass")
    assert "lands: false" in team.read(".brain/guardian/scenarios/unplanned.yml")
    team.write(team.replace(".brain/guardian/pack.yml", '["**"]', '["docs/**"]'))
    press(page, "Replay all")
    expect(saved).to_contain_text("fail")
    press(saved, "Run")
    expect(card(page, "Outcome")).to_contain_text("lands is True, not False")
    press(saved, "Open")
    press(page, "Save")
    expect(card(page, "Outcome")).to_contain_text("its expect fails")
    editor = page.get_by_label("Scenario as JSON")
    editor.fill(editor.input_value().replace('"lands": false', '"lands": true'))
    press(page, "Save")
    expect(saved).to_contain_text("pass")

    tab(page, "Validator").click()
    expect(card(page, "Pack").locator(".badge").first).to_have_text("valid")
    team.write(team.replace(".brain/guardian/pack.yml", "initial: concept", "initial: concpet"))
    press(page, "Validate again")
    expect(card(page, "Pack")).to_contain_text("concpet")


def test_the_lab_never_writes_over_what_it_did_not_show(team, serve, visit):
    odd, torn = (f".brain/guardian/scenarios/{name}.yml" for name in ("odd", "torn"))
    written = "descripton: Mine\nchanges: {src/a.py: added}\nexpect: {lands: false}\n"
    team.write({odd: written, torn: "changes: [\n"})
    page = visit(serve(team).url + "#lab")
    tab(page, "Scenarios").click()
    saved, editor = card(page, "Saved scenarios"), page.get_by_label("Scenario as JSON")
    expect(saved.get_by_role("row", name="torn")).to_contain_text("Mend its file")
    press(saved.get_by_role("row", name="odd"), "Open")
    press(page, "Save")
    expect(card(page, "Outcome")).to_contain_text("descripton")
    assert team.read(odd) == written

    editor.fill(editor.input_value().replace("descripton", "description"))
    team.write({odd: (edited := written.replace("descripton: Mine", "description: Theirs"))})
    press(page, "Save")
    expect(card(page, "Outcome")).to_contain_text("has changed since it was opened")
    assert team.read(odd) == edited

    expect(saved).to_contain_text("Theirs")
    press(saved.get_by_role("row", name="odd"), "Open")
    for old, new in (("Theirs", "Ours"), ("Ours", "Again")):
        editor.fill(editor.input_value().replace(old, new))
        press(page, "Save")
        expect(saved).to_contain_text(new)
    assert "src/a.py: added" in team.read(odd)


def test_the_keyboard_reaches_every_tab_and_each_fits_a_narrow_screen(shared, visit):
    page = visit(shared.url)
    page.set_viewport_size({"width": 390, "height": 800})

    def check(name):
        expect(tab(page, name)).to_be_focused()
        expect(tab(page, name)).to_have_attribute("aria-selected", "true")
        expect(page.get_by_text("Loading…").filter(visible=True)).to_have_count(0)
        assert overflow(page) == 0, name

    keys = ["Tab", "ArrowRight", "End", "Tab", *["ArrowRight"] * 5]
    names = ["Board", "Mission Control", "Event Lab", *LAB_TABS, "Registry"]
    for key, name in zip(keys, names, strict=True):
        page.keyboard.press(key)
        check(name)


def test_empty_states_and_errors_say_what_to_do(world, a, serve, visit):
    world.go_offline()
    served = serve(a)
    page = visit(served.url)
    expect(card(page, "Claims")).to_contain_text("No claims")
    tab(page, "Mission Control").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("brain guardian init")
    a.brain("guardian", "init")
    next_poll(page)
    expect(page.get_by_role("tabpanel")).to_contain_text("brain mission new")
    expect(page.locator("#trouble")).to_contain_text("origin is unreachable")
    visit(served.url + "wrong")
    expect(page.locator("#trouble")).to_contain_text("the token is missing or wrong")
    served.stop()
    next_poll(page)
    expect(page.locator("#trouble")).to_contain_text("the server does not answer")
