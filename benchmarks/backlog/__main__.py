"""Scripted agents work through a backlog, under `brain run --land`.

Run as `python -m benchmarks.backlog [REPOSITORY]`, on a Python project. Some tasks come after
others, some want the same line, two wait for each other, one crashes, one asks, and one fails the
tests. Exits 1 if any does not land, main gets an untested tip, anything is left behind, a task has
two agents, or a run with no kills takes over 1.3 times the best possible schedule.
"""

import argparse
import fcntl
import json
import random
import shlex
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from benchmarks.backlog import agent
from benchmarks.backlog.plan import scripts, shortest_time
from benchmarks.sandbox import Sandbox, sandbox
from brain.core.records import Json

AGENTS, LIMIT, FILES = 4, 1.3, 8
POLICY = ".brain/brain-compose.yml"
TEST = """\
export PYTHONPYCACHEPREFIX="$BACKLOG/bytecode"
python -m compileall -qf $(git ls-files '*.py') && git rev-parse HEAD >>"$BACKLOG/passed"
"""
NOTE_PUSHES = '#!/bin/sh\ngrep " refs/heads/main$" | cut -d" " -f2 >>"$BACKLOG/pushed"\n'


class Day:
    def __init__(self, box: Sandbox, args: argparse.Namespace) -> None:
        self._box, self._args, self._notes = box, args, box.root / "notes"
        self.clones = [f"clone{number}" for number in range(args.clones)]
        self.problems: list[str] = []
        self.answers = self.kills = 0
        self._notes.mkdir()
        box.env |= {"BACKLOG": str(self._notes), "BRAIN_MODEL": "none", "TMPDIR": str(box.root)}
        self.plan = scripts(args.tasks, self._check_out(), args.seconds)
        (self._notes / "plan.json").write_text(
            json.dumps({name: script._asdict() for name, script in self.plan.items()})
        )
        self._set_up()
        self.test_time = box.measure("clone0", "sh", "test.sh").milliseconds / 1000
        ids: dict[str, str] = {}
        for name, script in self.plan.items():
            after = ("--after", ids[script.after]) if script.after else ()
            ids[name] = self._brain("clone0", "task", "add", f"Do the script {name}", *after)["id"]

    def run(self, clone: str) -> None:
        chance = random.Random(f"{self._args.seed} {clone}")
        for _ in range(self._args.kills):
            with self._runner(clone) as runner:
                time.sleep(chance.uniform(0.5, 3 + self._args.seconds))
                self.kills += runner.poll() is None
                runner.kill()
            self.problems += [f"{name} outlived its runner" for name in self._survivors(clone)]
        with self._runner(clone) as runner:
            if runner.wait() and not self._args.clones > 1:
                self.problems.append(f"`brain run` exited {runner.returncode}")

    def answer_once(self) -> None:
        """As soon as there is a question, from a clone that runs nothing."""
        for question in self._brain("lead", "status")["decisions"]:
            self._brain("lead", "answer", question["id"], "yes", "--note", "Go ahead")
            self.answers += 1

    def check(self) -> Iterator[str]:
        run = self._box.run
        for name, script in self.plan.items():
            for path, key, _ in script.edits:
                line = run("remote.git", "git", "grep", "-h", f"^# {key}:", "main", "--", path)
                yield from [f"{name} is not once in {line}"] * (line.split().count(name) != 1)
        untested = set(self._noted("pushed")) - set(self._noted("passed"))
        yield from (f"main was at {tip}, which had not passed" for tip in untested)
        yield from [f"{self.answers} answers were needed"] * (self.answers != 1)
        yield from (line for line in self._noted("journal") if line.endswith("twice"))
        for clone in self.clones:
            status, tasks = self._brain(clone, "status"), self._brain(clone, "task", "list")
            yield from (
                f"{t['id']} is {t['state']}" for t in tasks["tasks"] if t["state"] != "done"
            )
            yield from (f"the claim on {claim['scope']} is left" for claim in status["claims"])
            yield from run(clone, "git", "worktree", "list").splitlines()[1:]
        for folder in (*self.clones, "remote.git"):
            yield from run(folder, "git", "branch", "--list", "task/*").splitlines()

    def journal(self) -> Counter[str]:
        return Counter(line.split()[1] for line in self._noted("journal"))

    def _runner(self, clone: str) -> "subprocess.Popen[bytes]":
        command = shlex.join([sys.executable, "-I", agent.__file__])
        options = ["--agents", str(AGENTS // len(self.clones)), "--land", "--command", command]
        options += ["--shared"] * (len(self.clones) > 1)
        return subprocess.Popen(
            ("brain", "run", *options),
            cwd=self._box.root / clone,
            env=self._box.env,
            stdout=None if self._args.verbose else subprocess.DEVNULL,
            stderr=None if self._args.verbose else subprocess.DEVNULL,
        )

    def _survivors(self, clone: str) -> list[str]:
        """Tasks of that clone whose agent is still there five seconds after the runner went."""
        jobs = (self._box.root / clone / ".git/brain/jobs").glob("*.json")
        names = [json.loads(job.read_text())["text"].split()[-1] for job in jobs]
        deadline = time.monotonic() + 5
        while (names := list(filter(self._has_an_agent, names))) and time.monotonic() < deadline:
            time.sleep(0.05)
        return names

    def _has_an_agent(self, name: str) -> bool:
        with (self._notes / f"{name}.lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def _check_out(self) -> list[str]:
        """Returns its largest Python files."""
        run, root = self._box.run, self._box.root / "lead"
        if self._args.repository:
            run(".", "git", "clone", str(self._args.repository.resolve()), "lead")
            run("lead", "git", "remote", "remove", "origin")
            run("lead", "git", "switch", "-C", "main")
        else:
            run(".", "git", "init", "lead")
            for number in range(FILES):
                (root / f"module{number}.py").write_text("".join(f"n = {n}\n" for n in range(60)))
        files = sorted(root.rglob("*.py"), key=lambda file: -file.stat().st_size)[:FILES]
        return [str(file.relative_to(root)) for file in files]

    def _set_up(self) -> None:
        run, root = self._box.run, self._box.root / "lead"
        for path, key in sorted({edit[:2] for each in self.plan.values() for edit in each.edits}):
            (root / path).write_text(f"{(root / path).read_text()}\n# before {key}\n# {key}:\n")
        run(".", "git", "init", "--bare", "remote.git")
        run("lead", "git", "remote", "add", "origin", str(self._box.root / "remote.git"))
        run("lead", "brain", "init")
        (root / "test.sh").write_text(TEST)
        (root / POLICY).write_text(f"{(root / POLICY).read_text()}landing: {{test: sh test.sh}}\n")
        run("lead", "git", "add", "-A")
        run("lead", "git", "commit", "--no-verify", "-m", "Add git-brain")
        run("lead", "git", "push", "--no-verify", "-u", "origin", "main")
        (hook := self._box.root / "remote.git/hooks/post-receive").write_text(NOTE_PUSHES)
        hook.chmod(0o755)
        for clone in self.clones:
            run(".", "git", "clone", "remote.git", clone)
            run(clone, "brain", "install")

    def _brain(self, clone: str, *words: str) -> Json:
        return dict(json.loads(self._box.run(clone, "brain", *words, "--json")))

    def _noted(self, name: str) -> list[str]:
        return (file.read_text() if (file := self._notes / name).exists() else "").splitlines()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, nargs="?", help="default: a small made-up one")
    parser.add_argument("--tasks", type=int, default=24)
    parser.add_argument("--seconds", type=float, default=30, help="an agent's time for a task")
    parser.add_argument("--clones", type=int, default=1, choices=(1, 2))
    parser.add_argument("--kills", type=int, default=0, help="of each clone's runner")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="show what the runners say")
    args = parser.parse_args()
    with sandbox() as box, ThreadPoolExecutor() as pool:
        day, started = Day(box, args), time.monotonic()
        runs = [pool.submit(day.run, clone) for clone in day.clones]
        while wait(runs, timeout=2).not_done:
            if not day.answers:
                day.answer_once()
        elapsed = time.monotonic() - started
        problems = [*(run.result() for run in runs if run.exception()), *day.problems, *day.check()]
        best = shortest_time(day.plan, AGENTS, args.seconds, day.test_time)
        serial, journal = args.tasks * (args.seconds + day.test_time), day.journal()
        print(
            f"{args.tasks} tasks took {elapsed:.0f} s, {elapsed / best:.2f} times the best "
            f"possible {best:.0f} s; one after another, they take {serial:.0f} s.\n"
            f"{journal['started']} starts, {journal['denied']} denials, {day.kills} kills.",
            *problems,
            sep="\n",
        )
    is_timed = args.repository and not args.kills
    return int(bool(problems or (is_timed and elapsed > LIMIT * best)))


if __name__ == "__main__":
    raise SystemExit(main())
