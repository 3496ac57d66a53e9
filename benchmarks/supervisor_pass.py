"""A supervisor's pass over 1,000 claims and 50 branches, beside one over 100 and 5.

Run as `python -m benchmarks.supervisor_pass`. Exits 1 if the target is missed.
"""

import argparse
import json
import shutil
from statistics import median

from benchmarks.sandbox import Sandbox, sandbox

TARGET_RATIO = 5
SIZES = {"small": (100, 5), "large": (1000, 50)}
BRANCHES_PER_SHARED_FILE = 5


def build(box: Sandbox, name: str, claims: int, branches: int) -> None:
    """Each branch changes a file of its own, and a line that four other branches change too."""
    seed = f"{name}-seed"
    box.run(".", "git", "init", "--bare", f"{name}.git")
    box.run(".", "git", "clone", f"{name}.git", seed)
    for number in range(claims):
        path = box.root / seed / f"src/part{number % branches}/module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"value = {number}\n")
    box.run(seed, "git", "add", ".")
    box.run(seed, "git", "commit", "-m", "Start")
    box.run(seed, "git", "push", "origin", "main")
    for number in range(branches):
        own = [f"src/part{number}/module{n}.py" for n in range(number, claims, branches)]
        box.run(seed, "git", "switch", "-c", f"agent{number}", "main")
        for changed in (own[0], f"shared{number // BRANCHES_PER_SHARED_FILE}.txt"):
            (box.root / seed / changed).write_text(f"by agent {number}\n")
        box.run(seed, "git", "add", ".")
        box.run(seed, "git", "commit", "-m", "Work")
        box.run(seed, "git", "push", "origin", "HEAD")
        box.run(seed, "brain", "claim", *own, BRAIN_SESSION=f"agent{number}")


def first_pass(box: Sandbox, name: str, branches: int) -> float:
    """On a copy of the remote, in a fresh shallow clone, so that every round has it all to do."""
    for folder in ("copy.git", "runner"):
        shutil.rmtree(box.root / folder, ignore_errors=True)
    shutil.copytree(box.root / f"{name}.git", box.root / "copy.git")
    box.run(".", "git", "clone", "--depth=1", (box.root / "copy.git").as_uri(), "runner")
    elapsed = box.measure("runner", "brain", "supervise").milliseconds
    found = len(json.loads(box.run("runner", "brain", "status", "--json"))["conflicts"])
    if found != branches * (BRANCHES_PER_SHARED_FILE - 1) // 2:
        raise SystemExit(f"the {name} pass predicted {found} conflicts")
    return elapsed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    times: dict[str, list[float]] = {name: [] for name in SIZES}
    with sandbox() as box:
        for name, size in SIZES.items():
            build(box, name, *size)
        for _ in range(rounds):
            for name, (_, branches) in SIZES.items():
                times[name].append(first_pass(box, name, branches))
        print(f"{box.describe_machine()}; median of {rounds} passes each\n")
    for name, (claims, branches) in SIZES.items():
        print(f"{claims:5,} claims, {branches:2} branches: {median(times[name]):6.0f} ms")
    ratio = median(times["large"]) / median(times["small"])
    print(f"\nratio: {ratio:.2f}")
    return int(ratio >= TARGET_RATIO)


if __name__ == "__main__":
    raise SystemExit(main())
