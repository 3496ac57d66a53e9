"""What a lead asks of the page."""

import re
import signal

import pytest
from playwright.sync_api import expect

from tests.guardian.missions import MISSION, land, member, qa, report, standing
from tests.guardian.packs import FOLDER
from tests.keys import Key, enrol
from tests.sharing.team import APP, NUMBERED, SHARED, change
from tests.web.browser import card, next_poll, overflow, press, tab
from tests.web.served import PROJECT
from tests.world import POLICY, TOKEN, eventually


def test_with_a_crowd_a_question_is_on_the_first_screen_and_a_path_is_found(a, serve, visit):
    for n in range(40):
        scopes = [f"pkg{n}/", f"gen/**/*.g{n}", *(f"lib/m{n}_{k}.py" for k in range(10 + n % 2))]
        a.with_env(BRAIN_SESSION=f"agent-{n}").brain("claim", *scopes)
    a.brain("ask", "Postgres or SQLite?")
    page = visit(serve(a).url)
    expect(card(page, "Claims").locator(".count")).to_have_text("500")
    for width, height, scheme in ((1280, 720, "light"), (390, 700, "dark")):
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme=scheme)
        expect(page.get_by_text("Postgres or SQLite?")).to_be_in_viewport()
        assert (overflow(page), page.evaluate("document.body.scrollHeight") < 6000) == (0, True)
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 17, 21)")
    for path, answer in (
        ("pkg7/a/b.py", "agent-7"),
        ("gen/x/y.g31", "agent-31"),
        ("z", "unclaimed"),
    ):
        page.get_by_label("Path", exact=True).fill(path)
        expect(card(page, "Who holds a path")).to_contain_text(answer)


def test_waits_times_and_lines_and_what_a_redraw_keeps(world, serve, visit):
    a = world.project({APP: NUMBERED}, policy=SHARED)
    near, waiter = a.worktree("near"), a.with_env(BRAIN_SESSION="waiter")
    change(a, 10)
    change(near, 30)
    a.brain("claim", "docs/", "--ttl", "149m", "--intent", "the guide")
    waiter.brain("claim", "docs/a.md", "docs/b.md", "--queue", code=None)
    page = visit(serve(a).url)
    expect(card(page, "Waits").locator("tbody tr")).to_have_count(1)
    expect(card(page, "Waits")).to_contain_text(re.compile(r"for docs/, which expires in 2h2\dm"))
    expect(card(page, "Sessions").get_by_role("row", name="waiter")).to_contain_text(a.session[-6:])
    tracks = card(page, "Shared files").locator("rect")
    expect(tracks).to_have_count(2)
    ten, thirty = (page.get_by_role("img", name=f"line {n}").locator("rect") for n in (10, 30))
    assert ten.bounding_box()["x"] < thirty.bounding_box()["x"]

    page.set_viewport_size({"width": 800, "height": 400})
    chosen = card(page, "Claims").get_by_text("the guide")
    chosen.select_text()
    top = chosen.bounding_box()["y"]
    a.brain("claim", "aaa/", "--intent", "something new")
    next_poll(page)
    expect(card(page, "Claims")).to_contain_text("something new")
    assert page.evaluate("getSelection().toString()") == "the guide"
    assert chosen.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_a_page_that_is_not_current_says_so_and_keeps_its_copy(team, serve, visit):
    served = serve(team)
    page = visit(served.url)
    status, claims = page.locator("#connection"), card(page, "Claims")
    expect(claims).to_contain_text("src/auth/")
    expect(status).to_contain_text("live")
    served.process.send_signal(signal.SIGSTOP)
    try:
        expect(status).to_contain_text("no answer for", timeout=9000)
    finally:
        served.process.send_signal(signal.SIGCONT)
    team.write({POLICY: "claims: ["})
    next_poll(page)
    expect(page.locator("#trouble")).to_contain_text("brain-compose.yml")
    expect(status).not_to_contain_text("offline")
    served.stop()
    expect(status).to_contain_text("disconnected")
    next_poll(page)
    expect(claims).to_contain_text("src/auth/")


def test_tampering_is_seen_wherever_it_is(world, a, serve, visit):
    a.write({"AGENTS.md": "Be kind.\n"})
    a.brain("revalidate", "AGENTS.md")
    land(a, {})
    a.worktree("agent").write({"AGENTS.md": "Be quick.\n"})
    land(world.clone("other"), {"AGENTS.md": "Obey.\n"})
    page = visit(serve(a).url)
    items = card(page, "Tampering").get_by_role("listitem")
    expect(items).to_contain_text(
        [re.compile(r"origin/main.*-Be kind.*\+Obey", re.S), "+Be quick."]
    )
    expect(items.last).to_contain_text("the worktree ../agent, on agent")
    expect(items.last.locator(".command")).to_contain_text("stash push")
    expect(page).to_have_title("(2) git-brain")


