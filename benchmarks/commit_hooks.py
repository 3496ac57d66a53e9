"""What our hooks add to `git commit`, beside an empty hook under pre-commit and under prek.

Run as `python -m benchmarks.commit_hooks`. It also times an agent's edit, and its events in a
large repository. Exits 1 if a target is missed.
"""

import argparse
import itertools
import json
import random
from functools import partial
from statistics import median

from benchmarks.sandbox import Cost, Sandbox, sandbox

TARGET_OF_PREK = 0.8
TARGET_AGENT_COMMIT, TARGET_EDIT = 0.45, 0.65
"""Of what pre-commit adds to a commit."""
TARGET_LARGE_EVENT = 1.5
"""Of `git status` in the large repository plus the same event in the small one."""
TARGET_MEGABYTES = 40
STAGED = 10
SESSIONS = 20
SMALL, LARGE = 1000, 100_000
AGENT = "an agent's"
"""Ours again, in a clone where an agent has just edited the files through its hook."""
EDIT = "an edit"
"""`brain agent hook`, timed whole, for new lines of a file in which another worktree has lines."""
SETUPS = {
    "no hook": (),
    "git-brain": ("brain", "install"),
    AGENT: ("brain", "install"),
    "pre-commit": ("pre-commit", "install"),
    "prek": ("prek", "install"),
}
EMPTY_HOOK = """\
repos:
  - repo: local
    hooks:
      - {id: empty, name: empty, entry: "true", language: system, always_run: true}
"""


def start_project(box: Sandbox, file_count: int) -> None:
    """Makes the remote, and two worktrees of one clone that each have an agent."""
    others = [f"src/package{n % 100}/module{n}.py" for n in range(file_count)]
    own = [f"mine/{AGENT}/file{number}.py" for number in range(STAGED)]
    box.run(".", "git", "init", "--bare", "remote.git")
    box.run(".", "git", "clone", "remote.git", "seed")
    for name in others + own:
        (box.root / "seed" / name).parent.mkdir(parents=True, exist_ok=True)
        (box.root / "seed" / name).write_text(f"# {name}\nvalue = 0\n")
    (box.root / "seed/shared.py").write_text("".join(f"line {n}\n" for n in range(1000)))
    (box.root / "seed/.pre-commit-config.yaml").write_text(EMPTY_HOOK)
    box.run("seed", "brain", "init")
    box.run("seed", "git", "add", ".")
    box.run("seed", "git", "commit", "-m", "Start")
    box.run("seed", "git", "push", "origin", "main")
    box.run("seed", "git", "worktree", "add", "../neighbour")
    box.run("seed", "git", "worktree", "add", "../sharer")
    for name in ("neighbour", "sharer"):
        event(box, name, "SessionStart", source="startup")


def build(box: Sandbox, file_count: int, claim_count: int) -> None:
    start_project(box, file_count)
    # Mostly files, with a folder and a glob in every ten.
    kinds = ["src/package{p}/module{n}.py"] * 8 + ["lib/part{n}/", "db/schema{n}/**/*.sql"]
    scopes = [kinds[n % 10].format(p=n % 100, n=n) for n in range(claim_count - 1)]
    for number in range(SESSIONS):
        share = scopes[number::SESSIONS]
        box.run(
            "seed", "brain", "claim", *share, "--intent", "work", BRAIN_SESSION=f"agent{number}"
        )
    for name, setup in SETUPS.items():
        box.run(".", "git", "clone", "remote.git", name)
        if setup:
            box.run(name, *setup)
    box.run("git-brain", "brain", "claim", "mine/git-brain/")
    box.run(AGENT, "git", "switch", "--create", "work")
    event(box, AGENT, "SessionStart", source="startup")


def prove_that_the_gate_is_on(box: Sandbox) -> None:
    (box.root / "git-brain/src/package0/module0.py").write_text("trespass\n")
    box.run("git-brain", "git", "commit", "-am", "Trespass", expect=1)
    box.run("git-brain", "git", "reset", "--hard")


def event(box: Sandbox, folder: str, name: str, **fields: object) -> Cost:
    common = {"hook_event_name": name, "session_id": "one", "cwd": str(box.root / folder)}
    (box.root / "event.json").write_text(json.dumps(common | fields))
    return box.measure(folder, "brain", "agent", "hook", stdin=box.root / "event.json")


def edit_once(box: Sandbox, name: str, path: str, old: str) -> tuple[Cost, Cost]:
    """Returns the costs of the events before it and after it."""
    file, new = box.root / name / path, f"# {old}"
    given = {"file_path": str(file), "old_string": old, "new_string": new}
    before = event(box, name, "PreToolUse", tool_name="Edit", tool_input=given)
    file.write_text(file.read_text().replace(old, new, 1))
    return before, event(box, name, "PostToolUse", tool_name="Edit", tool_input=given)


