"""`brain demo`: two agents, a bare remote and real hooks, in a temporary folder."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from brain.core.errors import CannotEvaluate
from brain.setup import demo_agent

_SETTINGS = "src/settings.py"
_POLICY = ".brain/brain-compose.yml"
_MEMORY = ".brain/Memory/deploys.md"
_MEMORY_TEXT = """\
---
id: deploys
description: How this service is deployed
trust_tier: 0
---
Deploy only from main, once the tests pass.
"""


class Step(NamedTuple):
    actor: str
    command: str
    exit_code: int
    output: str


class Stage:
    """Runs each command as a user would, and stops if one does not end as the story says."""

    def __init__(self, root: Path, show: Callable[[Step | str], None]) -> None:
        self.root = root
        self._show = show
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "BRAIN_"))}
        self._environment = inherited | {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def narrate(self, text: str) -> None:
        self._show(text)

    def write(self, actor: str, path: str, text: str) -> None:
        file = self.root / actor / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def edit(self, actor: str, path: str, old: str, new: str, *, expect: int = 0) -> None:
        """As a coding agent makes it: only if the hook lets it."""
        file = self.root / actor / path
        arguments = {"file_path": str(file), "old_string": old, "new_string": new}
        event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": arguments}
        shown = f"# edits {path}: {old} -> {new}"
        self.run(actor, "brain agent hook", expect=expect, typed=json.dumps(event), shown_as=shown)
        if not expect:
            file.write_text(file.read_text().replace(old, new))

    def run(
        self,
        actor: str,
        command: str,
        *,
        expect: int = 0,
        quiet: bool = False,
        typed: str = "",
        shown_as: str = "",
    ) -> None:
        words = shlex.split(command)
        if words[0] == "brain":
            words[:1] = [sys.executable, "-P", "-m", "brain"]
        person = {"NAME": actor, "EMAIL": f"{actor}@example.com"}
        author = {f"GIT_{r}_{k}": v for r in ("AUTHOR", "COMMITTER") for k, v in person.items()}
        done = subprocess.run(
            words,
            cwd=self.root / actor,
            env=self._environment | author,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        step = Step(actor, shown_as or command, done.returncode, done.stdout.rstrip())
        if not quiet or done.returncode != expect:
            self._show(step)
        if done.returncode != expect:
            message = f"`{command}` exited with {done.returncode}, not {expect}"
            raise CannotEvaluate("demo-failed", message, "Its output is above; please report it.")


def play(stage: Stage) -> None:
    _set_up(stage)

    _share_a_file(stage)
    _run_a_backlog(stage)

    stage.narrate("For a larger change, A claims a whole folder, and commits in it.")
    stage.run("agent-a", "git switch -qc rotate-tokens", quiet=True)
    stage.run("agent-a", "brain claim src/auth/ --intent 'rotate tokens'")
    stage.write("agent-a", "src/auth/token.py", "LIFETIME = 900\n")
    stage.run("agent-a", "git commit -qam 'Shorten the token lifetime'")

    stage.narrate("B changes the same folder in its shell. Git refuses the commit.")
    stage.run("agent-b", "git fetch -q")
    stage.write("agent-b", "src/auth/login.py", "ATTEMPTS = 5\n")
    stage.run("agent-b", "git commit -qam 'Allow five attempts'", expect=1)

    stage.narrate("B queues. A releases, but its claim holds until its commit is on main.")
    stage.run(
        "agent-b", "brain claim src/auth/login.py --queue --intent 'login attempts'", expect=1
    )
    stage.run("agent-a", "brain release")
    stage.run("agent-b", "brain status")

    stage.narrate("A's work lands. The scope passes to B, whose commit now goes through.")
    stage.run("agent-a", "git push -q origin HEAD:main")
    stage.run("agent-b", "git pull -q --ff-only")
    stage.run("agent-b", "git commit -qam 'Allow five attempts'")

    stage.narrate("B rewrites a trusted memory. Its hash no longer matches, so git refuses.")
    stage.write("agent-b", _MEMORY, _tampered(stage.root / "agent-b" / _MEMORY))
    stage.run("agent-b", "git commit -qam 'Relax the deploy rule'", expect=1)

    stage.narrate("A human who agrees with the edit revalidates it, and then it can be committed.")
    stage.run("agent-b", f"brain revalidate {_MEMORY}")
    stage.run("agent-b", "git commit -qam 'Relax the deploy rule'")
    stage.run("agent-b", "brain log")


def _share_a_file(stage: Stage) -> None:
    stage.narrate("Both agents edit one file. Each edit claims only its own lines.")
    stage.edit("agent-a", _SETTINGS, "TIMEOUT = 30", "TIMEOUT = 10")
    stage.edit("agent-b", _SETTINGS, "PAGE_SIZE = 20", "PAGE_SIZE = 50")
    for actor in ("agent-a", "agent-b"):  # the background would, in a few seconds
        stage.run(actor, "brain sync", quiet=True)
    stage.run("agent-b", f"brain who {_SETTINGS}")

    stage.narrate("B turns to A's line. That would be a merge conflict, so it is stopped first.")
    stage.edit("agent-b", _SETTINGS, "TIMEOUT = 30", "TIMEOUT = 60", expect=2)

    stage.narrate("Their two changes merge, and both land.")
    for actor in ("agent-a", "agent-b"):
        stage.run(actor, "git commit -qam 'Tune a setting'", quiet=True)
        stage.run(actor, "git pull -q --rebase", quiet=True)
        stage.run(actor, "git push -q")
    for actor in ("agent-a", "agent-b"):
        stage.run(actor, "brain end", quiet=True)
        stage.run(actor, "git pull -q --rebase", quiet=True)


def _run_a_backlog(stage: Stage) -> None:
    stage.narrate("Now a backlog, for two scripted agents. Both tasks need the same line.")
    stage.run("agent-a", "brain task add 'Switch on search'")
    stage.run("agent-a", "brain task add 'Switch on export'")

    stage.narrate("One is stopped, and quits. It is resumed once the other has passed and landed.")
    agent = shlex.join([sys.executable, "-P", "-m", demo_agent.__name__])
    command = f"brain run --land --command {shlex.quote(agent)}"
    stage.run("agent-a", command, shown_as="brain run --land --command AGENT")
    for actor in ("agent-b", "agent-a"):
        stage.run(actor, "git pull -q --rebase", quiet=True)
    stage.run("agent-a", f"git grep -h ENABLED {demo_agent.FEATURES}")


def _set_up(stage: Stage) -> None:
    stage.narrate(
        "A bare remote, and a clone each for two agents. A ran `brain init`; B installs the hooks."
    )
    stage.run(".", "git init -q --bare -b main remote.git", quiet=True)
    stage.run(".", "git init -q -b main agent-a", quiet=True)
    stage.run("agent-a", "git remote add origin ../remote.git", quiet=True)
    stage.write("agent-a", "src/auth/token.py", "LIFETIME = 3600\n")
    stage.write("agent-a", "src/auth/login.py", "ATTEMPTS = 3\n")
    stage.write("agent-a", _SETTINGS, "TIMEOUT = 30\nRETRIES = 3\n\nPAGE_SIZE = 20\n")
    stage.write("agent-a", demo_agent.FEATURES, "ENABLED = []\n")
    stage.run("agent-a", "git add .", quiet=True)
    stage.run("agent-a", "git commit -qm 'Start the service'", quiet=True)
    stage.run("agent-a", "git push -qu origin main", quiet=True)
    stage.run("agent-a", "brain init", quiet=True)
    stage.write("agent-a", _MEMORY, _MEMORY_TEXT)
    test = json.dumps(shlex.join([sys.executable, demo_agent.FEATURES]))
    policy = (stage.root / "agent-a" / _POLICY).read_text()
    stage.write("agent-a", _POLICY, f"{policy}landing:\n  test: {test}\n")
    for command in (
        "brain revalidate --all",
        "git add .",
        "git commit -qm 'Add git-brain'",
        "git push -q",
    ):
        stage.run("agent-a", command, quiet=True)
    stage.run(".", "git clone -q remote.git agent-b", quiet=True)
    stage.run("agent-b", "brain install")


def _tampered(memory: Path) -> str:
    return memory.read_text().replace("only from main", "from any branch")
