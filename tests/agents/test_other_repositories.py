"""An agent's shell goes where it likes. Only a repository that uses git-brain is written to."""

import shutil

import anyio
import pytest
from mcp import Client, StdioServerParameters

from brain.agents.locating import repository_at
from tests.agents.running import Agent, send
from tests.agents.test_hookless import before
from tests.sharing.team import APP, NUMBERED, SHARED, lines
from tests.world import BIN, eventually


@pytest.fixture
def a(world):
    return world.project({APP: NUMBERED}, policy=SHARED)


def stranger(world, name):
    """A repository with a remote of its own and an untracked file."""
    world.at(".").git("init", "-q", "--bare", "theirs.git")
    other = world.repository(name)
    other.git("remote", "add", "origin", world.root / "theirs.git")
    other.commit({"lib.c": "int x;\n"})
    other.git("push", "-q", "origin", "main")
    other.write({"private.txt": "x\n"})
    return other


def traces(world):
    kept = [*world.root.glob("**/.git/brain"), *world.root.glob("**/.git/modules/**/brain")]
    ledger = world.at("theirs.git").git("for-each-ref", "refs/heads/brain-*").out
    return [path for path in kept if path != world.root / "a/.git/brain"] + ledger.split()


def verdict(checkout, command):
    return checkout.agent_hook("PreToolUse", tool_name="Bash", tool_input={"command": command}).code


@pytest.mark.parametrize("where", ["nested", "submodule", "sibling"])
def test_the_project_hears_of_every_event_and_the_other_of_none(world, a, where):
    other = stranger(world, "a/vendor/library" if where == "nested" else "library")
    if where == "submodule":
        a.git("-c", "protocol.file.allow=always", "submodule", "add", other.path, "vendor/library")
        other = a.inside("vendor/library")
    if where == "sibling":
        other = other.with_env(CLAUDE_PROJECT_DIR=str(a.path))
    agent, colleague = Agent(other), a.worktree("colleague")
    assert "This repository uses git-brain" in agent.start().told
    agent.shell(f"echo new >new.txt && sed -i.bak 's/^line 5$/mine/' {a.path / APP}")
    agent.write("int y;\n", "lib.c")
    agent.write("[core]\n", ".git/info/notes", carries_out=False)
    agent.shell("git checkout -q lib.c")
    assert lines(a)[("main", APP)] == [[5, 5]]
    colleague.brain("signal", "INFO", "Mind the gap", "--to", session := a.session)
    assert "Mind the gap" in agent.read()
    agent.end()
    eventually(lambda: session not in [each["id"] for each in colleague.status()["sessions"]])
    assert traces(world) == []


def test_a_client_that_names_no_project_is_found_by_where_it_runs_the_hook(world, a):
    other = stranger(world, "library")
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(other.path)}
    assert "This repository uses git-brain" in send(a, event, "codex").out
    assert traces(world) == []


def test_a_user_s_own_settings_and_hook_folder_reach_no_other_repository(world, a):
    a.git("config", "--global", "core.hooksPath", world.root / "home/hooks")
    a.brain("install")
    other = stranger(world, "library")
    agent = Agent(other).start()
    assert agent.told + agent.write("int y;\n", "lib.c") + agent.read() == ""
    assert agent.shell("git commit -qam Work && git push -q --no-verify") == ""
    assert before(other, "git commit -am Work").json == {}
    agent.end()
    other.brain("--manifest")
    server = StdioServerParameters(
        command=str(BIN / "brain"), args=["mcp"], env=world.env, cwd=other.path
    )

    async def session():
        async with Client(server) as client:
            assert (await client.list_tools()).tools == []
            refusal = await client.call_tool("claims_claim", {"scopes": ["lib.c"]})
            assert "does not use git-brain" in refusal.content[0].text

    anyio.run(session)
    assert traces(world) == []


@pytest.mark.parametrize("command", ["doctor", "status", "sync", "inbox", "audit", "log"])
def test_a_command_that_only_looks_starts_no_ledger_there(world, command):
    other = stranger(world, "library")
    before = other.git("ls-remote").out
    other.brain(command, code=None)
    assert other.git("ls-remote").out == before


