"""Imitations of the cloud agents' checkouts, and the files that set them up."""

import json
import re

import pytest
import yaml

from tests.agents.running import Agent, send
from tests.world import BIN, TOKEN

ONLY_ITS_BRANCH = """#!/bin/sh
while read old new ref; do
    case $ref in refs/heads/claude/*|refs/heads/task) ;; *) echo "not yours"; exit 1 ;; esac
done
"""
SOURCE = ("--source", "example/git-brain@v1")
STEPS = ".github/workflows/copilot-setup-steps.yml"


def do_a_task(agent, *commands):
    """Returns all that it was told, after following each step that names a command."""
    told = agent.edit("line 1\n", "mine\n", TOKEN) + agent.read()
    for command in ("brain status", "brain claim README.md", "brain ask 'May I?'", *commands):
        assert not agent.denial(command)
        done = agent.checkout.run("sh", "-c", command, code=None)
        assert done.code == 0 or (done.code, "your own answer" in done.text) == (1, True), done.text
        told += done.text + agent.read()
    for step in re.findall(r"next: .*?`((?:brain|git) [^`]+)`", told):
        agent.checkout.run("sh", "-c", step)
    assert agent.event("Stop").out == ""
    agent.end()
    return told


def test_with_no_remote(world, a):
    cloud = world.clone("cloud", install=False)
    cloud.git("switch", "-qc", "work")
    cloud.git("branch", "-qD", "main")
    cloud.git("remote", "remove", "origin")
    cloud.brain("install")
    agent = Agent(cloud).start()
    assert ("no remote" in agent.told, "reaches a human" in agent.told) == (True, False)
    assert "your own answer" in do_a_task(agent, "git commit -qam Work")
    assert cloud.git("status", "--porcelain").out == ""


@pytest.mark.parametrize("branch", ["claude/task", "task"])
def test_where_only_its_branch_may_be_pushed(world, a, branch):
    a.brain("claim", "src/billing/")
    world.remote.script("hooks/pre-receive", ONLY_ITS_BRANCH)
    cloud = world.clone("cloud")
    cloud.git("switch", "-qc", branch)
    agent = Agent(cloud).start()
    assert "your own answer" in agent.told
    assert ("reaches a human" in agent.told) == (branch == "task")
    assert "held by" in agent.write("x\n", "src/billing/invoice.py", code=2)
    steps = ("git commit -qam Work", "git push -qu origin HEAD", "brain inbox", "brain catch-up")
    told = do_a_task(agent, *steps)
    told += (again := Agent(cloud, "next").start()).write("x\n", "src/billing/invoice.py", code=2)
    told += again.denial("brain approve")
    assert not re.search("next: .*`brain (claim|signal|ask)", told), told
    again.end()
    assert not re.search("exempt|may push|doctor", told), told
    assert world.remote.rev(branch) == cloud.rev()
    (world.remote.path / "hooks/pre-receive").unlink()
    a.git("fetch", "-q")
    assert branch in [work["branch"] for work in a.status()["work"]]


def test_with_no_start_or_end_and_hooks_behind_a_dispatcher(world, a):
    def tell(name, **fields):
        return send(cloud, {"hook_event_name": name, "conversation_id": "c", **fields}, "cursor")

    cloud = world.clone("cloud")
    for hook in (cloud.path / ".git/hooks").glob("*[!e]"):
        world.at(".").script(f"dispatcher/{hook.name}", f'#!/bin/sh\nexec {hook} "$@"\n')
    cloud.git("config", "core.hooksPath", world.root / "dispatcher")
    cloud.git("switch", "-qc", "cursor/task")
    edit = {"tool_name": "Write", "tool_input": {"file_path": TOKEN, "content": "mine\n"}}
    assert tell("preToolUse", **edit).json == {}
    cloud.write({TOKEN: "mine\n"})
    told = tell("postToolUse", **edit).json["additional_context"]
    assert "is claimed for you" in told
    for step in re.findall("`(brain (?:install|doctor))`", told)[:2]:
        cloud.run("sh", "-c", step)
    assert tell("postToolUse", tool_name="Read").json == {}
    cloud.commit({})
    cloud.git("push", "-qu", "origin", "HEAD")
    assert (tell("stop").json, cloud.trailer() != "") == ({}, True)
    assert [work["state"] for work in cloud.status()["work"]] == ["ready"]


def test_set_up_files_keep_what_is_there_and_can_be_undone(a):
    before = {
        STEPS: "jobs:\r\n copilot-setup-steps:\r\n  steps:\r\n  - run: npm ci\r\n  runs-on: x\r\n",
        ".cursor/environment.json": '{"install": "npm ci", "ports": []}\n',
    }
    a.commit(before, "--no-verify")
    clients = ("claude", "codex", "copilot", "cursor")
    assert "its setup script" in a.brain("agent", "install", *clients, "--cloud", *SOURCE).out
    job = yaml.safe_load(a.read(STEPS))["jobs"]["copilot-setup-steps"]
    assert (job["runs-on"], job["steps"][0]) == ("x", {"run": "npm ci"})
    install = json.loads(a.read(".cursor/environment.json"))["install"]
    assert install == "npm ci\n" + job["steps"][1]["run"].strip()
    assert a.brain("agent", "install", *clients, *SOURCE, "--json").json["written"] == []
    a.brain("agent", "uninstall", *clients)
    assert a.git("status", "--porcelain").out == ""


def test_a_set_up_file_of_another_shape_changes_nothing(a):
    a.commit({STEPS: "jobs: {}\n"}, "--no-verify")
    assert "no job" in a.brain("agent", "install", "copilot", *SOURCE, code=2).text
    assert a.git("status", "--porcelain").out == ""


def test_claude_s_hook_installs_and_briefs_only_in_the_cloud(world, a, source):
    a.brain("agent", "install", *SOURCE)
    hook = json.loads(a.read(".claude/settings.json"))["hooks"]["SessionStart"][-1]["hooks"][0]
    cloud = world.clone("cloud", install=False)
    cloud.git(
        "config", "--global", f"url.{source.path}.insteadOf", "https://github.com/example/git-brain"
    )
    source.git("tag", "v1")
    (world.root / "bin").mkdir()
    (world.root / "bin/python3").symlink_to((BIN / "python").resolve())
    home = {"HOME": str(world.root / "home"), "PATH": f"{world.root}/bin:/usr/bin:/bin"}
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    run = ("sh", "-c", f"echo '{event}' | ({hook['command']})")
    assert cloud.with_env(**home).run(*run).text == ""
    told = cloud.with_env(**home, CLAUDE_CODE_REMOTE="true").run(*run).out
    assert ("is claimed for you" in told, "Warnings" in told) == (True, False), told
