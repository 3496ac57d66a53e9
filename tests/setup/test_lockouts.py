"""Nobody is kept from working: not who shares a clone with another machine, nor who has left."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.agents.running import Agent
from tests.world import POLICY, PROJECT, TOKEN

GATED = {"AGENTS.md": "This needs the gate.\n"}


def machine(world, name):
    """An interpreter of its own, which sees this checkout and its dependencies."""
    world.at(".").run(sys.executable, "-m", "venv", "--without-pip", name)
    lib = next((world.root / name / "lib").iterdir())
    (lib / "site-packages").rmdir()
    (lib / "site-packages").symlink_to(sysconfig.get_path("purelib"))
    return world.root / name


def test_a_host_and_a_container_share_a_clone(world, a, b):
    b.brain("claim", "src/auth/")
    (a.path / ".git/brain/hooks/python").unlink()
    host, container = machine(world, "host"), machine(world, "container")
    for each in (host, container):
        a.with_env(PYTHONPATH=str(PROJECT)).run(each / "bin/python", "-m", "brain", "install")
    for unseen in (container, host):
        unseen.rename(world.root / "unseen")
        assert b.session in a.commit_refused({TOKEN: "mine\n"})
        a.commit({"README.md": f"Without the {unseen.name}\n"})
        a.git("push", "-q")
        (world.root / "unseen").rename(unseen)


def test_a_container_with_no_git_brain_is_let_through_and_told(a):
    a.write({".git/brain/hooks/python": "/on/the/host/python\n\n"})
    inside = a.with_env(PATH=f"{Path(shutil.which('git')).parent}{os.pathsep}{os.defpath}")
    for done in (inside.commit(GATED), inside.git("push", "-q")):
        assert done.text.count("this was not checked") == 1


def remove_git_brain(checkout):
    checkout.brain("uninstall", "--all")
    checkout.git("rm", "-rq", ".brain", ".github")
    checkout.git("commit", "-qm", "Remove git-brain")
    checkout.git("push", "-q", "origin", "main", ":brain-ledger")


@pytest.mark.parametrize("has_pulled", [True, False])
def test_the_hooks_stand_down_once_the_team_has_removed_git_brain(world, a, b, has_pulled):
    a.brain("claim", "src/auth/")
    b.git("switch", "-qc", "work")
    b.brain("claim", "docs/")
    with world.without_senders():
        b.commit({"README.md": "Before\n"})
    remove_git_brain(a)

    said = b.git("pull", "-q", "--no-edit", "origin", "main").text if has_pulled else ""
    said += b.git("push", "-q").text
    said += b.commit({TOKEN: "Was claimed\n"}).text + b.git("push", "-q").text
    assert (said.count("brain uninstall --all"), b.trailer()) == (1, "")
    agent = Agent(b).start()
    assert agent.told + agent.write("x\n", TOKEN) + agent.shell("git commit -qnam More") == ""
    assert world.remote.git("for-each-ref", "refs/heads/brain-ledger").out == ""
    assert "removed" in b.brain("doctor", "--json", code=None).codes


@pytest.mark.parametrize("clone", ["installed", "installed earlier", "uninstalled"])
def test_private_files_stay_ignored_once_the_team_has_removed_git_brain(a, b, clone):
    a.brain("claim", "src/auth/")
    private = [".brain/MYSECRETS", ".brain/brain-compose.local.yml"]
    b.write(dict.fromkeys(private, "# Mine\n"))
    if clone != "installed":
        b.write({".git/info/exclude": ""})
    if clone == "uninstalled":
        b.brain("uninstall", "--all")
    remove_git_brain(a)
    b.git(*(("-c", "core.hooksPath=/dev/null") if clone == "installed" else ()), "pull", "-q")
    assert b.git("add", "-An", *private, code=1).out == ""
    assert [b.read(path) for path in private] == ["# Mine\n"] * 2


def test_status_advises_uninstalling_once_the_team_has_removed_git_brain(a, b):
    b.brain("claim", "docs/")
    remove_git_brain(a)
    said = b.brain("status", code=3).text
    assert ("brain uninstall --all" in said, "--repair" in said) == (True, False)
    b.brain("uninstall", "--all")


def test_they_come_back_if_the_removal_is_reverted(a, b):
    a.brain("claim", "src/auth/")
    for step in (("rm", "-q", POLICY), ("checkout", "HEAD~", POLICY)):
        a.git(*step)
        a.git("commit", "-qnm", "Change of mind")
        a.git("push", "-q", "--no-verify")
        b.git("pull", "-q")
    assert a.session in b.commit_refused({TOKEN: "mine\n"})


def test_removing_the_policy_on_a_branch_switches_nothing_off(a, intruder):
    intruder.commit({POLICY: None}, "--no-verify")
    assert a.session in intruder.commit_refused({TOKEN: "mine\n"})
    Agent(intruder).write("mine\n", TOKEN, code=2)


def test_uninstalling_all_leaves_nothing_in_a_clone(world, a):
    a.brain("agent", "install")
    a.commit({}, "--no-verify")
    a.git("push", "-q", "--no-verify")
    clone = world.clone("clone", install=False)
    before = [clone.read(f".git/{name}") for name in ("config", "info/exclude")]
    clone.brain("install")
    clone.brain("agent", "install", "claude", "codex")
    linked = clone.worktree("linked")
    for each, scope in ((clone, "docs/"), (linked, "src/")):
        each.brain("claim", scope)
    clone.git("fetch", "-q")

    world.go_offline()
    linked.brain("signal", "INFO", "Unsent", "--to", "all")
    assert "brain sync" in linked.brain("uninstall", "--all", code=1).text
    world.go_online()
    linked.brain("sync")
    linked.brain("uninstall", "--all")

    git_dir = clone.path / ".git"
    assert [
        *git_dir.glob("**/*brain*"),
        *(f for f in git_dir.glob("hooks/*") if not f.suffix),
    ] == []
    assert [clone.read(f".git/{name}") for name in ("config", "info/exclude")] == before
    assert "brain" not in clone.git("for-each-ref").out
    left = [each.git("status", "--porcelain", "--ignored").out for each in (clone, linked)]
    assert left == ["", ""]
