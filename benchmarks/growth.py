"""Costs that must not grow with what does not concern them.

Run as `python -m benchmarks.growth`. Exits 1 if a target is missed.
"""

import argparse
import json
import time
from collections.abc import Callable
from statistics import median

from benchmarks.commit_hooks import edit_once, event
from benchmarks.sandbox import Sandbox, sandbox

SWEPT_FILES = 20_000
CLAIMS = 5_000
FEW_SHARED, MANY_SHARED = 50, 500
COMMITS_BEHIND = 1_000
ROUNDS = 5

Row = tuple[str, float, float, float]
"""What is compared, its seconds, those of its base, and the limit on their ratio."""


def start_project(box: Sandbox, files: list[str]) -> None:
    """Two clones: `holder` and `sweeper`."""
    box.run(".", "git", "init", "--bare", "remote.git")
    box.run(".", "git", "clone", "remote.git", "holder")
    write(box, "holder", files, "first\n")
    box.run("holder", "brain", "init")
    box.run("holder", "git", "add", ".")
    box.run("holder", "git", "commit", "-m", "Start")
    box.run("holder", "git", "push", "origin", "main")
    box.run(".", "git", "clone", "remote.git", "sweeper")
    box.run("sweeper", "brain", "install")


def write(box: Sandbox, clone: str, files: list[str], text: str) -> None:
    for name in files:
        (box.root / clone / name).parent.mkdir(parents=True, exist_ok=True)
        (box.root / clone / name).write_text(f"# {name}\n{text}")


def seconds(step: Callable[[int], object]) -> float:
    times = []
    for number in range(ROUNDS):
        started = time.perf_counter()
        step(number)
        times.append(time.perf_counter() - started)
    return median(times)


def sweeps(box: Sandbox) -> list[Row]:
    """A refused commit of every file: in a held claim, beside read claims too, and once landing."""
    files = [f"src/package{n % 100}/module{n}.py" for n in range(SWEPT_FILES)]
    start_project(box, files)
    box.run("holder", "git", "switch", "--create", "work")
    box.run("holder", "brain", "claim", "src/")
    write(box, "holder", files[:15], "the holder's\n")
    box.run("holder", "git", "commit", "-am", "Work")
    box.run("holder", "git", "push", "origin", "work")
    write(box, "sweeper", files, "swept\n")
    box.run("sweeper", "git", "add", ".")

    def sweep() -> float:
        box.run("sweeper", "git", "fetch")
        return seconds(lambda _: box.run("sweeper", "git", "commit", "-m", "Sweep", expect=1))

    held = sweep()
    globs = [f"**/migrations{n}/" for n in range(10)]
    box.run("holder", "brain", "claim", "--read", *globs, BRAIN_SESSION="reader")
    beside_readers = sweep()
    box.run("holder", "brain", "end", BRAIN_SESSION="reader")
    box.run("holder", "brain", "release")
    return [
        ("A sweep across a landing claim, against a held one", sweep(), held, 1.5),
        ("A sweep beside ten read claims, against none", beside_readers, held, 1.5),
    ]


def unrelated_claims(box: Sandbox) -> list[Row]:
    """Among many claims: with nobody waiting, and with two who wait for a glob over them all."""
    start_project(box, ["README.md"])
    scopes = [f"src/package{n % 100}/module{n}.py" for n in range(CLAIMS)]
    for number in range(10):
        box.run("holder", "brain", "claim", *scopes[number::10], BRAIN_SESSION=f"agent{number}")
    alone = seconds(lambda n: box.run("holder", "brain", "claim", f"docs/first{n}.md"))
    for name in ("one", "two"):
        box.run("holder", "brain", "claim", "src/**/*.py", "--queue", expect=1, BRAIN_SESSION=name)
    waited = seconds(lambda n: box.run("holder", "brain", "claim", f"docs/second{n}.md"))
    return [("A claim with two waiters on a glob, against none", waited, alone, 2)]


def shared_files(box: Sandbox) -> list[Row]:
    """An agent's first edit after a commit, as the files that its branch has changed grow."""
    files = [f"src/package{n % 10}/module{n}.py" for n in range(MANY_SHARED)]
    start_project(box, files)
    box.run("holder", "git", "switch", "--create", "work")
    event(box, "holder", "SessionStart", source="startup")

    def edit_after_a_commit(in_flight: list[str]) -> float:
        write(box, "holder", in_flight, "changed\n")
        event(box, "holder", "PostToolUse", tool_name="Bash", tool_input={"command": "make"})
        times = []
        for path in files[:ROUNDS]:
            box.run("holder", "brain", "sync")
            box.run("holder", "git", "commit", "-am", "Work")  # its background work is not awaited
            times.append(edit_once(box, "holder", path, "changed")[0].milliseconds / 1000)
        status = json.loads(box.run("holder", "brain", "status", "--json"))
        if {claim["scope"] for claim in status["claims"]} != set(in_flight):
            raise SystemExit("the branch's files are not all held")
        return median(times)

    with box.without_sender("holder"):
        few, many = (edit_after_a_commit(files[:count]) for count in (FEW_SHARED, MANY_SHARED))
    name = f"The first edit after a commit with {MANY_SHARED} files in flight, against {FEW_SHARED}"
    return [(name, many, few, 3)]


def far_behind(box: Sandbox) -> list[Row]:
    """A push of one edit to a busy file, from a branch that left main long ago and a fresh one."""
    start_project(box, ["README.md"])
    rest = "".join(f"line {number}\n" for number in range(100))
    write(box, "holder", ["busy.py"], rest)
    box.run("holder", "git", "add", ".")
    box.run("holder", "git", "commit", "-m", "Add a busy file")
    box.run("holder", "git", "push", "origin", "main")
    box.run("holder", "git", "worktree", "add", "../old")
    history = "reset refs/heads/main\nfrom refs/heads/main^0\n" + "".join(
        "commit refs/heads/main\ncommitter Someone <someone@example.com> now\ndata 7\nChange\n"
        f"M 644 inline busy.py\ndata <<END\n# version {number}\n{rest}END\n"
        for number in range(COMMITS_BEHIND)
    )
    (box.root / "history").write_text(history)
    box.measure("remote.git", "git", "fast-import", "--date-format=now", stdin=box.root / "history")
    box.run("holder", "git", "pull", "origin", "main")
    box.run("holder", "git", "worktree", "add", "../fresh")
    times: dict[str, list[float]] = {"old": [], "fresh": []}
    with box.without_sender("holder"):
        for name in times:
            event(box, name, "SessionStart", source="startup")
        for number, name in enumerate(list(times) * ROUNDS, 1):
            edit_once(box, name, "busy.py", f"line {number * 5}\n")
            box.measure(name, "git", "commit", "-am", "Work")
            times[name].append(box.measure(name, "git", "push", "origin", name).milliseconds / 1000)
    old, fresh = map(median, times.values())
    return [(f"A push from {COMMITS_BEHIND:,} commits behind, against a fresh one", old, fresh, 2)]


def main() -> int:
    parts = {part.__name__: part for part in (sweeps, unrelated_claims, shared_files, far_behind)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    rows = []
    for name in parser.parse_args().only or parts:
        with sandbox() as box:
            rows += parts[name](box)
            machine = box.describe_machine()
    print(machine)
    for name, cost, base, target in rows:
        print(f"{name}: {cost:.2f} s and {base:.2f} s; ratio {cost / base:.2f} (target {target})")
    return int(any(cost / base > target for _, cost, base, target in rows))


if __name__ == "__main__":
    raise SystemExit(main())
