"""The clones, worktrees and agents of one world, and what each has yet to hear of the others."""

import itertools
import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from benchmarks.clients import Client, Done
from benchmarks.random_walk.changes import ROOT, File, Files
from benchmarks.random_walk.oracle import Oracle
from benchmarks.sandbox import Sandbox, until_all_have_ended

_FAILURES = ("Traceback", "failed unexpectedly", "could not check")


class Violation(Exception):
    pass


@dataclass(eq=False)
class Work:
    """One branch in flight, as the walk knows it to be."""

    branch: str
    folder: str
    clone: str
    head: str
    committed: Files
    files: Files
    client: Client | None = None
    on_disk: str = ""
    """The oracle's commit of the work tree, if that differs from the head."""
    review: str = ""
    """A reviewer's commit that it has yet to pull."""
    pushed: str = ""
    must_push: bool = False
    was_stopped: bool = False
    can_amend: bool = False
    has_expired: bool = False
    is_unseen: bool = False
    """Whether it has changed since its last event."""
    removed: set[str] = field(default_factory=set)
    carries: set[str] = field(default_factory=set)
    """The unlanded branches that it has taken commits from."""
    copies: set[str] = field(default_factory=set)
    """Those of them whose changes it has in other commits than their own."""


class Team:
    def __init__(self, box: Sandbox, stack: ExitStack) -> None:
        self.box, self._stack = box, stack
        self.oracle, self.target = Oracle(box), ""
        self.works: list[Work] = []
        self.journal: list[str] = []
        self.doing = "start"
        self._numbers = itertools.count(1)
        self._clones: list[str] = []
        self._unsent: set[str] = set()
        self._behind: set[str] = set()
        self._terminal = self._new_client()

    def set_up(self, files: Files, worktrees: tuple[int, ...]) -> None:
        """Makes a project, and a clone for each number of worktrees. Only git's merge judges."""
        self.git(".", "init", "--bare", "remote.git")
        for number, count in enumerate(worktrees):
            self._clones.append(clone := f"clone{number}")
            self.git(".", "clone", "-q", "remote.git", clone)
            self.oracle.read_from(clone)
            self._stack.enter_context(self.box.without_sender(clone))
            self.brain(clone, "install" if number else "init")
            if not number:
                policy = self.box.root / clone / ".brain/brain-compose.yml"
                policy.write_text(policy.read_text().replace("combine: true", "combine: false"))
                self._write(clone, {}, files)
                self.git(clone, "add", "-A")
                self.git(clone, "commit", "-qm", "Start", "--no-verify")
                self.git(clone, "push", "-q", "--no-verify", "origin", "main")
                self.target = self.head(clone)
            for folder in (f"{clone}-{letter}" for letter in "abc"[:count]):
                self.git(clone, "worktree", "add", "-q", "--detach", f"../{folder}")
                self.begin(folder, clone)

    def begin(self, folder: str, clone: str, client: Client | None = None) -> None:
        """Starts a new branch from the target, with a new agent unless one is there."""
        branch = f"task{next(self._numbers):03}"
        self.git(folder, "switch", "-q", "--no-track", "--create", branch, "origin/main")
        files = self.read(folder)
        work = Work(branch, folder, clone, self.target, files, files, client, is_unseen=True)
        self.works.append(work)
        if not client:
            self.start_agent(work, "startup")

    def start_agent(self, work: Work, source: str) -> None:
        work.client = self._new_client()
        self.event(work, "SessionStart", source=source)

    def stop_agent(self, work: Work, *, says_so: bool) -> None:
        if says_so:
            self.event(work, "SessionEnd", reason="other")
        if work.client:
            work.client.kill()
        work.client = None

    def others(self, work: Work) -> list[Work]:
        return [other for other in self.works if other is not work]

    def catch_up(self, work: Work, *, for_an_edit: bool = False) -> None:
        """Has all that the others did reach this work's clone, by no more than is promised to."""
        for other in self.others(work):
            is_looked_at = other.clone == work.clone and other.files.keys() == work.files.keys()
            if other.is_unseen and not (for_an_edit and is_looked_at):
                self.look(other)
        for clone in sorted(self._unsent - {work.clone}):
            for other in self.works:
                if other.clone == clone and other.must_push:
                    self.push(other, "--no-verify")
            self.brain(clone, "sync")
            self._unsent.remove(clone)
            self._behind |= set(self._clones) - {clone}
        if work.clone in self._behind:
            self.git(work.clone, "fetch", "-qp")
            self.brain(work.clone, "sync")
            self._behind.remove(work.clone)

    def look(self, work: Work) -> None:
        if work.client:
            self.event(work, "PostToolUse", tool_name="Read", tool_input={})
        else:
            self.brain(work.folder, "status", "--no-sync")
            self._unsent.add(work.clone)
            work.is_unseen = False

    def push(self, work: Work, *options: str) -> None:
        if work.pushed != work.head and not work.review:
            self.git(work.folder, "push", "-qfu", *options, "origin", work.branch)
            work.pushed = work.head
            self._unsent.add(work.clone)
            self._behind |= set(self._clones) - {work.clone}
        work.must_push = False

    def push_on_the_forge(self, *refspecs: str) -> None:
        self.git("oracle.git", "push", "-q", "../remote.git", *refspecs)
        self._behind = set(self._clones)

    def event(self, work: Work, name: str, *, check: bool = True, **fields: object) -> Done:
        assert work.client
        folder = self.box.root / work.folder
        common = {"hook_event_name": name, "session_id": work.folder, "cwd": str(folder)}
        done = work.client.brain(folder, "agent", "hook", typed=json.dumps(common | fields))
        self._unsent.add(work.clone)
        work.is_unseen = False
        return self._noted(work.folder, f"{name} {fields.get('tool_name', '')}", done, check)

    def brain(self, folder: str, *words: str, check: bool = True) -> Done:
        done = self._terminal.brain(self.box.root / folder, *words)
        return self._noted(folder, f"brain {' '.join(words)}", done, check)

    def git(self, folder: str, *words: str, check: bool = True) -> Done:
        with until_all_have_ended() as inherited:
            done = subprocess.run(
                ("git", *words),
                cwd=self.box.root / folder,
                env=self.box.env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                pass_fds=[inherited],
            )
        result = Done(done.returncode, done.stdout, done.stderr)
        return self._noted(folder, f"git {' '.join(words)}", result, check)

    def head(self, folder: str) -> str:
        return self.box.run(folder, "git", "rev-parse", "HEAD").strip()

    def read(self, folder: str) -> Files:
        top = self.box.root / folder
        return {
            file.relative_to(top).as_posix(): File(file.read_text(), os.access(file, os.X_OK))
            for file in (top / ROOT).rglob("*")
            if file.is_file()
        }

    def write(self, work: Work, files: Files) -> None:
        self._write(work.folder, work.files, files)
        work.files, work.is_unseen = files, True

    def _write(self, folder: str, before: Files, after: Files) -> None:
        top = self.box.root / folder
        for path in before.keys() - after.keys():
            (top / path).unlink()
            if not any((top / path).parent.iterdir()):
                os.removedirs((top / path).parent)
        for path, file in after.items() - before.items():
            (top / path).parent.mkdir(parents=True, exist_ok=True)
            (top / path).write_text(file.text)
            (top / path).chmod(0o755 if file.is_executable else 0o644)

    def _new_client(self) -> Client:
        client = Client(self.box.env)
        self._stack.callback(client.kill)
        return client

    def _noted(self, folder: str, command: str, done: Done, check: bool) -> Done:
        said = done.out + done.err
        self.journal.append(f"  {folder}$ {command}" + (f" [{done.code}]" if done.code else ""))
        self.journal += [f"      {line}" for line in said.splitlines()[:12]]
        if (check and done.code) or any(failure in said for failure in _FAILURES):
            raise Violation(f"`{command}` should have passed in {folder}:\n{said}")
        return done


@contextmanager
def team_in(box: Sandbox) -> Iterator[Team]:
    box.env["BRAIN_MODEL"] = "none"
    box.run(".", "git", "config", "--global", "core.fsync", "none")
    with ExitStack() as stack:
        yield Team(box, stack)
