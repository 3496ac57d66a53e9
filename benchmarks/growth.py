"""Costs that must not grow with what does not concern them.

Run as `python -m benchmarks.growth`. Exits 1 if a target is missed.
"""

import time
from collections.abc import Callable
from statistics import median

from benchmarks.sandbox import Sandbox, sandbox

SWEPT_FILES = 20_000
CLAIMS = 5_000
ROUNDS = 5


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


def sweeps(box: Sandbox) -> tuple[float, float, float]:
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
    return held, beside_readers, sweep()


def unrelated_claims(box: Sandbox) -> tuple[float, float]:
    """Among many claims: with nobody waiting, and with two who wait for a glob over them all."""
    start_project(box, ["README.md"])
    scopes = [f"src/package{n % 100}/module{n}.py" for n in range(CLAIMS)]
    for number in range(10):
        box.run("holder", "brain", "claim", *scopes[number::10], BRAIN_SESSION=f"agent{number}")
    alone = seconds(lambda n: box.run("holder", "brain", "claim", f"docs/first{n}.md"))
    for name in ("one", "two"):
        box.run("holder", "brain", "claim", "src/**/*.py", "--queue", expect=1, BRAIN_SESSION=name)
    return alone, seconds(lambda n: box.run("holder", "brain", "claim", f"docs/second{n}.md"))


def main() -> int:
    with sandbox() as one, sandbox() as other:
        held, beside_readers, landing = sweeps(one)
        alone, with_waiters = unrelated_claims(other)
        print(one.describe_machine())
    rows = (
        ("A sweep across a landing claim, against a held one", landing, held, 1.5),
        ("A sweep beside ten read claims, against none", beside_readers, held, 1.5),
        ("A claim with two waiters on a glob, against none", with_waiters, alone, 2),
    )
    for name, cost, base, target in rows:
        print(f"{name}: {cost:.2f} s and {base:.2f} s; ratio {cost / base:.2f} (target {target})")
    return int(any(cost / base > target for _, cost, base, target in rows))


if __name__ == "__main__":
    raise SystemExit(main())
