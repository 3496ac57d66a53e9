"""Test runs and time to land eight branches, beside mergetrain.

Run as `python -m benchmarks.landing`. It installs mergetrain from PyPI, unless `--mergetrain` names
its command. Each branch has a worktree and, for git-brain, an agent that has finished. The tests
take no time, and count their runs. Exits 1 if a limit is passed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.sandbox import Sandbox, sandbox, until_all_have_ended

MERGETRAIN = "mergetrain==3.7.1"
BRANCHES = 8
MOST_MEGABYTES = 100
CHECK = 'echo >>"$RUNS"\n! [ -e bad ] && ! { [ -e renamed ] && [ -e caller ]; }\n'


class Case(NamedTuple):
    files: dict[int, str]
    """What some branches add, in place of a harmless file."""
    most_runs: int
    handed_back: dict[str, list[str]]


CASES = {
    "All are good": Case({}, 1, {}),
    "One is bad": Case({4: "bad"}, 6, {"b4": []}),
    "Two break together": Case({1: "renamed", 5: "caller"}, 10, {"b5": ["b1"]}),
}


class Run(NamedTuple):
    tests: int
    landed: int
    seconds: float
    megabytes: float = 0.0
    handed_back: dict[str, list[str]] | None = None


def prepare(box: Sandbox, case: Case, settings: dict[str, str], *, with_agents: bool) -> None:
    box.env["RUNS"] = str(box.root / "runs")
    box.run(".", "git", "init", "--bare", "remote.git")
    box.run(".", "git", "init", "main")
    box.run("main", "git", "remote", "add", "origin", str(box.root / "remote.git"))
    if with_agents:
        box.run("main", "brain", "init")
    for path, text in (settings | {"check.sh": CHECK}).items():
        with (box.root / "main" / path).open("a") as file:
            file.write(text)
    box.run("main", "git", "add", "-A")
    box.run("main", "git", "commit", "--no-verify", "-m", "Start")
    box.run("main", "git", "push", "--no-verify", "origin", "main")
    for number in range(BRANCHES):
        box.run("main", "git", "worktree", "add", "-b", name := f"b{number}", f"../{name}")
        report(box, name, "SessionStart" * with_agents)
        (box.root / name / case.files.get(number, f"file{number}")).write_text("x\n")
        box.run(name, "git", "add", "-A")
        box.measure(name, "git", "commit", "-m", f"Change {number}")
        report(box, name, "SessionEnd" * with_agents)


def report(box: Sandbox, folder: str, event: str) -> None:
    if event:
        payload = {"hook_event_name": event, "session_id": folder, "cwd": str(box.root / folder)}
        (typed := box.root / "event.json").write_text(json.dumps(payload))
        box.measure(folder, "brain", "agent", "hook", stdin=typed)


def counted(box: Sandbox, seconds: float) -> Run:
    subjects = box.run("remote.git", "git", "log", "--format=%s", "main").splitlines()
    landed = sum(subject.startswith("Change ") for subject in subjects)
    return Run(len((box.root / "runs").read_text()), landed, seconds)


def ours(case: Case) -> Run:
    with sandbox() as box:
        policy = {".brain/brain-compose.yml": "landing: {test: sh check.sh}\n"}
        with box.without_sender("main"):
            prepare(box, case, policy, with_agents=True)
            started, command = time.perf_counter(), ("brain", "land", "--ready", "--json")
            with (
                until_all_have_ended() as inherited,
                subprocess.Popen(
                    command,
                    cwd=box.root / "main",
                    env=box.env,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[inherited],
                ) as process,
            ):
                assert process.stdout
                said, usage = json.load(process.stdout), os.wait4(process.pid, 0)[2]
        run = counted(box, time.perf_counter() - started)
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        failed = {each["branch"]: each["breaks_with"] for each in said["failed"]}
        return run._replace(megabytes=megabytes, handed_back=failed)


def theirs(case: Case, mergetrain: str) -> Run:
    gates = "version: 2\nproject: {name: service}\ngates: [{name: tests, run: sh check.sh}]\n"
    with sandbox() as box:
        prepare(box, case, {".mergetrain.yaml": gates}, with_agents=False)
        started = time.perf_counter()
        for name in (f"b{number}" for number in range(BRANCHES)):
            where = ("--branch", name, "--worktree", str(box.root / name))
            box.run("main", mergetrain, "enqueue", "--task", name, *where, "--auto")
        command = (mergetrain, "daemon", "--once")
        subprocess.run(command, cwd=box.root / "main", env=box.env, capture_output=True)
        return counted(box, time.perf_counter() - started)


def install(box: Sandbox) -> str:
    box.run(".", sys.executable, "-m", "venv", "tools")
    box.run(".", "tools/bin/pip", "install", "--quiet", MERGETRAIN)
    return str(box.root / "tools/bin/mergetrain")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mergetrain", type=Path, help="its command, if it is installed")
    parser.add_argument("--rounds", type=int, default=3, help="how often the good case is timed")
    args, missed = parser.parse_args(), False
    with sandbox() as box:
        print(box.describe_machine())
        mergetrain = str(args.mergetrain or install(box))
        for title, case in CASES.items():
            rounds = range(1 if case.files else args.rounds)
            pairs = [(ours(case), theirs(case, mergetrain)) for _ in rounds]
            own, other = pairs[0]
            ratio = statistics.median(one.seconds / two.seconds for one, two in pairs)
            print(
                f"{title}: {own.tests} runs, {own.landed} land, {own.seconds:.1f} s, "
                f"{own.megabytes:.0f} MB, handed back {own.handed_back}; mergetrain: {other.tests} "
                f"runs, {other.landed} land, {other.seconds:.1f} s; ratio of times {ratio:.2f}"
            )
            missed |= own.tests > case.most_runs or own.handed_back != case.handed_back
            missed |= own.landed != BRANCHES - len(case.handed_back)
            missed |= own.megabytes > MOST_MEGABYTES or (not case.files and ratio >= 1)
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
