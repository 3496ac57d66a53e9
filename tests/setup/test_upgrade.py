"""A clone that an earlier release set up goes on working once the package is replaced."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from brain.config.agent_hooks import HOOKS_IN
from tests import programs
from tests.agents.running import Agent
from tests.setup.test_other_tools import BLOB
from tests.sharing.team import APP, NUMBERED, SHARED
from tests.world import PROJECT, TOKEN, finish

FIRST_RELEASE, SHARING_RELEASE = "725dcb0", "1b0a54e"


class Installation:
    """A virtual environment of its own, which borrows only the dependencies."""

    def __init__(self, world):
        self._world = world
        self._python = world.root / "env/bin/python"
        world.at(".").run(sys.executable, "-m", "venv", "--without-pip", "env")
        (packages,) = (world.root / "env/lib").glob("*/site-packages")
        for borrowed in Path(sysconfig.get_path("purelib")).iterdir():
            if "brain" not in borrowed.name:
                (packages / borrowed.name).symlink_to(borrowed)
        world.env |= {"PATH": f"{self._python.parent}{os.pathsep}{world.env['PATH']}", "COLD": "1"}

    def install(self, source):
        pip = (self._python, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps")
        self._world.at(".").run(*pip, "--no-build-isolation", "--force-reinstall", source)


@pytest.fixture
def installation(world, request):
    release = getattr(request, "param", FIRST_RELEASE)
    archive = subprocess.run(["git", "archive", release], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"this checkout lacks the commit {release}")
    (world.root / "release.tar").write_bytes(archive.stdout)
    shutil.unpack_archive(world.root / "release.tar", world.root / "release")
    installation = Installation(world)
    installation.install(world.root / "release")
    return installation


def test_the_first_release_s_clones_go_on_after_any_command(world, source, installation):
    a = world.project()
    b = world.clone("b")
    a.git("switch", "-qc", "work")
    a.brain("claim", "src/auth/")
    a.write({"AGENTS.md": "Be careful.\n"})
    a.brain("revalidate", "AGENTS.md")
    a.brain("agent", "install")
    a.commit({TOKEN: "before\n"})
    session, launcher = a.session, a.read(".git/brain/hooks/launch")
    b.brain("sync")

    installation.install(source.path)
    a.brain("install")
    b.brain("status")  # any command does it
    for text in ("after\n", "and again\n"):
        assert a.commit({TOKEN: text}).text == ""
        assert a.trailer() == session
    assert a.read(".git/brain/hooks/launch") != launcher
    assert "tampered" in a.commit_refused({"AGENTS.md": "Be quick.\n"})
    assert session in b.commit_refused({TOKEN: "x\n"})
    edit = {"file_path": str(b.path / TOKEN), "content": "x\n"}
    b.agent_hook("PreToolUse", tool_name="Write", tool_input=edit).expecting(2)

    a.git("push", "-q", "origin", "HEAD:main")
    a.brain("end")
    assert b.claims() == []
    assert a.brain("doctor", "--json").codes == [
        "claims-exclusive",
        "workflow-outdated",
        "agent-incomplete",
        "agent-guarded",
    ]


def test_the_first_push_afterwards_uploads_to_git_lfs(world, source, installation):
    programs.put_on_path(world, "git-lfs")
    a = world.project()
    a.git("lfs", "install", "--skip-repo")
    a.git("lfs", "track", "*.bin")
    a.commit({"data.bin": BLOB})

    installation.install(source.path)
    a.brain("status")
    a.git("push", "-q")
    assert (world.clone("fresh", install=False).path / "data.bin").read_bytes() == BLOB
    assert "lfs" in a.read(".git/hooks/pre-push")


@pytest.mark.parametrize("installation", [SHARING_RELEASE], indirect=True)
def test_agents_that_share_files_go_on_with_no_further_step(world, source, installation):
    a = world.project({APP: NUMBERED}, policy=SHARED)
    a.brain("agent", "install", "claude", "codex", "copilot", "gemini", "opencode")
    a.write({"AGENTS.md": "Be careful.\n"})
    a.brain("revalidate", "AGENTS.md", ".claude/settings.json")
    a.commit({}, "--no-verify")
    a.git("push", "-q", "--no-verify")
    a.git("switch", "-qc", "work")
    rival = a.worktree("rival")
    with world.without_senders():
        agent = Agent(a).start()
        agent.edit("line 10\n", "committed\n")
        a.commit({})
        agent.edit("line 40\n", "not committed\n")
        agent.edit("line 50\n", "only reserved\n")
        session, launcher = a.session, a.read(".git/brain/hooks/launch")
        installation.install(source.path)

    for number in (10, 40, 50):
        assert session in Agent(rival, "two").edit(f"line {number}\n", "x\n", code=2)
    assert agent.edit("line 20\n", "after\n") == ""
    assert (a.commit({}).text, a.trailer()) == ("", session)
    assert a.read(".git/brain/hooks/launch") != launcher
    assert "tampered" in a.commit_refused({"AGENTS.md": "Be quick.\n"})
    for client in ("claude", "codex", "gemini"):
        (entry,) = json.loads(a.read(HOOKS_IN[client]))["hooks"]["SessionStart"]
        event = json.dumps({"hook_event_name": "SessionStart", "session_id": "one"})
        hook = a.start("sh", "-c", entry["hooks"][0]["command"], stdin=subprocess.PIPE)
        told = finish(hook, event).expecting(0).out
        assert ("uses git-brain" in told, "tampered" in told) == (True, False)

    a.git("push", "-q", "origin", "HEAD:main")
    agent.end()
    assert (a.claims(), a.git("status", "--porcelain").out) == ([], "")
    assert "error" not in [check["result"] for check in a.brain("doctor", "--json").json["checks"]]


@pytest.mark.parametrize("installation", [SHARING_RELEASE], indirect=True)
def test_the_first_write_migrates_the_ledger_and_older_releases_stop(world, source, installation):
    a = world.project({APP: NUMBERED})
    b, c = world.clone("b"), world.clone("c")
    with world.without_senders():
        a.git("switch", "-qc", "lines")
        Agent(a).start().edit("line 10\n", "committed\n")
        a.commit({})
        a.git("push", "-qu", "origin", "lines")
        b.git("switch", "-qc", "whole")
        b.brain("claim", "src/auth/")
        b.commit({TOKEN: "mine\n"})
        b.git("push", "-q")
        b.brain("end")
        c.brain("claim", TOKEN, "--queue", code=1)
        asked = c.brain("ask", "Which?", "--option", "one", "--option", "two", "--json").json["id"]
        b.brain("answer", asked, "two")
        before, ledger = a.status(), world.remote.rev("brain-ledger")

    installation.install(source.path)
    assert a.status("--no-sync")["claims"] == before["claims"]
    assert world.remote.rev("brain-ledger") == ledger
    after = a.status()
    assert json.loads(world.remote.git("show", "brain-ledger:ledger.json").out)["format"] == 2
    assert (after["claims"], after["waits"]) == (before["claims"], before["waits"])
    states = {work["branch"]: work["state"] for work in after["work"]}
    assert states == {"lines": "working", "whole": "ready", "main": "waiting"}
    assert "two" in c.inbox()[0]["message"]
    b.git("push", "-q", "origin", "HEAD:main")
    assert c.holder(TOKEN) == c.session

    installation.install(world.root / "release")
    assert "Upgrade git-brain" in c.brain("status", code=3).err
    c.stage({"README.md": "old\n"})
    assert "Upgrade git-brain" in c.refused("commit", "-m", "Old")
