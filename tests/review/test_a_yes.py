"""Whatever a human approves then passes; where a yes could not help, nobody is asked."""

import json

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.guardian.missions import land
from tests.pull_requests import verdict
from tests.review.steps import edit, news, project, say_yes
from tests.sharing.team import change, sync
from tests.world import BIN, POLICY, TOKEN, entry, eventually, finish

AGENTS, MEMORY, SKILL = "AGENTS.md", ".brain/Memory/deploys.md", "skills/ship/SKILL.md"
SCRIPT = "skills/ship/run.sh"


def seal(checkout, *options):
    skill = "---\nname: ship\ndescription: Ships\n---\n"
    checkout.write({AGENTS: "Be careful.\n", SKILL: skill, SCRIPT: "true\n"})
    checkout.write({MEMORY: entry(mutability="invariant")})
    checkout.brain("revalidate", AGENTS, SKILL, *options)
    checkout.brain("revalidate", MEMORY)
    land(checkout, {})


def shell(agent, command):
    done = agent.agent_hook("PreToolUse", tool_name="Bash", tool_input={"command": command})
    asks = done.out and json.loads(done.out)["hookSpecificOutput"].get("permissionDecision")
    return "deny" if done.code else asks or "pass"


@pytest.mark.parametrize("claims", ["exclusive", "shared"])
def test_a_yes_lets_exactly_that_change_cross_a_claim(world, claims):
    a = project(world, claims)
    change(a, 2, TOKEN)
    sync(a)
    b = world.clone("b")
    b.stage(edit(b, 2))
    assert f"in the claim of {a.session}" in b.brain("approve", TOKEN).out
    approved = b.read(TOKEN)
    b.commit_refused(edit(b, 2))
    b.commit({TOKEN: approved})
    assert verdict(world, b) == []
    b.git("push", "-q")
    assert "let a change to src/auth/token.py into your claim" in news(a)
    assert a.holder(TOKEN) == a.session


def test_a_yes_crosses_only_the_claim_that_it_named(world, a, b):
    b.stage(edit(b, 2))
    b.brain("approve", TOKEN)
    a.brain("claim", "src/auth/")
    b.git("fetch", "-q")
    b.refused("commit", "-m", "Fix")
    b.brain("ask", "--change", TOKEN)
    assert a.session in say_yes(world.clone("lead"))["question"]
    b.git("fetch", "-q")
    b.commit({})
    b.brain("answer", b.brain("ask", "--change", TOKEN, "--ref", "HEAD", "--json").json["id"], "no")
    assert "A human said no" in b.refused("push")


@pytest.mark.parametrize("is_signed", [False, True])
def test_an_agent_seals_what_was_approved_elsewhere(world, a, b, request, is_signed):
    human = request.getfixturevalue("owner").at(a) if is_signed else a
    seal(human)
    b.git("pull", "-q")
    b.stage({AGENTS: "Be quick.\n", SCRIPT: "false\n"} | b.replace(MEMORY, "main", "release"))
    b.brain("revalidate", "--approved", code=1)
    b.brain("ask", "--change", AGENTS, SCRIPT, MEMORY)
    assert ("needs a terminal" in say_yes(human)["impact"]) == is_signed
    assert "brain revalidate --approved" in news(b)

    b.write({AGENTS: "Be quick!\n"})
    assert b.brain("revalidate", "--approved", "--json").json["revalidated"] == [MEMORY, SKILL]
    b.write({AGENTS: "Be quick.\n"})
    b.brain("revalidate", "--approved")
    b.commit({})
    assert set(b.audit().values()) == {"trusted"}
    assert verdict(world, b) == []
    b.git("push", "-q")


def test_the_tier_is_kept_and_no_other_option_is_taken(a):
    seal(a, "--tier", "1")
    (file,) = (a.path / ".brain/seals").glob("agents-*")
    file.write_text(file.read_text().replace('"trust_tier": 1', '"trust_tier": 0'))
    a.stage({AGENTS: "Be quick.\n"})
    a.brain("approve", AGENTS)
    for more in (["--tier", "0"], ["--all"], ["--allow-hidden"], ["--resign"], [AGENTS]):
        a.brain("revalidate", "--approved", *more, code=2)
    a.brain("revalidate", "--approved")
    assert a.audit()[AGENTS] == "reference"


