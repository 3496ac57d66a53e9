"""A made-up secret, planted wherever text can be put, stays on its machine."""

import json

import pytest

from tests.agents.running import Agent
from tests.core.test_withholding import COMMIT, RANDOM
from tests.world import POLICY, TOKEN

SECRET = "ghp_" + RANDOM
ORDINARY = f"Vérifier l'accès : {COMMIT}, dans src/auth/token.py"
SHARED = "claims: {auto: shared}\n"


def published(world, telegram):
    objects = world.remote.git("cat-file", "--batch-all-objects", "--batch").out
    return objects + json.dumps(telegram.sent, ensure_ascii=False)


def has_leaked(text):
    """Even in part, or in the lower case of a session's id."""
    return any(RANDOM[at : at + 8].lower() in text.lower() for at in range(len(RANDOM) - 7))


def test_a_planted_secret_is_neither_on_the_remote_nor_in_telegram(world, telegram, supervise):
    a = world.project(policy=SHARED + f"invariants: [{TOKEN}]\n")
    b = world.clone("b")
    b.brain("start")
    assert "secret-withheld" in a.brain("start", "--intent", SECRET, "--json").codes
    Agent(a).start().write(f'KEY = "{SECRET}"\n', "src/auth/login.py")
    a.brain("claim", "README.md", "--intent", f"rotate {SECRET}")
    a.brain("signal", "INFO", f"{ORDINARY} {SECRET}", "--to", "all")
    options = ("--option", f"keep {SECRET}", "--option", "drop", "--context", SECRET)
    asked = a.brain("ask", f"Use {SECRET}? {ORDINARY}", *options, "--impact", SECRET, "--json").json
    a.commit({"new.txt": "\n"} | {"src/auth/login.py": "x\n"}, message="x" * 80 + f" {SECRET}")
    a.stage(a.replace(TOKEN, "line 2\n", f"{'x' * 140} {SECRET}\n"))
    a.brain("ask", "--change", TOKEN)
    a.brain("handoff", b.session, "--note", SECRET)
    a.with_env(**telegram.env).brain("notify", f"Deployed with {SECRET}")
    supervise()
    free, change = telegram.rings
    telegram.type(f"{'x ' * 90}{SECRET}", reply_to=change)
    telegram.type(f"drop, and use {SECRET}", reply_to=free)
    supervise()

    assert not has_leaked(published(world, telegram))
    assert all("was withheld" in each["text"] for each in (free, change))
    assert "was withheld" in asked["decision"]["excerpt"]
    assert f"Use [withheld]? {ORDINARY}" in free["text"]
    assert f"{ORDINARY} [withheld]" in [signal["message"] for signal in b.inbox()]
    assert "and use [withheld]" in a.brain("inbox").out


@pytest.mark.parametrize("secret", ["sk-" + COMMIT[:32], f"DB_TOKEN={COMMIT[:12]}"])
def test_no_session_is_named_after_a_secret_and_no_event_has_it(world, telegram, secret):
    a = world.project(policy=SHARED)
    a.brain("claim", "README.md", "--intent", secret)
    assert "withheld" in a.session
    assert COMMIT[:8] not in published(world, telegram) + a.brain("log", "--json").out


def test_an_untracked_files_name_stays_in_its_clone(world, telegram, supervise):
    a = world.project(policy=SHARED)
    agent = Agent(a).start()
    agent.shell(f"echo scratch > {SECRET}.txt; echo more >> README.md")
    a.brain("sync")
    supervise()
    assert "README.md" in world.remote.git("log", "brain-ledger").out
    assert not has_leaked(published(world, telegram))


def test_a_write_from_the_outbox_is_filtered_too(world, a, telegram):
    world.go_offline()
    a.brain("signal", "INFO", f"use {SECRET}", "--to", "all")
    world.go_online()
    a.brain("sync")
    assert "use [withheld]" in published(world, telegram)
    assert not has_leaked(published(world, telegram))


def test_a_signed_answer_counts_though_its_note_was_filtered(a, b, owner):
    asked = b.brain("ask", "Which key?", "--json").json["id"]
    owner.at(a).brain("answer", asked, "yes", "--note", f"use {SECRET}")
    (signal,) = b.inbox()
    assert 'Note: "use [withheld]"' in signal["message"]


def test_the_check_publishes_no_secret_that_a_finding_quotes(world, a):
    a.git("switch", "-qc", "work")
    a.commit({POLICY: f"claims: {{ttl: {SECRET}}}\n"}, "--no-verify")
    summary, sarif = world.root / "summary.md", world.root / "check.sarif"
    in_ci = a.with_env(GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(summary))
    check = ("check", "--base", "main", "--sarif", sarif)
    assert SECRET in a.brain(*check, code=1).text
    logs = [in_ci.brain(*check, *form, code=1).text for form in ([], ["--json"])]
    for text in (*logs, summary.read_text(), sarif.read_text()):
        assert ("withheld" in text, has_leaked(text)) == (True, False)


@pytest.mark.parametrize("policy", [SHARED, ""])
def test_only_text_that_could_hold_a_secret_loads_the_library(world, policy):
    path = "src/authentication/providers/session_tokens.py"
    a = world.project({path: "one\n"}, policy=policy).with_env(PYTHONPROFILEIMPORTTIME="1")
    a.git("switch", "-qc", "feature/rotate-all-the-session-tokens")
    with world.without_senders():
        said = Agent(a).write("two\n", path) + a.commit({}).text
        said += a.run("brain", "claim", path, "--intent", "rotate the tokens").text
        said += a.run("brain", "release").text
    assert ("brain.ledger.writing" in said, "detect_secrets" in said) == (True, False)
    assert "detect_secrets" in a.run("brain", "start", "--intent", SECRET).text
