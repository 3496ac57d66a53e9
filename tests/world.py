"""Real repositories, real hooks and the installed command, cut off from the user's git config."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from brain.core.files import try_lock
from tests import warm

BIN = Path(sys.executable).parent
PROJECT = Path(__file__).parent.parent
POLICY = ".brain/brain-compose.yml"
EXCLUSIVE = "claims: {auto: exclusive}\n"
FILES = {
    "README.md": "# Service\n",
    "src/auth/token.py": "".join(f"line {number}\n" for number in range(1, 21)),
    "src/auth/login.py": "attempts = 3\n",
    "src/billing/invoice.py": "total = 0\n",
}
TOKEN = "src/auth/token.py"
PATIENCE = 240


class Done:
    def __init__(self, completed):
        self.code, self.out, self.err = completed.returncode, completed.stdout, completed.stderr
        self.text = self.out + self.err
        self._command = completed.args
        assert "Traceback" not in self.text, self.text
        assert "failed unexpectedly" not in self.text, self.text

    def expecting(self, code):
        """None accepts any exit code."""
        assert code in (None, self.code), f"{self._command} exited {self.code}:\n{self.text}"
        return self

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def codes(self):
        return [finding["code"] for finding in self.json["findings"]]


class Checkout:
    def __init__(self, world, path, env=None):
        self.world, self.path, self.env = world, Path(path), env or {}

    def with_env(self, **env):
        return Checkout(self.world, self.path, self.env | env)

    def inside(self, folder):
        return Checkout(self.world, self.path / folder, self.env)

    def start(self, *command, stdin=subprocess.DEVNULL):
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.path,
            env=self.world.env | self.env,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *command, code=0):
        return finish(self.start(*command)).expecting(code)

    def agent_hook(self, name, **fields):
        """With the fields that Claude Code sends for every event."""
        common = {"session_id": "abc", "transcript_path": "/none", "cwd": str(self.path)}
        event = json.dumps({**common, "hook_event_name": name, **fields})
        return finish(self.start("brain", "agent", "hook", stdin=subprocess.PIPE), event)

    def git(self, *args, code=0):
        return self.run("git", *args, code=code)

    def brain(self, *args, code=0):
        if not warm.can_fork(env := self.world.env | self.env):
            return self.run("brain", *args, code=code)
        return Done(warm.fork_brain(list(map(str, args)), self.path, env, PATIENCE)).expecting(code)

    def refused(self, *args):
        """A git command that git-brain stops. Returns what it said."""
        done = self.git(*args, code=None)
        assert done.code != 0, f"git {args} passed:\n{done.text}"
        assert " refused" in done.text, done.text
        return done.text

    def rev(self, name="HEAD"):
        return self.git("rev-parse", name).out.strip()

    def read(self, path):
        return (self.path / path).read_bytes().decode()

    def write(self, files):
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def script(self, path, text):
        self.write({path: text})
        (self.path / path).chmod(0o755)

    def replace(self, path, old, new):
        assert old in self.read(path)
        return {path: self.read(path).replace(old, new, 1)}

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, files, *options, message="Work"):
        self.stage(files)
        done = self.git("commit", "-qm", message, *options)
        self.wait_for_outbox()
        return done

    def commit_refused(self, files):
        self.stage(files)
        said = self.refused("commit", "-qm", "Work")
        self.git("reset", "-q", "--hard")
        return said

    def wait_for_outbox(self):
        """Let the sync that a commit starts in the background finish."""
        if self.world.is_offline or self.path not in self.world.common_dirs:
            return
        git_dir = self.world.common_dirs[self.path]
        waiting = ["brain/unrecorded", "worktrees/*/brain/unrecorded"]
        waiting += [] if self.world.sender_locks else ["brain/outbox/*.json"]
        eventually(lambda: not any(file for each in waiting for file in git_dir.glob(each)))

    def status(self, *options):
        return self.brain("status", "--json", *options).json

    @property
    def session(self):
        return self.status("--no-sync")["session"]

    def claims(self, *options):
        return sorted((c["scope"], c["state"]) for c in self.status(*options)["claims"])

    def holder(self, scope):
        held = [c for c in self.status()["claims"] if (c["scope"], c["state"]) == (scope, "held")]
        return held[0]["session"] if held else None

    def inbox(self):
        return self.brain("inbox", "--json").json["signals"]

    def audit(self, code=0):
        """Each entry's status, by path."""
        entries = self.brain("audit", "--json", code=code).json["entries"]
        return {entry["path"]: entry["status"] for entry in entries}

    def call(self, tool, code=0, **arguments):
        return self.brain("call", tool, json.dumps(arguments), code=code).json

    def events(self):
        return [event["type"] for event in self.brain("log", "--json").json["events"]]

    def trailer(self, commit="HEAD"):
        shown = self.git("log", "-1", "--format=%(trailers:key=Brain-Session,valueonly)", commit)
        return shown.out.strip()

    def worktree(self, name):
        path = self.world.root / name
        self.git("worktree", "add", "-q", "-b", name, path)
        self.world.common_dirs[path] = self.world.common_dirs[self.path]
        return Checkout(self.world, path)


