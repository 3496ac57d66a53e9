"""What agents, reviewers and leads do, through only what a user has."""

import json
import re
import sys

from tests.agents.running import Agent
from tests.sharing import team
from tests.sharing.team import APP

LIB = "lib.py"
OTHER = "".join(f"item {number} of the library\n" for number in range(1, 61))
_CLIENT = """
import json, subprocess, sys
for event in json.loads(sys.argv[1]):
    subprocess.run(["brain", "agent", "hook"], input=json.dumps(event), text=True, check=True)
"""


class Worker(Agent):
    """An agent, with its checkout's git at hand."""

    def git(self, *args, **options):
        return self.checkout.git(*args, **options)

    def use(self, tool, files, code=0, **arguments):
        """Calls a tool that writes those files if it is allowed to. Returns what the hooks said."""
        call = {"tool_name": tool, "tool_input": arguments}
        said = self.event("PreToolUse", **call).expecting(code).text
        assert "could not check" not in said, said
        if code:
            return said
        self.checkout.write(files)
        return said + self.event("PostToolUse", **call).expecting(0).text

    def change(self, number, path=APP, to=None, code=0):
        old = line(self.checkout, number, path)
        new = to or f"{old[:-1]} by {self.checkout.path.name[0].upper()}\n"
        given = {"file_path": str(self.checkout.path / path), "old_string": old, "new_string": new}
        return self.use("Edit", self.checkout.replace(path, old, new), code, **given)

    def is_stopped(self, number, path=APP, by="alpha"):
        said = self.change(number, path, code=2)
        assert names(said, by), said
        return said

    def commit(self, files=None):
        return team.commit(self.checkout, files).text

    def publish(self, files=None):
        return self.commit(files) + self.git("push", "-qu", "origin", "HEAD").text

    def cannot_commit(self, files=None, by="alpha"):
        self.checkout.stage(files or {})
        said = self.checkout.refused("commit", "-qm", "Work")
        assert names(said, by), said

    def findings(self, code, base="origin/main"):
        return self.checkout.brain("check", "--base", base, "--json", code=code).json["findings"]

    def check(self, code=0, base="origin/main"):
        return sorted({finding["code"] for finding in self.findings(code, base)})


def started(checkout, name=None):
    return Worker(checkout, name or checkout.path.name).start()


def killed_after_an_edit(checkout, number):
    """A client starts, changes that line, and is gone without a word."""
    given = {"file_path": APP, "old_string": f"line {number}\n", "new_string": "unfinished\n"}
    common = {"session_id": "killed", "cwd": str(checkout.path)}
    events = [
        common | {"hook_event_name": "SessionStart", "source": "startup"},
        common | {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": given},
    ]
    checkout.run(sys.executable, "-c", _CLIENT, json.dumps(events))
    checkout.write(checkout.replace(APP, given["old_string"], given["new_string"]))


def line(checkout, number, path=APP):
    lines = checkout.read(path).splitlines(keepends=True)
    return next(each for each in lines if each.split()[1:2] == [str(number)])


def changed(checkout, number, path=APP, by="hand"):
    old = line(checkout, number, path)
    return checkout.replace(path, old, f"{old[:-1]} by {by}\n")


def names(text, branch):
    """Whether it names the branch itself, and not just a session whose id contains it."""
    return bool(re.search(rf"\b{re.escape(branch)}\b", re.sub(r"sess-[\w-]+", "", text)))


def pass_on(sender, receiver):
    """Closes the window between two machines. Within one clone there is none to close."""
    one, other = sender.checkout, receiver.checkout
    if one.world.common_dirs[one.path] != one.world.common_dirs[other.path]:
        one.brain("sync")
        other.git("fetch", "-qp")
        other.brain("sync")


def add_commit(forge, branch, number, start=None, path=APP):
    """Someone with nothing installed changes a line, and pushes it to that branch."""
    forge.git("fetch", "-qp")
    forge.git("checkout", "-q", "--detach", f"origin/{start or branch}")
    forge.commit(changed(forge, number, path, by="someone"), message="Suggestion")
    forge.git("push", "-q", "origin", f"HEAD:refs/heads/{branch}")


def land(forge, branch, way="--no-ff", target="main", deletes=True):
    """Presses the merge button."""
    forge.git("fetch", "-qp")
    forge.git("checkout", "-q", "--detach", f"origin/{target}")
    forge.git("merge", "-q", "--no-commit", way, f"origin/{branch}")
    forge.git("commit", "-qm", "Land")
    forge.git("push", "-q", "origin", f"HEAD:{target}", *[f":{branch}"] * deletes)


def work(checkout, *options):
    """The rows of `brain status`, by branch."""
    rows = checkout.status(*options)["work"]
    assert len({row["branch"] for row in rows}) == len(rows), rows
    return {row["branch"]: row for row in rows}


def paste(checkout, command):
    """Runs a step as it was given. It may not start a client, which would be the user's own."""
    assert all(part.split()[0] in ("brain", "cd", "git") for part in command.split("&&")), command
    return checkout.run("sh", "-c", command)
