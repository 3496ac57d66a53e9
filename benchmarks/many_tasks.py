"""Listing and taking among 1,000 open tasks, beside 100; and a runner with nothing to do.

Run as `python -m benchmarks.many_tasks`. Exits 1 if a limit is passed.
"""

import os
import subprocess
import time
from statistics import median
from unittest import mock

from benchmarks.git_server import git_server
from benchmarks.sandbox import Sandbox, sandbox
from brain.claims.rules import tasks
from brain.claims.tasks import Task
from brain.workspace.workspace import Workspace

MOST_RATIO, MOST_MEGABYTES, RATE = 2, 100, 4
ROUNDS, IDLE_SECONDS = 9, 60


def build(box: Sandbox, remote: str, count: int) -> None:
    """One task in five comes after the one before it."""
    box.run(".", "git", "init", "--bare", "remote.git")
    box.run(".", "git", "clone", remote, "clone")
    box.run("clone", "brain", "init")
    box.run("clone", "git", "add", "-A")
    box.run("clone", "git", "commit", "--no-verify", "-m", "Start")
    box.run("clone", "git", "push", "--no-verify", "-u", "origin", "main")
    with box.without_sender("clone"), mock.patch.dict(os.environ, box.env, clear=True):
        workspace = Workspace.open(str(box.root / "clone"))
        for number in range(count):
            after = (f"t-{number - 1:06}",) if number % 5 == 4 else ()
            text = f"Give the command number {number} an option that keeps it quiet, with a test"
            workspace.write_later(
                tasks.add.call(Task("", f"t-{number:06}", text=text, after=after))
            )
    box.run("clone", "brain", "sync")
    if box.run("clone", "brain", "task", "list").count("\nt-") != count:
        raise SystemExit("the tasks were not all added")


def compare(few: Sandbox, many: Sandbox, *command: str) -> bool:
    rounds = [
        [box.measure("clone", "brain", *command).milliseconds for box in (few, many)]
        for _ in range(ROUNDS)
    ]
    small, large = map(median, zip(*rounds, strict=True))
    print(f"{' '.join(command)}: {small:.0f} ms, then {large:.0f} ms; ratio {large / small:.2f}")
    return bool(large / small <= MOST_RATIO)


def main() -> int:
    with sandbox() as few, sandbox() as many, git_server(many) as server:
        for box, count in ((few, 100), (many, 1_000)):
            build(box, str(box.root / "remote.git"), count)
        are_met = [compare(few, many, "task", word) for word in ("list", "take")]

        many.run(".", "git", "clone", server.url("idle", "remote.git"), "idle")
        many.run("idle", "brain", "install")
        server.seen.clear()
        command = ("brain", "run", "--watch", "--command", "true")
        runner = subprocess.Popen(
            command, cwd=many.root / "idle", env=many.env, stderr=subprocess.DEVNULL
        )
        time.sleep(IDLE_SECONDS)
        has_stayed = runner.poll() is None
        runner.terminate()
        megabytes, counts = os.wait4(runner.pid, 0)[2].ru_maxrss / 1e3, server.counts()
    print(
        f"An idle runner beside another clone's 1,000 tasks, for {IDLE_SECONDS} s: "
        f"{counts['push']} pushes, {counts['fetch']} fetches, {megabytes:.0f} MB"
    )
    are_met += [has_stayed, counts["push"] <= RATE, megabytes <= MOST_MEGABYTES]
    return int(not all(are_met))


if __name__ == "__main__":
    raise SystemExit(main())
