"""What our hooks add to `git commit`, beside an empty hook under pre-commit and under prek.

Run as `python -m benchmarks.commit_hooks`. Exits 1 if a target is missed.
"""

import argparse
import json
import random
from statistics import median

from benchmarks.sandbox import Cost, Sandbox, sandbox

TARGET_OF_PREK = 0.8
TARGET_OF_PREK_WHEN_LARGE = 0.35
"""From 100,000 files."""
TARGET_WITH_PYTHON = 0.4
"""Of what pre-commit adds."""
TARGET_MEGABYTES = 40
STAGED = 10
SESSIONS = 20
FETCHED = "after a fetch"
"""Ours again, after a `git fetch` of a changed ledger, so that each commit needs Python."""
EDIT = "the edit hook"
"""`brain agent hook` on a file that the session holds, timed whole."""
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


def edit_once(box: Sandbox) -> Cost:
    folder = box.root / "git-brain"
    change = {"old_string": "value", "new_string": "amount"}
    arguments = {"file_path": str(folder / "mine/git-brain/file0.py"), **change}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": arguments}
    (box.root / "event.json").write_text(json.dumps(event | {"cwd": str(folder)}))
    return box.measure("git-brain", "brain", "agent", "hook", stdin=box.root / "event.json")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=40)
    args = parser.parse_args()
    costs: dict[str, list[Cost]] = {name: [] for name in SETUPS}
    edits = []
    with sandbox() as box:
        build(box, args.files, args.claims)
        prove_that_the_gate_is_on(box)
        for name in SETUPS:
            commit_once(box, name, -1)
        for name in ("git-brain", FETCHED):
            box.run(name, "brain", "sync")  # so that no background sync overlaps a round
        for number in range(args.rounds):
            for name in random.Random(number).sample(list(SETUPS), len(SETUPS)):
                costs[name].append(commit_once(box, name, number))
            edits.append(edit_once(box).milliseconds)
        print(box.describe_machine())

    times = {name: median(cost.milliseconds for cost in runs) for name, runs in costs.items()}
    added = {name: elapsed - times["no hook"] for name, elapsed in times.items()}
    ratios = {name: extra / added["pre-commit"] for name, extra in added.items()}
    print(f"{args.files:,} files, {args.claims:,} claims, median of {args.rounds} commits each\n")
    print(f"{'':16}{'commit':>10}{'added':>10}{'of pre-commit':>16}")
    for name in SETUPS:
        print(f"{name:16}{times[name]:7.1f} ms{added[name]:7.1f} ms{ratios[name]:16.2f}")
    print(f"{EDIT:16}{'':10}{median(edits):7.1f} ms{median(edits) / added['pre-commit']:16.2f}")
    peak = max(cost.megabytes for cost in costs["git-brain"] + costs[FETCHED])
    print(f"\ngit-brain's peak memory: {peak:.1f} MB")
    of_prek = added["git-brain"] / added["prek"]
    print(f"git-brain adds {of_prek:.2f} of what prek adds")
    if args.files >= 100_000:  # by then the largest process is git itself
        return int(of_prek > TARGET_OF_PREK_WHEN_LARGE)
    with_python = max(ratios[FETCHED], median(edits) / added["pre-commit"])
    is_slow = of_prek > TARGET_OF_PREK or with_python > TARGET_WITH_PYTHON
    return int(is_slow or peak >= TARGET_MEGABYTES)


if __name__ == "__main__":
    raise SystemExit(main())