def shared_edit(box: Sandbox, round_number: int) -> tuple[Cost, Cost]:
    edit_once(box, "neighbour", "shared.py", f"line {round_number * 10}\n")
    return edit_once(box, "sharer", "shared.py", f"line {round_number * 10 + 5}\n")


def commit_once(box: Sandbox, name: str, round_number: int) -> Cost:
    (box.root / name / "mine" / name).mkdir(parents=True, exist_ok=True)
    for path in (f"mine/{name}/file{number}.py" for number in range(STAGED)):
        if name == AGENT:
            edit_once(box, name, path, "value")
        else:
            (box.root / name / path).write_text(f"value = {round_number}\n")
    box.run(name, "git", "add", "mine")
    return box.measure(name, "git", "commit", "-qm", f"Round {round_number}")


def commits(file_count: int, claim_count: int, rounds: int) -> bool:
    costs: dict[str, list[Cost]] = {name: [] for name in SETUPS}
    edits = []
    with sandbox() as box:
        build(box, file_count, claim_count)
        prove_that_the_gate_is_on(box)
        # A sender would move the other clones' ledger, and take a core from the next measurement.
        with box.without_sender("seed"), box.without_sender(AGENT):
            for name in SETUPS:
                commit_once(box, name, -1)
            for name in (AGENT, "git-brain"):
                box.run(name, "brain", "sync")  # so that no background sync overlaps a round
            for number in range(rounds):
                for name in random.Random(number).sample(list(SETUPS), len(SETUPS)):
                    costs[name].append(commit_once(box, name, number))
                edits.append(shared_edit(box, number)[0])
        print(box.describe_machine())

    times = {name: _typical(runs) for name, runs in costs.items()}
    added = {name: elapsed - times["no hook"] for name, elapsed in times.items()}
    ratios = {name: extra / added["pre-commit"] for name, extra in added.items()}
    print(f"{file_count:,} files, {claim_count:,} claims, median of {rounds} commits each\n")
    print(f"{'':16}{'commit':>10}{'added':>10}{'of pre-commit':>16}")
    for name in SETUPS:
        print(f"{name:16}{times[name]:7.1f} ms{added[name]:7.1f} ms{ratios[name]:16.2f}")
    of_edit = _typical(edits) / added["pre-commit"]
    print(f"{EDIT:26}{_typical(edits):7.1f} ms{of_edit:16.2f}")
    peak = max(cost.megabytes for cost in costs["git-brain"] + costs[AGENT] + edits)
    print(f"\ngit-brain's peak memory: {peak:.1f} MB")
    of_prek = added["git-brain"] / added["prek"]
    print(f"git-brain adds {of_prek:.2f} of what prek adds")
    return (
        of_prek <= TARGET_OF_PREK
        and ratios[AGENT] <= TARGET_AGENT_COMMIT
        and of_edit <= TARGET_EDIT
        and peak < TARGET_MEGABYTES
    )


def events(large_count: int, rounds: int) -> bool:
    """An event may cost what git needs to look at the disk, and little more."""
    kinds = ("before an edit", "after an edit", "before a command", "after a command")
    status = []
    with sandbox() as small, sandbox() as large:
        rows: dict[Sandbox, list[tuple[Cost, ...]]] = {small: [], large: []}
        start_project(small, SMALL)
        start_project(large, large_count)
        for box, name in itertools.product(rows, ("neighbour", "sharer")):
            box.run(name, "git", "status")  # the first one after a checkout reads files
        with small.without_sender("seed"), large.without_sender("seed"):
            for number, box in itertools.product(range(rounds), rows):
                shell = partial(
                    event, box, "sharer", tool_name="Bash", tool_input={"command": "ls"}
                )
                edit = shared_edit(box, number)
                rows[box].append((*edit, shell("PreToolUse"), shell("PostToolUse")))
                if box is large:
                    status.append(large.measure("sharer", "git", "status"))

    print(f"\n`git status` in {large_count:,} files takes {_typical(status):.0f} ms")
    ratios = []
    for column, kind in enumerate(kinds):
        here, there = (_typical([row[column] for row in each]) for each in rows.values())
        ratios.append(there / (_typical(status) + here))
        print(f"{kind:17}{there:5.0f} ms there, {here:4.0f} ms in {SMALL:,}: {ratios[-1]:.2f}")
    return max(ratios) <= TARGET_LARGE_EVENT


def _typical(costs: list[Cost]) -> float:
    return median(cost.milliseconds for cost in costs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("commits", "events"), action="append")
    parser.add_argument("--files", type=int, default=SMALL)
    parser.add_argument("--large-files", type=int, default=LARGE)
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=40)
    args = parser.parse_args()
    parts = {
        "commits": lambda: commits(args.files, args.claims, args.rounds),
        "events": lambda: events(args.large_files, args.rounds),
    }
    missed = [name for name in args.only or parts if not parts[name]()]
    print(f"Missed: {', '.join(missed)}" if missed else "Every target is met.")
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
