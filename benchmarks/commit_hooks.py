"""What our hooks add to `git commit`, beside an empty hook under pre-commit and under prek.

Run as `python -m benchmarks.commit_hooks`. Exits 1 if a target is missed.
"""

import argparse
import json
import random
from contextlib import ExitStack
from statistics import median

from benchmarks.sandbox import Cost, Sandbox, sandbox
from brain.core.files import try_quick_lock

TARGET_OF_PREK = 0.8
TARGET_OF_PREK_WHEN_LARGE = 0.35
"""From 100,000 files."""
TARGET_WITH_PYTHON = 0.4
"""Of what pre-commit adds."""
TARGET_SHARED_EDIT = 0.6
TARGET_MEGABYTES = 40
STAGED = 10
SESSIONS = 20
FETCHED = "after a fetch"
"""Ours again, after a `git fetch` of a changed ledger, so that each commit needs Python."""
EDIT = "the edit hook"
"""`brain agent hook` on a file that the session holds, timed whole."""
SHARED_EDIT = "a shared edit"
"""The same for new lines of a file in which another worktree has unsent lines."""
SETUPS = {
    "no hook": (),
    "git-brain": ("brain", "install"),
    FETCHED: ("brain", "install"),
    "pre-commit": ("pre-commit", "install"),
    "prek": ("prek", "install"),
}
EMPTY_HOOK = """\
repos:
  - repo: local
    hooks:
      - {id: empty, name: empty, entry: "true", language: system, always_run: true}
"""


def build(box: Sandbox, file_count: int, claim_count: int) -> None:
    others = [f"src/package{n % 100}/module{n}.py" for n in range(file_count)]
    box.run(".", "git", "init", "--bare", "remote.git")
    box.run(".", "git", "clone", "remote.git", "seed")
    for name in others:
        (box.root / "seed" / name).parent.mkdir(parents=True, exist_ok=True)
        (box.root / "seed" / name).write_text(f"# {name}\n")
    (box.root / "seed/shared.py").write_text("".join(f"line {n}\n" for n in range(1000)))
    (box.root / "seed/.pre-commit-config.yaml").write_text(EMPTY_HOOK)
    box.run("seed", "brain", "init")
    box.run("seed", "git", "add", ".")
    box.run("seed", "git", "commit", "-m", "Start")
    box.run("seed", "git", "push", "origin", "main")

    # Mostly files, with a folder and a glob in every ten.
    kinds = ["src/package{p}/module{n}.py"] * 8 + ["lib/part{n}/", "db/schema{n}/**/*.sql"]
    scopes = [kinds[n % 10].format(p=n % 100, n=n) for n in range(claim_count - 3)]
    for number in range(SESSIONS):
        share = scopes[number::SESSIONS]
        box.run(
            "seed", "brain", "claim", *share, "--intent", "work", BRAIN_SESSION=f"agent{number}"
        )
    for name, setup in SETUPS.items():
        box.run(".", "git", "clone", "remote.git", name)
        if setup:
            box.run(name, *setup)
    for name in ("git-brain", FETCHED):
        box.run(name, "brain", "claim", f"mine/{name}/")
    box.run(".", "git", "clone", "remote.git", "sharer")
    box.run("sharer", "brain", "install")
    box.run("sharer", "git", "worktree", "add", "../neighbour")


def prove_that_the_gate_is_on(box: Sandbox) -> None:
    (box.root / "git-brain/src/package0/module0.py").write_text("trespass\n")
    box.run("git-brain", "git", "commit", "-am", "Trespass", expect=1)
    box.run("git-brain", "git", "reset", "--hard")


def commit_once(box: Sandbox, name: str, round_number: int) -> Cost:
    folder = box.root / name / "mine" / name
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(STAGED):
        (folder / f"file{number}.py").write_text(f"value = {round_number}\n")
    if name == FETCHED:
        box.run("seed", "brain", "claim", "busy/", BRAIN_SESSION="busy")
        box.run(name, "git", "fetch")
    box.run(name, "git", "add", "mine")
    return box.measure(name, "git", "commit", "-qm", f"Round {round_number}")


def edit_once(box: Sandbox, name: str, path: str, old: str) -> Cost:
    file, new = box.root / name / path, f"# {old}"
    arguments = {"file_path": str(file), "old_string": old, "new_string": new}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": arguments}
    (box.root / "event.json").write_text(json.dumps(event | {"cwd": str(box.root / name)}))
    cost = box.measure(name, "brain", "agent", "hook", stdin=box.root / "event.json")
    file.write_text(file.read_text().replace(old, new, 1))
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=40)
    args = parser.parse_args()
    costs: dict[str, list[Cost]] = {name: [] for name in SETUPS}
    edits: dict[str, list[Cost]] = {EDIT: [], SHARED_EDIT: []}
    with sandbox() as box, ExitStack() as stack:
        build(box, args.files, args.claims)
        prove_that_the_gate_is_on(box)
        for name in SETUPS:
            commit_once(box, name, -1)
        for name in ("git-brain", FETCHED):
            box.run(name, "brain", "sync")  # so that no background sync overlaps a round
        # A sender would move the other clones' ledger, and take a core from the next measurement.
        stack.enter_context(try_quick_lock(str(box.root / "sharer/.git/brain/sender.lock"), 0))
        for number in range(args.rounds):
            for name in random.Random(number).sample(list(SETUPS), len(SETUPS)):
                costs[name].append(commit_once(box, name, number))
            edits[EDIT].append(edit_once(box, "git-brain", "mine/git-brain/file0.py", "value"))
            edit_once(box, "neighbour", "shared.py", f"line {number * 10}\n")
            edits[SHARED_EDIT].append(
                edit_once(box, "sharer", "shared.py", f"line {number * 10 + 5}\n")
            )
        print(box.describe_machine())

    times = {name: median(cost.milliseconds for cost in runs) for name, runs in costs.items()}
    added = {name: elapsed - times["no hook"] for name, elapsed in times.items()}
    ratios = {name: extra / added["pre-commit"] for name, extra in added.items()}
    print(f"{args.files:,} files, {args.claims:,} claims, median of {args.rounds} commits each\n")
    print(f"{'':16}{'commit':>10}{'added':>10}{'of pre-commit':>16}")
    for name in SETUPS:
        print(f"{name:16}{times[name]:7.1f} ms{added[name]:7.1f} ms{ratios[name]:16.2f}")
    for name, runs in edits.items():
        elapsed = median(cost.milliseconds for cost in runs)
        ratios[name] = elapsed / added["pre-commit"]
        print(f"{name:16}{'':10}{elapsed:7.1f} ms{ratios[name]:16.2f}")
    peak = max(c.megabytes for c in costs["git-brain"] + costs[FETCHED] + edits[SHARED_EDIT])
    print(f"\ngit-brain's peak memory: {peak:.1f} MB")
    of_prek = added["git-brain"] / added["prek"]
    print(f"git-brain adds {of_prek:.2f} of what prek adds")
    if args.files >= 100_000:  # by then the largest process is git itself
        return int(of_prek > TARGET_OF_PREK_WHEN_LARGE)
    with_python = max(ratios[FETCHED], ratios[EDIT])
    is_slow = of_prek > TARGET_OF_PREK or with_python > TARGET_WITH_PYTHON
    return int(is_slow or ratios[SHARED_EDIT] > TARGET_SHARED_EDIT or peak >= TARGET_MEGABYTES)


if __name__ == "__main__":
    raise SystemExit(main())
