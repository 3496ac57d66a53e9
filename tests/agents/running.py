"""One running agent, as Claude Code reports it."""

import json
import subprocess

from tests.sharing.team import APP
from tests.world import finish


def send(checkout, payload, *arguments):
    hook = checkout.start("brain", "agent", "hook", *arguments, stdin=subprocess.PIPE)
    return finish(hook, payload if isinstance(payload, str) else json.dumps(payload))


class Agent:
    def __init__(self, checkout, name="one", subagent=None):
        self.checkout, self.name = checkout, name
        self._ids = {"session_id": name} | ({"agent_id": subagent} if subagent else {})

    def event(self, name, **fields):
        return self.checkout.agent_hook(name, **self._ids, **fields)

    def start(self, source="startup"):
        self.told = self.event("SessionStart", source=source).out
        return self

    def end(self):
        name = "SubagentStop" if "agent_id" in self._ids else "SessionEnd"
        assert self.event(name, reason="other").expecting(0).text == ""

    def read(self):
        return self.event("PostToolUse", tool_name="Read", tool_input={}).expecting(0).text

    def shell(self, command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        before = self.event("PreToolUse", **call).expecting(0)
        self.checkout.run("sh", "-c", command)
        return before.text + self.event("PostToolUse", **call).expecting(0).text

    def denial(self, command):
        """Empty if the command would be let through. It is not run."""
        done = self.event("PreToolUse", tool_name="Bash", tool_input={"command": command})
        assert "could not check" not in done.text, done.text
        return done.err if done.code else ""

    def write(self, content, path=APP, code=0, carries_out=True):
        given = {"file_path": str(self.checkout.path / path), "content": content}
        done = self.event("PreToolUse", tool_name="Write", tool_input=given).expecting(code)
        if carries_out and not code:
            self.checkout.write({path: content})
        return done.text

    def edit(self, old, new, path=APP, **options):
        return self.write(self.checkout.replace(path, old, new)[path], path, **options)
