"""The real clients against the scripted model. `test_real.py` runs these with no network."""

import json
import re
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.agents.released import RELEASED_SETTINGS
from tests.agents.test_other_repositories import stranger, traces
from tests.clients.drivers import DRIVERS, Claude, Codex, Copilot, Gemini, OpenCode, patch
from tests.clients.model import Call, Model
from tests.context import importing
from tests.isolation import bring_up_loopback
from tests.sharing.team import APP, NUMBERED, SHARED, change, lines
from tests.world import PATIENCE, POLICY, eventually

BRIEFING = "This repository uses git-brain. What you edit"
LIB = "lib.py"


@pytest.fixture
def model():
    bring_up_loopback()
    with Model() as serving:
        yield serving
        serving.shutdown()


@pytest.fixture
def a(world):
    """With every client set up, as in a team that mixes them."""
    first = world.project({APP: NUMBERED, LIB: NUMBERED}, policy=SHARED + "ledger: {rate: 600}\n")
    first.brain("agent", "install", *DRIVERS)
    land(first)
    return first


@pytest.fixture
def holder(world, a):
    """On another machine, with line 30 of the app."""
    other = world.clone("holder")
    other.git("switch", "-qc", "holder")
    change(other, 30)
    other.brain("sync")
    return other


def land(checkout):
    checkout.commit({}, "--no-verify")
    checkout.git("push", "-q", "--no-verify")


def on_main(world, path=APP):
    return world.remote.git("show", f"main:{path}").out


def live_sessions(checkout):
    return [session["id"] for session in checkout.status()["sessions"]]


@pytest.mark.parametrize("name", DRIVERS)
def test_a_run(world, a, holder, model, name):
    agent, seen = DRIVERS[name](a, model), {}

    def signal():
        eventually(lambda: ("main", LIB) in lines(holder))
        seen["session"] = a.session
        holder.brain("signal", "BLOCKED_ON", "Mind the gap", "--to", a.session)
        a.git("fetch", "-q")  # as the background does, every 15 seconds

    told = agent.run(
        "main",
        agent.read(LIB),
        agent.edit(LIB, "line 15", "line 15 by the agent"),
        signal,
        agent.read(APP),
        agent.edit(APP, "line 30", "line 30 by the agent"),
        agent.shell("git commit -qam Work && git push -q"),
        agent.shell("brain approve"),
        agent.tool("claims_claim", scopes=["docs/"]),
        lambda: seen.update(docs=holder.holder("docs/")),
        agent.shell(f"sed -i 's/^line 30$/mine/' {APP} && git commit -qam Trespass && git push -q"),
        agent.shell(f"git checkout -q HEAD {APP}"),
    )

    assert (told.count(BRIEFING), told.count("Mind the gap")) == (1, 1)
    for said in (f"{holder.session} is changing line 30", "a human's step", "commit refused"):
        assert said in told
    assert "Your command has changed this" in told
    assert ("line 15 by the agent" in on_main(world, LIB), on_main(world)) == (True, NUMBERED)
    assert a.trailer() == seen["session"] == seen["docs"]
    eventually(lambda: live_sessions(holder) == [holder.session])
    assert holder.claims() == [(APP, "held")]


@pytest.mark.parametrize("name", DRIVERS)
def test_a_task_is_started_denied_resumed_and_landed(world, a, holder, model, name):
    a.write({POLICY: a.read(POLICY) + "landing: {test: test -e lib.py}\n"})
    land(a)
    task = a.brain("task", "add", "[[main]]", "--json").json["id"]
    agent = DRIVERS[name](a, model)
    env, agent.checkout = agent.on_the_path(name), world.at(f"a.{task}")
    model.scripts["main"] = [agent.read(APP), agent.edit(APP, "line 30", "line 30 too soon")]
    runner = subprocess.Popen(["brain", "run", "--client", name, "--land"], cwd=a.path, env=env)

    def has_quit():
        time.sleep(1)
        job = not model.scripts["main"] and json.loads(a.read(f".git/brain/jobs/{task}.json"))
        return runner.poll() is not None or (job and not job.get("is_running"))

    eventually(has_quit, PATIENCE)
    model.scripts["main"] = [
        agent.read(APP),
        agent.edit(APP, "line 30 landed", "line 30 by the agent"),
        agent.shell("git commit -qam Work"),
    ]
    holder.git("checkout", "-q", APP)
    holder.commit(holder.replace(APP, "line 30", "line 30 landed"))
    holder.brain("land", "holder")

    assert runner.wait(PATIENCE) == 0, a.read(f".git/brain/logs/{task}.log")[-3000:]
    told = model.told("main")
    assert told.index("is changing line 30") < told.index("You are resumed")
    assert "line 30 by the agent\n" in on_main(world)


