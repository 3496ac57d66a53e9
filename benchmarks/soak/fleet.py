"""Clones with clocks of their own, whose sessions run the installed command and keep a journal."""

import json
import os
import subprocess
from pathlib import Path

from benchmarks.git_server import GitServer
from benchmarks.sandbox import Sandbox
from benchmarks.soak.history import Json
from benchmarks.soak.workload import LINES, SHARED_FILES

REMOTE = "remote/project.git"
CLOCK_OFFSETS = (0, 240, -180, 90)
_SKEWED_CLOCK = """import os, time
real, offset = time.time, float(os.environ["SOAK_CLOCK_OFFSET"])
time.time = lambda: real() + offset
"""


class Fleet:
    def __init__(self, box: Sandbox, clones: list[str], sessions: int) -> None:
        self._box = box
        self.clones = clones
        self.clone_of = {f"agent{n}": clones[n % len(clones)] for n in range(sessions)}
        self.running: dict[str, subprocess.Popen[str]] = {}
        self.journal: list[Json] = []

    def set_up(self, server: GitServer, timeout: float) -> None:
        box = self._box
        (box.root / "clock").mkdir()
        (box.root / "clock/sitecustomize.py").write_text(_SKEWED_CLOCK)
        box.run(".", "git", "init", "--bare", REMOTE)
        box.run(".", "git", "clone", REMOTE, "seed")
        box.run("seed", "brain", "init")
        with (box.root / "seed/.brain/brain-compose.yml").open("a") as policy:
            policy.write(f"ledger: {{timeout: {timeout}s}}\n")
        (box.root / "seed/shared").mkdir()
        for path in SHARED_FILES:
            (box.root / "seed" / path).write_text("".join(f"{n + 1}\n" for n in range(LINES)))
        box.run("seed", "git", "add", ".")
        box.run("seed", "git", "commit", "--no-verify", "-m", "Start")
        box.run("seed", "git", "push", "--no-verify", "origin", "main")
        for clone in self.clones:
            box.run(".", "git", "clone", server.url(clone, REMOTE), f"{clone}/main")
            box.run(f"{clone}/main", "brain", "install")
        for session, clone in self.clone_of.items():
            box.run(f"{clone}/main", "git", "worktree", "add", f"../{session}")

    def folder_of(self, session: str) -> Path:
        return self._box.root / self.clone_of[session] / session

    def brain(self, session: str, *words: str, must_pass: bool = False) -> Json:
        return self._run(session, "brain", words, must_pass)

    def git(self, session: str, *words: str, must_pass: bool = False) -> Json:
        return self._run(session, "git", words, must_pass)

    def ask_hook(self, session: str, file: Path, content: str) -> Json:
        arguments = {"file_path": str(file), "content": content}
        event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": arguments}
        return self._run(session, "hook", ("agent", "hook"), False, json.dumps(event))

    def _run(
        self, session: str, program: str, words: tuple[str, ...], must_pass: bool, typed: str = ""
    ) -> Json:
        clone = self.clone_of[session]
        paths = (str(self._box.root / "clock"), self._box.env.get("PYTHONPATH"))
        env = self._box.env | {
            "BRAIN_SESSION": session,
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
            "SOAK_CLOCK_OFFSET": str(CLOCK_OFFSETS[self.clones.index(clone) % len(CLOCK_OFFSETS)]),
        }
        before = self._remote_tip()
        process = subprocess.Popen(
            [
                "git" if program == "git" else "brain",
                *words,
                *(["--json"] if program == "brain" else []),
            ],
            cwd=self.folder_of(session),
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        if program != "git":  # a killed git leaves locks of its own, which are not our subject
            self.running[session] = process
        out, err = process.communicate(typed)
        self.running.pop(session, None)
        entry = {
            "session": session,
            "program": program,
            "words": list(words),
            "exit": process.returncode,
            "out": out,
            "err": err,
            "tip_before": before,
            "tip_after": self._remote_tip(),
            "must_pass": must_pass,
        }
        self.journal.append(entry)
        return entry

    def lock_holder(self, clone: str) -> "subprocess.Popen[str] | None":
        """The command that is sending its clone's batch, as the kernel tells it."""
        for session, process in self.running.copy().items():
            try:
                descriptors = Path(f"/proc/{process.pid}/fdinfo").iterdir()
                if self.clone_of[session] == clone and any(
                    "FLOCK" in d.read_text() for d in descriptors
                ):
                    return process
            except OSError:
                continue  # it ended, or closed a file, while we looked
        return None

    def save_journal(self, path: Path) -> None:
        path.write_text("".join(json.dumps(entry) + "\n" for entry in self.journal))

    def _remote_tip(self) -> str:
        ref = self._box.root / REMOTE / "refs/heads/brain-ledger"
        return ref.read_text().strip() if ref.exists() else ""
