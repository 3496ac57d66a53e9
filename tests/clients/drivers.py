"""The real clients, headless, each with an empty environment, a new HOME and a made-up key."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from itertools import takewhile
from pathlib import Path

from tests.clients.model import Call
from tests.world import BIN, PATIENCE, PROJECT

PACKAGES = PROJECT / ".venv/clients/node_modules"
KEY = "made-up"
# The namespace leaves capabilities, under which Codex's own sandbox refuses to start.
_AS_A_USER = "setpriv --inh-caps=-all --ambient-caps=-all"
_FIRST_OPTIONS = ("-p", "exec", "--allow-all-tools", "--approval-mode", "run")


def patch(*changes):
    """Each change is a path, a line that it has, and what replaces that."""
    files = (f"*** Update File: {path}\n@@\n-{old}\n+{new}\n" for path, old, new in changes)
    return f"*** Begin Patch\n{''.join(files)}*** End Patch\n"


class Told(str):
    def __repr__(self):
        """For a failure: only what concerns git-brain."""
        return "\n".join(re.findall(r"(?:git-brain[: ]|error|Error|Exit Code).{,400}", self)[-25:])


class Driver:
    def __init__(self, checkout, model, has_brain=True):
        self.checkout, self.model = checkout, model
        self.home = Path(tempfile.mkdtemp(prefix="home-", dir=checkout.world.root))
        shutil.copy(checkout.world.root / "home/.gitconfig", self.home)
        (self.home / "tmp").mkdir()
        folders = [str(BIN)] if has_brain else []
        path = os.pathsep.join([*folders, os.path.dirname(shutil.which("node")), os.defpath])
        assert bool(shutil.which("brain", path=path)) == has_brain
        self.save(".profile", f"export PATH={path}\n")  # Debian's login shell resets it
        self.env = {"HOME": str(self.home), "TMPDIR": str(self.home / "tmp"), "PATH": path}
        self.env |= {"GIT_CONFIG_NOSYSTEM": "1", "BRAIN_MODEL": "none", "SHELL": "/bin/bash"}

    def run(self, script, *steps, options=(), folder="."):
        """Returns what the model was sent last, which repeats all that it was told before."""
        self.model.scripts[script] = list(steps)
        command, env = self.command(f"[[{script}]]")
        done = subprocess.run(
            [*command, *options],
            cwd=self.checkout.path / folder,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        self.output = done.stdout + done.stderr
        self.model.raise_if_failed()
        assert (done.returncode, self.model.scripts[script]) == (0, []), self.output
        return Told(self.model.told(script))

    def on_the_path(self, name):
        """Returns an environment in which `brain` finds this client by its own name."""
        command, env = self.command("")
        program = takewhile(lambda word: word not in _FIRST_OPTIONS, map(str, command))
        self.save(f"bin/{name}", f'#!/bin/sh\nexec {_AS_A_USER} {shlex.join(program)} "$@"\n')
        (self.home / "bin" / name).chmod(0o755)
        env.pop("GEMINI_CLI_TRUST_WORKSPACE", None)
        return self.env | env | {"PATH": f"{self.home}/bin{os.pathsep}{self.env['PATH']}"}

    def save(self, name, content):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def file(self, path):
        return str(self.checkout.path / path)


class Claude(Driver):
    def command(self, prompt):
        program = PACKAGES / "@anthropic-ai/claude-code-linux-x64/claude"
        allowed = "--allowedTools=Bash,Agent,EnterWorktree,mcp__git-brain"
        return [program, "-p", prompt, "--permission-mode", "acceptEdits", allowed], {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def read(self, path):
        return Call("Read", {"file_path": self.file(path)})

    def edit(self, path, old, new):
        return Call("Edit", {"file_path": self.file(path), "old_string": old, "new_string": new})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def tool(self, name, **arguments):
        return Call(f"mcp__git-brain__{name}", arguments)

    def subagent(self, script, **more):
        given = {"description": "Help", "prompt": f"[[{script}]]", "run_in_background": False}
        return Call("Agent", given | {"subagent_type": "general-purpose"} | more)


class Codex(Driver):
    sandbox = "danger-full-access"

    def command(self, prompt):
        self.save(
            ".codex/config.toml",
            f'''model = "gpt-5.5"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{self.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
[projects."{self.checkout.path}"]
trust_level = "trusted"
''',
        )
        program = ["node", PACKAGES / "@openai/codex/bin/codex.js", "exec"]
        options = ["--dangerously-bypass-hook-trust", "-s", self.sandbox]
        return [*program, *options, prompt], {"SCRIPTED_KEY": KEY}

    def read(self, path):
        return self.shell(f"cat {path}")

    def edit(self, path, old, new):
        return Call("apply_patch", patch((path, old, new)))

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def tool(self, name, **arguments):
        return Call(name, arguments, "mcp__git_brain")


class Copilot(Driver):
    def command(self, prompt):
        program = PACKAGES / "@github/copilot-linux-x64/copilot"
        return [program, "--allow-all-tools", "--trust-folder", "-p", prompt], {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    def read(self, path):
        return Call("view", {"path": self.file(path)})

    def edit(self, path, old, new):
        return Call("edit", {"path": self.file(path), "old_str": old, "new_str": new})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run", "initial_wait": 120})

    def tool(self, name, **arguments):
        return Call(f"git-brain-{name}", arguments)

    def subagent(self, script):
        given = {"name": "help", "description": "Help", "prompt": f"[[{script}]]"}
        return Call("task", given | {"agent_type": "general-purpose", "mode": "sync"})


class Gemini(Driver):
    approval = ("--approval-mode", "yolo")

    def command(self, prompt):
        auth = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        self.save(".gemini/settings.json", auth | {"privacy": {"usageStatisticsEnabled": False}})
        program = ["node", PACKAGES / "@google/gemini-cli/bundle/gemini.js"]
        return [*program, "-m", "gemini-2.5-pro", *self.approval, "-p", prompt], {
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def read(self, path):
        return Call("read_file", {"file_path": path})

    def edit(self, path, old, new):
        given = {"file_path": path, "instruction": "Change it"}
        return Call("replace", given | {"old_string": old, "new_string": new})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def tool(self, name, **arguments):
        return Call(f"mcp_git-brain_{name}", arguments)


class OpenCode(Driver):
    def command(self, prompt):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": KEY},
            "models": {"model": {}},
        }
        settings = {"provider": {"scripted": provider}, "model": "scripted/model"}
        self.save(".config/opencode/opencode.json", settings)
        return [PACKAGES / "opencode-linux-x64/bin/opencode", "run", prompt], {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "npm_config_offline": "true",
        }

    def read(self, path):
        return Call("read", {"filePath": self.file(path)})

    def edit(self, path, old, new):
        return Call("edit", {"filePath": self.file(path), "oldString": old, "newString": new})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run"})

    def tool(self, name, **arguments):
        return Call(f"git-brain_{name}", arguments)

    def subagent(self, script):
        given = {"description": "Help", "prompt": f"[[{script}]]", "subagent_type": "general"}
        return Call("task", given)


DRIVERS = {each.__name__.lower(): each for each in (Claude, Codex, Copilot, Gemini, OpenCode)}
