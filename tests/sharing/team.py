"""Agents that edit through the installed hook."""

from tests.world import eventually

SHARED = "claims: {auto: shared, combine: true}\n"
NUMBERED = "".join(f"line {number}\n" for number in range(1, 61))
APP = "app.py"


def ask(agent, path, **arguments):
    """The hook's answer, with the edit left unmade."""
    tool = "Write" if "content" in arguments else "Edit"
    given = {"file_path": str(agent.path / path), **arguments}
    done = agent.agent_hook("PreToolUse", tool_name=tool, tool_input=given)
    assert done.code in (0, 2), done.text
    assert "could not check" not in done.text, done.text
    return done


def change(agent, number, path=APP, code=0):
    """Have the hook judge an edit to that line, and make it if it passes."""
    old = next(s for s in agent.read(path).splitlines() if s.split()[1:2] == [str(number)])
    new = f"{old} by {agent.path.name}"
    done = ask(agent, path, old_string=f"{old}\n", new_string=f"{new}\n").expecting(code)
    if done.code == 0:
        agent.write(agent.replace(path, f"{old}\n", f"{new}\n"))
    return done


def denied(agent, number, path=APP):
    return change(agent, number, path, code=2).text


def by_shell(agent, number, path=APP):
    return agent.replace(path, f"line {number}\n", f"line {number} by shell\n")


def next_step(agent):
    return agent.agent_hook("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}).text


def commit(agent, files=None):
    agent.stage(files or {})
    done = agent.git("commit", "-qm", "Work")
    git_dir = agent.git("rev-parse", "--absolute-git-dir").out.strip()
    eventually(lambda: not (agent.path / git_dir / "brain/unrecorded").exists())
    return done


def sync(*agents):
    return [agent.brain("sync") for agent in agents][-1]


def lines(agent, *options):
    """Of each shared claim, by the name of its session's first branch and its path."""
    claims = agent.status(*options)["claims"]
    return {
        (claim["session"].split("-")[3], claim["scope"]): claim["lines"]
        for claim in claims
        if claim["access"] == "shared" and claim["state"] != "waiting"
    }


def check(agent, code):
    """As the required check would judge its branch."""
    return agent.brain("check", "--base", "origin/main", "--json", code=code).codes
