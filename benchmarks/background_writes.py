"""What shared claims ask of the remote, counted by a git server on loopback.

Run as `python -m benchmarks.background_writes`; it takes about 12 minutes. Exits 1 if a target is
missed.
"""

import argparse
import json
import random
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.git_server import GitServer, git_server
from benchmarks.sandbox import Sandbox, sandbox

RATE = 4
FILES, LINES = 15, 2000
MOST_PUSHES_OF_A_TASK, MOST_SLOWDOWN, MOST_SECONDS = 3, 1.15, 60


class Project:
    def __init__(self, box: Sandbox, server: GitServer, name: str) -> None:
        self._box, self._server, self._name = box, server, name
        box.run(".", "git", "init", "--bare", f"{name}.git")
        box.run(".", "git", "clone", f"{name}.git", name)
        for number in range(FILES):
            text = "".join(f"line {n + 1}\n" for n in range(LINES))
            (box.root / name / f"file{number}.py").write_text(text)
        box.run(name, "brain", "init")
        box.run(name, "git", "add", ".")
        box.run(name, "git", "commit", "--no-verify", "-m", "Start")
        box.run(name, "git", "push", "--no-verify", "origin", "main")
        box.run(name, "brain", "start")

    def clone(self, name: str, *, agents: int = 1, over_http: bool = True) -> list[str]:
        remote = f"{self._name}.git"
        self._box.run(
            ".", "git", "clone", self._server.url(name, remote) if over_http else remote, name
        )
        self._box.run(name, "brain", "install")
        folders = [f"{name}-{number}" for number in range(agents)]
        for folder in folders:
            self._box.run(name, "git", "worktree", "add", f"../{folder}")
        return folders

    def event(self, agent: str, name: str, **fields: object) -> float:
        """How many seconds the hook took."""
        typed = json.dumps({"hook_event_name": name, "session_id": agent, **fields}).encode()
        started, box = time.perf_counter(), self._box
        command = ("brain", "agent", "hook")
        done = subprocess.run(
            command, cwd=box.root / agent, env=box.env, input=typed, capture_output=True
        )
        if done.returncode:
            raise SystemExit(f"{agent}: {done.stderr.decode()}")
        return time.perf_counter() - started

    def edit(self, agent: str, number: int, line: int) -> float:
        file, old, new = self._box.root / agent / f"file{number}.py", f"line {line}\n", f"{agent}\n"
        arguments = {"file_path": str(file), "old_string": old, "new_string": new}
        seconds = self.event(agent, "PreToolUse", tool_name="Edit", tool_input=arguments)
        file.write_text(file.read_text().replace(old, new, 1))
        self.event(agent, "PostToolUse", tool_name="Edit", tool_input=arguments)
        return seconds

    def commits(self) -> int:
        return int(self._box.run(f"{self._name}.git", "git", "rev-list", "--count", "brain-ledger"))

    def recorded(self) -> set[tuple[str, str, int]]:
        """The branch, the file and the line of each change that the remote knows of."""
        claims = json.loads(self._box.run(self._name, "brain", "status", "--json"))["claims"]
        return {
            (footprint["branch"], claim["scope"], line)
            for claim in claims
            for footprint in claim.get("footprints", ())
            for first, last in (*footprint["committed"], *footprint["uncommitted"])
            for line in range(first, last + 1)
        }

    def wait_until_sent(self) -> float:
        return _seconds_until(lambda: not any(self._box.root.glob("*/.git/brain/outbox/*.json")))


def one_task(box: Sandbox, server: GitServer) -> bool:
    project = Project(box, server, "task")
    (agent,) = project.clone("worker")
    before = project.commits()
    project.event(agent, "SessionStart", source="startup")
    for number in range(FILES):
        project.edit(agent, number, 10)
    box.run(agent, "git", "commit", "-am", "Work")
    box.run(agent, "git", "push", "origin", "HEAD")
    project.event(agent, "SessionEnd", reason="other")
    pushes = project.commits() - before
    print(
        f"A task of {FILES} files, from its start to its push and its end: {pushes} ledger pushes"
    )
    return pushes <= MOST_PUSHES_OF_A_TASK


def slow_remote(box: Sandbox, server: GitServer) -> bool:
    project = Project(box, server, "slow")
    (far,), (near,) = project.clone("far"), project.clone("near", over_http=False)
    server.latency = 2
    pairs = [
        (project.edit(far, n % FILES, 10 + 4 * n), project.edit(near, n % FILES, 12 + 4 * n))
        for n in range(40)
    ]
    project.wait_until_sent()
    project.edit(far, 0, 1000)
    delay = _seconds_until(lambda: (far, "file0.py", 1000) in project.recorded())
    server.latency = 0
    slow, local = map(median, zip(*pairs, strict=True))
    print(f"An edit with a remote that takes 2 s: {slow / local:.2f} of one with a local remote")
    print(f"With no command run, an edit just after a push was on that remote in {delay:.0f} s")
    return slow / local <= MOST_SLOWDOWN and delay <= MOST_SECONDS


def crowd(box: Sandbox, server: GitServer, clones: int, agents: int, minutes: float) -> bool:
    project = Project(box, server, "crowd")
    folders = [f for n in range(clones) for f in project.clone(f"c{n}", agents=agents // clones)]
    commits, counts, started = project.commits(), server.counts(), time.monotonic()

    def work(index: int) -> list[tuple[str, str, int]]:
        chance, made = random.Random(index), []
        # Every second line, and none that another agent has.
        lines = range(1 + 2 * index, LINES, 2 * len(folders))
        places = [(number, line) for number in chance.sample(range(FILES), 10) for line in lines]
        for number, line in chance.sample(places, len(places)):
            time.sleep(chance.uniform(2, 6))
            if time.monotonic() - started > minutes * 60:
                break
            project.edit(folders[index], number, line)
            made.append((folders[index], f"file{number}.py", line))
        return made

    with ThreadPoolExecutor(len(folders)) as pool:
        made = {edit for edits in pool.map(work, range(len(folders))) for edit in edits}
    drained = project.wait_until_sent()
    elapsed, asked = (time.monotonic() - started) / 60, server.counts() - counts
    landed, lost = project.commits() - commits, len(made - project.recorded())
    print(
        f"{len(folders)} agents in {clones} clones made {len(made):,} edits, of which {lost} were "
        f"lost; the last was sent {drained:.0f} s after they stopped.\nIn {elapsed:.1f} minutes: "
        f"{landed} pushes, {asked['push'] - landed} refused ones and {asked['fetch']} fetches, or "
        f"{asked['push'] / elapsed:.1f} tries to push a minute (limit {RATE})"
    )
    return not lost and asked["push"] <= RATE * elapsed + 1


def _seconds_until(condition: Callable[[], bool]) -> float:
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > 600:
            raise SystemExit("an edit never reached the remote")
        time.sleep(0.25)
    return time.monotonic() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=50)
    parser.add_argument("--clones", type=int, default=5)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--only", choices=("task", "slow", "crowd"), action="append")
    args = parser.parse_args()
    with sandbox() as box, git_server(box) as server:
        print(box.describe_machine())
        parts = {
            "task": lambda: one_task(box, server),
            "slow": lambda: slow_remote(box, server),
            "crowd": lambda: crowd(box, server, args.clones, args.agents, args.minutes),
        }
        results = [parts[name]() for name in args.only or parts]
    return int(not all(results))


if __name__ == "__main__":
    raise SystemExit(main())