def test_a_repository_with_no_policy_is_served_once_someone_asks(world):
    other = stranger(world, "library")
    other.brain("claim", "docs/")
    other.brain("install")
    Agent(other).write("int y;\n", "lib.c")
    assert other.claims() == [("docs/", "held"), ("lib.c", "held")]


def test_a_second_clone_that_uses_git_brain_is_served_beside_the_project(world, a):
    second = world.clone("second").with_env(CLAUDE_PROJECT_DIR=str(a.path))
    agent = Agent(second).start()
    agent.write("notes\n", "notes.txt")  # a shell that merely stands there leaves no trace
    agent.shell(f"sed -i.bak 's/^line 5$/mine/' {APP}")
    assert lines(second)[("main", APP)] == [[5, 5]]
    assert [any((c.path / ".git/brain/agents").iterdir()) for c in (a, second)] == [True, True]


def test_hooks_may_be_skipped_only_where_they_are_not_ours(world, a):
    inside = stranger(world, "fixture").with_env(CLAUDE_PROJECT_DIR=str(a.path))
    allowed = [
        (a, "git -C ../fixture commit --no-verify"),
        (a, "cd ../fixture && HUSKY=0 git commit -m x"),
        (a, "git -C ../fixture config core.hooksPath /dev/null"),
        (a, "rm ../fixture/.git/hooks/pre-commit"),
        (a, "cd $(mktemp -d) && git init && git commit -n"),
        (inside, "git push --no-verify"),
    ]
    denied = [
        (a, "(cd ../fixture && ls); git commit -n"),
        (a, "cd ../fixture && cd - && git commit -n"),
        (a, "git init ../new && git commit -n"),
        (a, "git worktree add ../new && cd ../new && git commit -n"),
        (a, 'git -C "$THERE" commit -n'),
        (inside, "git -C ../a commit -n"),
        (inside, "bash -c 'cd ../a/src; git commit -n'"),
        (inside, "git --git-dir ../a/.git commit -n"),
        (inside, "git config --global core.hooksPath /dev/null"),
        (inside, "rm ../a/.git/hooks/pre-commit"),
        (inside, "brain approve x"),
    ]
    assert [command for at, command in allowed if verdict(at, command)] == []
    assert [command for at, command in denied if not verdict(at, command)] == []
    assert before(a, "git -C ../fixture commit -m x").json == {}
    assert traces(world) == []


def test_a_repository_that_another_user_owns_is_named_with_its_remedy(world, a):
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    said = Agent(a.with_env(**foreign)).write("x\n", code=2)
    assert ("another user owns it" in said, "git init" in said) == (True, False)
    a.run("sh", "-c", said.split("`")[1])
    Agent(a.with_env(**foreign)).write("x\n")
    assert Agent(stranger(world, "library").with_env(**foreign)).write("x\n", "lib.c") == ""


def test_a_git_folder_that_is_not_mounted_is_named(a):
    linked = a.worktree("linked")
    shutil.move(a.path, a.path.with_name("elsewhere"))
    agent = Agent(linked)
    for said in (
        agent.write("x\n", code=2),
        agent.start().told,
        linked.brain("status", code=2).text,
    ):
        assert ("mount the main clone" in said, "git init" in said) == (True, False)
    assert agent.shell("true") == ""


def test_the_search_for_a_folder_ends_where_none_exists(monkeypatch):
    monkeypatch.setattr("os.path.isdir", lambda path: False)  # as on a drive that is not there
    assert repository_at("/no/such/drive") is None


def test_a_visitor_from_another_project_keeps_no_session_alive(world, a):
    home = world.repository("home")
    home.brain("init")
    own, visitor = Agent(a).start(), Agent(a.with_env(CLAUDE_PROJECT_DIR=str(home.path)), "visitor")
    a.brain("claim", "src/")
    a.with_env(BRAIN_SESSION="colleague").brain("signal", "INFO", "Private", "--to", a.session)
    assert "Private" not in visitor.shell("ls")
    own.end()
    assert a.claims() == []
