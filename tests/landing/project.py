"""A small Python project whose test command notes each commit that it is run on."""

import sys

from tests.work.steps import Worker
from tests.world import POLICY, Checkout

LIB = "lib.py"
SOURCE = """\
import os

__all__ = [
    "greet",
]


def greet():
    return "hello"


def shout():
    return greet().upper()
"""
CHECK = f"""\
git rev-parse HEAD >>"$HOME/tested"
[ ! -e "$HOME/meanwhile" ] || sh "$HOME/meanwhile" || exit
for file in bad*; do [ ! -e "$file" ] || {{ echo "$file is broken"; exit 1; }}; done
for file in use_*.py; do
    [ -e "$file" ] || continue
    said=$({sys.executable} -SB "$file" 2>&1) || {{ echo "${{said##*:}}"; exit 1; }}
done
"""
FILES = {LIB: SOURCE, "check.sh": CHECK, "migrations/0001_start.sql": "create table one;\n"}
LANDING = "landing:\n  test: sh check.sh\n"
RENAME = {LIB: SOURCE.replace("greet", "welcome")}
CALLER = {"use_it.py": "import lib\n\nlib.greet()\n"}


def addition(name):
    """An import, an export and a function, each where every other addition goes too."""
    text = SOURCE.replace("import os\n", f"import os\nimport {name}\n")
    text = text.replace('    "greet",\n', f'    "greet",\n    "use_{name}",\n')
    return {LIB: f"{text}\n\n@staticmethod\ndef use_{name}():\n    return True\n"}


class Project(Checkout):
    """The first clone's own checkout, on main."""

    def branch(self, name, files, start="origin/main"):
        """Made by someone with no agent, and left."""
        self.git("switch", "-qc", name, "--no-track", start)
        self.commit(files, "--no-verify", message=f"Add {name}")
        self.git("switch", "-q", "main")
        return name

    def agent(self, name, start="origin/main"):
        path = self.world.root / name
        self.git("worktree", "add", "-q", "--no-track", "-b", name, path, start)
        self.world.common_dirs[path] = self.world.common_dirs[self.path]
        return Worker(Checkout(self.world, path), name).start()

    def finished(self, name, files, start="origin/main"):
        """An agent has written those files, committed and quit."""
        agent = self.agent(name, start)
        for path, text in files.items():
            agent.write(text, path)
        agent.commit()
        agent.end()
        return agent

    def land(self, *arguments, code=0):
        return self.brain("land", "--json", *arguments, code=code).json

    def push_to_main(self, files):
        self.git("pull", "-q", "--no-edit", "origin", "main")
        self.commit(files, "--no-verify")
        self.git("push", "-q", "--no-verify", "origin", "main")

    def set_policy(self, old, new):
        self.push_to_main(self.replace(POLICY, old, new))

    def while_testing(self, script):
        (self.world.root / "home/meanwhile").write_text(script)

    @property
    def tested(self):
        log = self.world.root / "home/tested"
        return log.read_text().split() if log.exists() else []

    @property
    def main(self):
        return self.world.remote.rev("main")

    def on_main(self, path):
        return self.world.remote.git("show", f"main:{path}").out

    def log_of_main(self, *options):
        return self.world.remote.git("log", "--first-parent", *options, "main").out
