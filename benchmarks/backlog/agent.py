"""A scripted agent. It makes its task's edits through the hook, and does what its prompt says.

It keeps no memory but the files. `BACKLOG` names a folder with the plan, where it also leaves a
journal and holds a lock, by which a second agent at the same task would be seen.
"""

import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

CRASHES, ASKS, BREAKS = "crashes", "asks", "breaks"
BROKEN = "this is not Python\n"


class Agent:
    def __init__(self, prompt: str) -> None:
        self._prompt, self._folder = prompt, Path(os.environ["BACKLOG"])
        self._name = re.findall(r"the script (\w+)", prompt)[0]
        self._script = json.loads((self._folder / "plan.json").read_text())[self._name]

    def run(self) -> None:
        with (self._folder / f"{self._name}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self._note("twice")
            self._note("started")
            self._event("SessionStart", source="startup")
            self._follow(self._prompt)
            self._work()
            while "can go on" in (said := self._event("Stop").stdout):
                self._follow(said)
                self._work()
            self._event("SessionEnd")

    def _work(self) -> None:
        quirk = self._script["quirk"]
        if quirk == ASKS and "Go ahead" not in self._prompt:
            subprocess.run(("brain", "ask", f"May {self._name} go ahead?"), check=True)
            return
        if quirk == BREAKS:
            Path("broken.py").write_text("" if "handed back" in self._prompt else BROKEN)
        for number, (path, key, seconds) in enumerate(self._script["edits"]):
            self._think(f"{self._name}-{number}", seconds)
            self._edit(Path(path), key)
            if quirk == CRASHES and self._is_first_time("crash"):
                os.kill(os.getpid(), signal.SIGKILL)
        self._think(self._name, self._script["afterwards"])
        if _git("status", "--porcelain").stdout:
            _git("add", "-A")
            _git("commit", "-m", f"Do {self._name}")

    def _edit(self, file: Path, key: str) -> None:
        (old,) = re.findall(rf"(?m)^# {key}:.*\n", text := file.read_text())
        if self._name in old.split():
            return
        new = f"{old[:-1]} {self._name}\n"
        given = {"file_path": str(file.resolve()), "old_string": old, "new_string": new}
        if self._event("PreToolUse", tool_name="Edit", tool_input=given).returncode:
            self._note("denied")
        else:
            file.write_text(text.replace(old, new))
            self._event("PostToolUse", tool_name="Edit", tool_input=given)

    def _follow(self, said: str) -> None:
        """It settles a conflict by making its edits again on the other side."""
        for step in re.findall(r"[Rr]un `(brain catch-up[^`]*)`", said):
            if subprocess.run(step.split()).returncode and _git("ls-files", "-u").stdout:
                _git("rebase", "--skip")
                _git("checkout", "--theirs", ".")
                _git("commit", "-a", "--no-edit")

    def _think(self, what: str, seconds: float) -> None:
        if not (done := self._folder / f"thought-{what}").exists():
            time.sleep(seconds)
            done.touch()

    def _is_first_time(self, what: str) -> bool:
        mark = self._folder / f"{what}-{self._name}"
        is_first = not mark.exists()
        mark.touch()
        return is_first

    def _event(self, name: str, **fields: object) -> "subprocess.CompletedProcess[str]":
        common = {"session_id": self._name, "transcript_path": "/none", "cwd": os.getcwd()}
        event = json.dumps({**common, "hook_event_name": name, **fields})
        hook = ("brain", "agent", "hook")
        return subprocess.run(hook, input=event, stdout=subprocess.PIPE, text=True)

    def _note(self, what: str) -> None:
        with (self._folder / "journal").open("a") as journal:
            journal.write(f"{self._name} {what}\n")


def _git(*words: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(("git", *words), stdout=subprocess.PIPE, text=True)


if __name__ == "__main__":
    Agent(sys.stdin.read()).run()