def test_nobody_is_asked_where_a_yes_could_not_help(world, a):
    seal(a)
    modes = "modes: {prod: {permissions: {personal: read}}}\n"
    land(a, {POLICY: a.read(POLICY) + modes, "me.md": "> **Type:** Personal\n"})
    a.commit({SCRIPT: "tampered unseen\n"}, "--no-verify")
    hopeless = {
        AGENTS: ("Be\u202e quick.\n", "hidden-text"),
        MEMORY: ("No front matter.\n", "entry-invalid"),
        "me.md": ("> **Type:** Personal\nMine.\n", "permission-denied"),
        SKILL: (a.read(SKILL) + "More.\n", "needs-review"),
    }
    for path, (content, code) in hopeless.items():
        a.stage({path: content})
        assert a.brain("ask", "--change", path, "--json", code=1).codes == [code]
    assert a.status()["decisions"] == []
    assert "A yes does not change that" in a.brain("approve", "me.md").err


def test_the_supervisor_signs_no_seal(a, owner, telegram, supervise):
    seal(owner.at(a))
    a.stage({AGENTS: "Be quick.\n"})
    asked = a.brain("ask", "--change", AGENTS, "--json").json["id"]
    telegram.type(f"/yes {asked}")
    supervise(BRAIN_SIGNING_KEY=str(owner.path))
    assert "needs a terminal" in telegram.texts(asked)[0]
    assert len(a.status()["decisions"]) == 1


def test_options_a_note_and_waiting(a, b):
    options = ("--option", "Postgres", "--option=-SQLite")
    asking = a.start("brain", "ask", *options, "Which?", "--wait", "2m", "--json")
    eventually(lambda: b.status()["decisions"], 60)
    (decision,) = b.status()["decisions"]
    assert decision["options"] == ["Postgres", "-SQLite", "defer"]
    b.brain("answer", decision["id"], "yes", code=2)
    b.brain("answer", decision["id"], "2", "--note", "Keep it\nsmall")
    answered = finish(asking).expecting(0).json["decision"]
    assert (answered["answer"], answered["note"]) == ("-SQLite", "Keep it\nsmall")

    assert a.brain("ask", "Still?", "--wait", "1s", "--json", code=1).codes == ["unanswered"]
    assert len(b.status()["decisions"]) == 1
    a.brain("ask", "Which?", "--option", "Go", "--option", "go", code=2)


def test_a_signature_covers_the_note(world, a, b, owner):
    b.git("pull", "-q")
    asked = b.brain("ask", "Pay?", "--json").json["id"]
    owner.at(a).brain("answer", asked, "yes", "--note", "Up to ten")
    assert "Up to ten" in news(b)
    ledger = world.clone("ledger", "-b", "brain-ledger", install=False)
    files = ledger.git("grep", "-l", "Up to ten", "--", "*.json").out.split()
    world.edit_ledger({name: ledger.read(name).replace("Up to ten", "No limit") for name in files})
    assert "No limit" not in b.brain("inbox", "--all").out


def test_a_contest_s_question_says_all_that_a_yes_takes(a, b):
    a.brain("claim", "src/auth/")
    asked = b.brain("claim", "src/auth/login.py", "--contest", "--json", code=1).json
    assert f"take all of src/auth/ from {a.session}?" in asked["decisions"][0]["question"]


def test_the_shell_guard(a):
    verdicts = {
        "brain revalidate --approved && git add -A": "pass",
        "git brain revalidate --approved --json 2>&1": "pass",
        "brain revalidate AGENTS.md # --approved": "deny",
        "brain revalidate --all --approved": "deny",
        "brain release --now": "pass",
        "brain release --session other --now": "ask",
        "brain release --now --session=other": "ask",
        """brain call claims.release '{"session": "other"}'""": "ask",
    }
    assert {command: shell(a, command) for command in verdicts} == verdicts


def test_over_mcp_a_human_frees_another_s_claim(world, a, b):
    b.brain("claim", "src/auth/")
    server = StdioServerParameters(
        command=str(BIN / "brain"), args=["mcp"], env=world.env, cwd=a.path
    )

    async def release():
        async with Client(server) as client:
            return await client.call_tool("claims_release", {"session": b.session, "now": True})

    assert anyio.run(release).is_error
    assert a.holder("src/auth/") == b.session
    assert say_yes(a)["question"] == f"Free src/auth/, claimed by {b.session}?"
    assert a.claims() == []


def test_a_sweep_is_refused_in_a_few_lines(intruder):
    said = intruder.commit_refused({f"src/auth/{number}.py": "x\n" for number in range(20)})
    assert (len(said.splitlines()), len(said) < 1100) == (3, True)
    assert "and 15 more" in said
    assert "`brain claim src/auth/ --queue`" in said


def test_a_check_that_passes_says_no_more(a):
    a.git("switch", "-qc", "work")
    a.commit({"new.txt": "x\n"})
    assert len(a.brain("check", "--base", "origin/main").text.splitlines()) == 1