@pytest.mark.parametrize("name", DRIVERS)
def test_a_contributor_without_brain_edits_and_commits(world, a, model, name):
    clone = world.clone("contributor", install=False)
    agent = DRIVERS[name](clone, model, has_brain=False)
    told = agent.run(
        "main",
        agent.read(APP),
        agent.edit(APP, "line 15", "line 15 by the agent"),
        agent.shell("git commit -qam Work"),
    )
    assert "line 15 by the agent\n" in clone.git("show", f"HEAD:{APP}").out
    assert not re.search(
        r"brain: (command )?not found|hook.{,40}(fail|error)", told + agent.output, re.I
    )
    assert len(re.findall(r"(?im)^.*(git-brain|MCP issues).*$", agent.output)) <= 1, agent.output


def test_two_clients_together_in_one_file(world, a, model):
    claude, codex = Claude(a.worktree("one"), model), Codex(world.clone("two"), model)
    meeting, first_has_landed = threading.Barrier(2, timeout=PATIENCE), threading.Event()

    def work(agent, script, number, turn):
        return agent.run(
            script,
            agent.read(APP),
            meeting.wait,
            agent.edit(APP, f"line {number}", f"line {number} by {script}"),
            meeting.wait,
            agent.shell("git commit -qam Work"),
            turn,
            agent.shell("git pull -q --no-edit origin main && git push -q origin HEAD:main"),
            first_has_landed.set,
        )

    with ThreadPoolExecutor() as pool:
        runs = [
            pool.submit(work, claude, "first", 15, lambda: None),
            pool.submit(work, codex, "second", 45, lambda: first_has_landed.wait(PATIENCE)),
        ]
    assert not any("git-brain: denied" in run.result() for run in runs)
    assert "line 15 by first\n" in on_main(world)
    assert "line 45 by second\n" in on_main(world)
    eventually(lambda: (a.claims(), live_sessions(a)) == ([], []))


@pytest.mark.parametrize("driver", [Claude, Copilot, OpenCode])
def test_a_subagent_works_on_its_parent_s_lines_and_hands_them_back(a, model, driver):
    agent = driver(a, model)
    model.scripts["helper"] = [agent.read(APP), agent.edit(APP, "line 15 one", "line 15 two")]
    agent.run(
        "main",
        agent.read(APP),
        agent.edit(APP, "line 15", "line 15 one"),
        agent.subagent("helper"),
        agent.read(APP),
        agent.edit(APP, "line 15 two", "line 15 three"),
    )
    assert "line 15 three\n" in a.read(APP)
    assert (live_sessions(a), a.claims()) == ([], [(APP, "held")])


def test_claude_started_in_a_subfolder(a, holder, model):
    agent = Claude(a, model)
    a.write({"src/app.py": "x = 1\n"})
    holder.brain("claim", "src/")
    told = agent.run(
        "main", agent.read("src/app.py"), agent.edit("src/app.py", "1", "2"), folder="src"
    )
    assert (f"held by {holder.session}" in told, a.read("src/app.py")) == (True, "x = 1\n")


def test_claude_goes_into_a_vendored_repository_and_quits_there(world, a, model):
    agent, library = Claude(a, model), stranger(world, "a/vendor/library")
    told = agent.run(
        "main",
        agent.shell(f"brain claim {LIB}"),
        agent.shell("cd vendor/library && ls"),
        agent.shell("echo more >>lib.c && git commit -qam Work --no-verify"),
    )
    assert ("git-brain: denied" in told, "more" in library.git("show").out) == (False, True)
    assert (traces(world), live_sessions(a), a.claims()) == ([], [], [])