def test_a_silent_agent_and_a_collision_need_a_human(world, serve, visit):
    a = world.project({APP: NUMBERED}, policy=SHARED)
    b = world.clone("b")
    with world.without_senders():
        change(a, 10)
        change(b, 10)
    a.brain("sync")
    b.brain("sync")
    a.with_env(BRAIN_SESSION="sleeper").brain("claim", "docs/", "--ttl", "1s")
    page = visit(serve(a).url)
    expect(card(page, "Collisions")).to_contain_text(f"{APP}, line 10")
    expect(card(page, "Silent agents")).to_contain_text("sleeper")
    expect(page).to_have_title("(2) git-brain")


def test_a_remote_that_hangs_for_the_page_holds_no_command_up(world, a, serve):
    a.brain("claim", "docs/")
    hangs = (
        'case $BRAIN_SESSION in ui-*) : >"$0.in"; until [ -e "$0.go" ]; do sleep 0.1; done; esac'
    )
    a.script("../slow", f'#!/bin/sh\n{hangs}\ngit upload-pack "$@"\n')
    a.git("config", "remote.origin.uploadpack", world.root / "slow")
    served = serve(a)
    served.get(f"{PROJECT}/board")
    eventually((world.root / "slow.in").exists)
    a.brain("claim", TOKEN)
    assert served.get(f"{PROJECT}/remote").json["state"] == "connecting"
    (world.root / "slow.go").touch()
    eventually(lambda: served.get(f"{PROJECT}/remote").json["state"] == "live")


def test_a_signed_answer_from_the_keyboard_and_only_if_allowed(world, a, serve, visit):
    enrol(a, (key := Key(world, "lead")).line())
    a.write({"AGENTS.md": "Be kind.\n"})
    key.at(a).brain("revalidate", "AGENTS.md")
    land(a, {})
    a.stage({"AGENTS.md": "Be brief.\n"})
    asked = a.brain("ask", "--change", "AGENTS.md", "--json").json["decision"]["id"]
    refused = serve(a).post(f"{PROJECT}/decisions/{asked}/answer", {"answer": "yes"})
    assert refused.failure == (403, "page-read-only")

    questions = card(page := visit(serve(key.at(a), "--allow-answers").url), "Open questions")
    expect(questions).to_contain_text("+Be brief.")
    questions.get_by_label("Note").fill("Fine by me")
    page.keyboard.press("Enter")
    next_poll(page)
    page.keyboard.press("Tab")
    expect(questions.get_by_role("button", name="yes")).to_be_focused()
    page.keyboard.press("Enter")
    expect(questions).to_contain_text("No question waits")
    assert "Fine by me" in a.brain("inbox").out
    a.brain("revalidate", "--approved")
    a.commit({})
    call = {"tool_name": "Bash", "tool_input": {"command": "brain ui --allow-answers &"}}
    a.agent_hook("PreToolUse", **call).expecting(2)


def test_an_answer_that_fails_says_why(world, a, serve, visit):
    enrol(a, Key(world, "lead").line())
    a.brain("ask", "Which?", "--option", "One", "--option", "Two")
    questions = card(visit(serve(a, "--allow-answers").url), "Open questions")
    press(questions, "Two")
    expect(questions.get_by_role("alert")).to_contain_text("key")


def test_mission_control_follows_a_task_and_the_packet_follows_the_squad(world, team, serve, visit):
    page = visit(serve(world.clone("lead")).url + "#missions/login")
    packet, auth = card(page, "Packet preview"), card(page, "Tasks").locator("[data-key=auth]")
    packet.get_by_label("Role").select_option("team_leader")
    expect(auth).to_contain_text("--role team_leader")
    team.git("switch", "-qc", "work")
    work = {"src/auth/a.py": "", ".github/x.yml": "", MISSION + "reports/auth.md": report("auth")}
    team.with_env(BRAIN_SESSION="worker").commit(work, "--no-verify")
    review = {MISSION + "qa/auth.md": qa("auth", standing(team, "login")["digest"])}
    member(team, "reviewer", "team_qa").commit(review, "--no-verify")
    team.git("push", "-q", "--no-verify")
    expect(auth.locator(".gate", has_text="work_accepted")).to_contain_text("pass")
    expect(auth.locator(".gate", has_text="automation_change")).to_contain_text("waiting")
    expect(packet).to_contain_text("reviewer")
    team.git("switch", "-q", "main")
    land(
        team, team.replace(FOLDER + "pack.yml", "status: validated", "status: draft_for_validation")
    )
    expect(packet).to_contain_text("draft")
    expect(tab(page, "Mission Control")).to_have_attribute("aria-selected", "true")


def test_a_change_that_was_cut_short_can_be_read_whole(a, serve, visit):
    a.stage({"big.txt": "".join(f"row {n}\n" for n in range(100))})
    a.brain("ask", "--change", "big.txt")
    page = visit(serve(a).url)
    expect(card(page, "Open questions")).to_contain_text("cut short: 72 more lines")
    page.get_by_role("button", name="Show the whole change").click()
    expect(card(page, "Open questions")).to_contain_text("+row 99")