class World:
    def __init__(self, root):
        self.root = root
        self.remote = Checkout(self, root / "remote.git")
        self.is_offline = False
        self.common_dirs = {}
        self.sender_locks, self._quiet = None, set()
        (root / "home").mkdir()
        (root / "home" / ".gitconfig").write_text(
            "[user]\nname = Tester\nemail = tester@example.com\n"
            "[init]\ndefaultBranch = main\n[pull]\nrebase = false\n[push]\ndefault = current\n"
            "[gc]\nauto = 0\n[maintenance]\nauto = false\n[receive]\nautogc = false\n"
            "[core]\nfsync = none\n"
        )
        foreign = ("GIT_", "BRAIN_", "PRE_COMMIT", "GITHUB_", "PYTHONDONTWRITE", "XDG_CONFIG_HOME")
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(foreign)} | {
            "HOME": str(root / "home"),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "BRAIN_MODEL": "none",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(root),
            "XDG_CACHE_HOME": str(root.parent / "cache"),  # shared, so that hooks start warm
        }

    def at(self, name):
        return Checkout(self, self.root / name)

    def repository(self, name="solo", *options):
        self.at(".").git("init", "-q", *options, name)
        return self._known(name)

    def project(self, files=None, *, remote=True, policy="", init=True):
        """A first clone, `a`, with the service's files and git-brain set up and pushed."""
        first = self.repository("a")
        if remote:
            self.at(".").git("init", "-q", "--bare", "remote.git")
            first.git("remote", "add", "origin", self.remote.path)
        if init:
            first.brain("init")
            written = first.read(POLICY)
            written = written.partition("\nclaims:")[0] if "claims:" in policy else written
            first.write({POLICY: written + policy})
        first.commit(FILES | (files or {}), "--no-verify", message="Start")
        if remote:
            first.git("push", "-qu", "--no-verify", "origin", "main")
        return first

    def copy_project(self, template):
        for name in ("a", "remote.git"):
            shutil.copytree(template.root / name, self.root / name)
        first = self._known("a")
        for path in (".git/config", ".git/brain/hooks/folders"):
            first.write(first.replace(path, str(template.root), str(self.root)))
        return first

    def clone(self, name, *options, install=True):
        self.at(".").git("clone", "-q", *options, self.remote.path.as_uri(), name)
        clone = self._known(name)
        if install:
            clone.brain("install")
        return clone

    def go_offline(self):
        self.remote.path.rename(self.root / "away.git")
        self.is_offline = True

    def go_online(self):
        (self.root / "away.git").rename(self.remote.path)
        self.is_offline = False

    def ledger_commits(self):
        return int(self.remote.git("rev-list", "--count", "brain-ledger").out)

    def edit_ledger(self, files):
        editor = self.clone(f"editor-{time.time_ns()}", "-b", "brain-ledger", install=False)
        editor.commit(files)
        editor.git("push", "-q")

    def _known(self, name):
        self.common_dirs[self.root / name] = self.root / name / ".git"
        self._keep_senders_out()
        return self.at(name)

    @contextlib.contextmanager
    def without_senders(self):
        """Each clone finds a sender running already, so its outbox waits for a command."""
        with contextlib.ExitStack() as self.sender_locks:
            self._keep_senders_out()
            yield
        self.sender_locks = None

    def _keep_senders_out(self):
        for git_dir in set(self.common_dirs.values()) - self._quiet if self.sender_locks else ():
            self._quiet.add(git_dir)
            self.sender_locks.enter_context(try_lock(str(git_dir / "brain/sender.lock"), 30))


def finish(process, typed=None):
    out, err = process.communicate(typed, timeout=PATIENCE)
    return Done(subprocess.CompletedProcess(process.args, process.returncode, out, err))


def eventually(condition, patience=30):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def entry(body="Deploy from main.\n", **fields):
    named = {"id": "deploys", "description": "How we deploy", "trust_tier": 0} | fields
    lines = [f"{name}: {value}\n" for name, value in named.items() if value is not None]
    return f"---\n{''.join(lines)}---\n{body}"