def test_claude_claims_over_mcp_in_the_worktree_that_it_has_entered(a, model):
    agent, inside = Claude(a, model), f".claude/worktrees/there/{APP}"
    told = agent.run(
        "main",
        agent.shell("sleep 5"),  # it starts the server in the background
        Call("EnterWorktree", {"name": "there"}),
        agent.tool("claims_claim", scopes=[APP]),
        agent.read(inside),
        agent.edit(inside, "line 15", "line 15 there"),
    )
    assert '\\"state\\":\\"held\\"' in told.replace(" ", "")
    assert "line 15 there\n" in a.read(inside)
    assert (live_sessions(a), a.claims()) == ([], [])


def test_claude_merges_a_worktree_subagent_s_commit_and_edits_it(a, model):
    agent = Claude(a, model)

    def edit_there():
        (there,) = (a.path / ".claude/worktrees").iterdir()
        steps = [
            agent.edit(there / APP, "line 15", "line 15 helped"),
            agent.shell("git commit -qam Help && git branch helped"),
        ]
        model.scripts["helper"] += steps
        return agent.read(there / APP)

    model.scripts["helper"] = [edit_there]
    agent.run(
        "main",
        agent.subagent("helper", isolation="worktree"),
        agent.shell("git merge -q helped"),
        agent.read(APP),
        agent.edit(APP, "line 15 helped", "line 15 finished"),
    )
    assert "line 15 finished\n" in a.read(APP)


def test_claude_run_from_claude_leaves_the_outer_one_s_lines_and_claims(a, model):
    outer, inner, seen = Claude(a, model), Claude(a, model), {}

    def nested():
        seen["told"] = inner.run("inner", inner.read(APP), inner.edit(APP, "line 15 mine", "gone"))
        seen["claims"] = a.claims()

    claim, edit = outer.shell(f"brain claim {LIB}"), outer.edit(APP, "line 15", "line 15 mine")
    outer.run("outer", claim, outer.read(APP), edit, nested)
    assert "another agent in this worktree is changing line 15" in seen["told"]
    assert (seen["claims"], a.claims()) == ([(APP, "held"), (LIB, "held")], [(APP, "held")])


def test_codex_in_its_sandbox_has_a_patch_judged_whole_and_cannot_be_asked(a, holder, model):
    agent = Codex(a, model)
    agent.sandbox = "workspace-write"
    both = patch((LIB, "line 15", "mine"), (APP, "line 30", "mine"))
    told = agent.run(
        "main",
        Call("apply_patch", both),
        agent.edit(POLICY, "ledger: {rate: 600}", "ledger: {rate: 60}"),
    )
    assert ("is changing line 30" in told, "for a human to allow" in told) == (True, True)
    assert (a.git("status", "--porcelain").out, a.claims()) == ("", [(APP, "held")])


@pytest.mark.parametrize("is_released", [True, False])
def test_copilot_with_only_the_files_of_another_client(a, holder, model, is_released):
    a.brain("agent", "uninstall", *DRIVERS)
    a.write(RELEASED_SETTINGS) if is_released else a.brain("agent", "install")
    agent = Copilot(a, model)
    told = agent.run("main", agent.edit(LIB, "line 15", "mine"), agent.edit(APP, "line 30", "mine"))
    assert (told.count(BRIEFING), "is changing line 30" in told) == (1, True)
    assert ("mine" in a.read(LIB), a.read(APP)) == (True, NUMBERED)


def test_gemini_commits_under_a_list_of_allowed_programs(a, model):
    agent = Gemini(a, model)
    agent.approval = ("--allowed-tools", "run_shell_command(git),run_shell_command(brain)")
    a.script(".git/hooks/post-commit", "#!/bin/sh\ntouch foreign-hook-ran\n")
    a.write({LIB: "new\n"})
    told = agent.run("main", agent.shell(f"brain claim {LIB}"), agent.shell("git commit -qam Work"))
    assert ("Exit Code: 3" in told, "this shell switches git" in told) == (False, True)
    assert (a.trailer().startswith("sess-"), a.git("status", "--porcelain").out) == (True, "")


@pytest.mark.parametrize(("name", "file"), [("claude", "CLAUDE.md"), ("gemini", "GEMINI.md")])
def test_a_seal_covers_the_imports_that_the_client_loads(a, model, name, file):
    importing.write_them(a, file)
    told = DRIVERS[name](a, model).run("main")
    loaded = {path for path in importing.FILES if importing.word_of(path) in told}
    assert importing.covered(a, file) == loaded | {"chain5.md"}
