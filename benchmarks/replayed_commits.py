"""What our hooks add to the commits of a real history, beside prek's empty hook.

Run as `python -m benchmarks.replayed_commits REPOSITORY`. Five worktrees take its last changes in
turn: each claims the files, commits after the next has claimed and fetched, and lands that before
its own next turn. The same is done with no hook and under prek. Exits 1 if the target is missed.
"""

import argparse
import random
import time
from pathlib import Path
from statistics import mean

from benchmarks.commit_hooks import EMPTY_HOOK
from benchmarks.sandbox import Sandbox, sandbox

TARGET_OF_PREK = 1.5
WORKTREES = 5
SETUPS = {"no hook": (), "prek": ("prek", "install"), "git-brain": ("brain", "install")}


class Team:
    def __init__(self, box: Sandbox, name: str) -> None:
        self._box = box
        self._name = name
        self._claims = name == "git-brain"
        self._in_flight: dict[str, set[str]] = {}
        self._uncommitted: str | None = None
        self.milliseconds: list[float] = []
        self.shortcuts = 0
        box.run(".", "git", "clone", "--bare", "seed", f"{name}.git")
        box.run(".", "git", "clone", f"{name}.git", name)
        box.run(name, "git", "fetch", "../seed", "refs/history:refs/history")
        if SETUPS[name]:
            box.run(name, *SETUPS[name])
        for number in range(WORKTREES):
            box.run(name, "git", "worktree", "add", "--detach", f"../{name}-{number}")
        if self._claims:
            self._count_interpreters()

    def take(self, turn: int, commit: str, paths: set[str]) -> None:
        box, folder = self._box, f"{self._name}-{turn % WORKTREES}"
        for other, held in list(self._in_flight.items()):
            if other == folder or held & paths:
                self._land(other)
        box.run(folder, "git", "fetch")
        box.run(folder, "git", "switch", "--create", f"change-{turn}", "origin/main")
        if self._claims:
            box.run(folder, "brain", "claim", "--", *sorted(paths))
        box.run(folder, "git", "restore", f"--source={commit}", "-SW", "--", *_literally(paths))
        box.run(folder, "git", "fetch")
        self.commit()
        self._in_flight[folder], self._uncommitted = paths, folder

    def commit(self) -> None:
        folder, self._uncommitted = self._uncommitted, None
        if folder is None:
            return
        started = self._box.root / "started"
        started.write_text("")
        cost = self._box.measure(folder, "git", "commit", "-qm", "Change")
        self.milliseconds.append(cost.milliseconds)
        if self._claims:
            self._wait_for_background()
            # A claim's first commit is always recorded, so silence would mean a broken count.
            if not (hooks := set(started.read_text().split())):
                raise SystemExit("the starts of Python are no longer counted")
            self.shortcuts += hooks == {"sync"}

    def _land(self, folder: str) -> None:
        if folder == self._uncommitted:
            self.commit()
        del self._in_flight[folder]
        self._box.run(folder, "git", "pull", "--rebase", "origin", "main")
        self._box.run(folder, "git", "push", "origin", "HEAD:main")
        if self._claims:
            self._box.run(folder, "brain", "release")

    def _wait_for_background(self) -> None:
        """As an agent would be busy meanwhile. It must not overlap another team's commit."""
        git_dir = self._box.root / self._name / ".git"
        waiting = ("worktrees/*/brain/unrecorded", "brain/outbox/*.json")
        while any(file for each in waiting for file in git_dir.glob(each)):
            time.sleep(0.02)
        time.sleep(0.15)

    def _count_interpreters(self) -> None:
        """Each start of Python notes which hook it is for."""
        record, wrapper = (
            self._box.root / self._name / ".git/brain/hooks/python",
            self._box.root / "python",
        )
        python, packages = record.read_text().splitlines()
        wrapper.write_text(
            f'#!/bin/sh\necho "$8" >>"{self._box.root}/started"\nexec "{python}" "$@"\n'
        )
        wrapper.chmod(0o755)
        record.write_text(f"{wrapper}\n{packages}\n")


def _literally(paths: set[str]) -> list[str]:
    return [f":(literal){path}" for path in sorted(paths)]


def prepare(box: Sandbox, repository: Path, count: int) -> list[tuple[str, set[str]]]:
    """The last changes of its first-parent history, with a seed that stands just before them."""
    box.run(".", "git", "init", "seed")
    box.run("seed", "git", "fetch", str(repository), "HEAD:refs/history")
    listed = box.run("seed", "git", "rev-list", "--first-parent", f"-{count + 1}", "refs/history")
    start, *commits = reversed(listed.split())
    box.run("seed", "git", "restore", f"--source={start}", "-SW", ".")
    (box.root / "seed/.pre-commit-config.yaml").write_text(EMPTY_HOOK)
    box.run("seed", "brain", "init")
    box.run("seed", "git", "add", "--force", ".brain", ".pre-commit-config.yaml")
    box.run("seed", "git", "commit", "--no-verify", "-m", "Start")
    changes = []
    for commit in commits:
        names = box.run(
            "seed", "git", "diff", "--name-only", "--no-renames", "-z", f"{commit}^", commit
        )
        if paths := set(names.split("\0")) - {"", ".pre-commit-config.yaml"}:
            changes.append((commit, paths))
    return changes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--changes", type=int, default=60)
    args = parser.parse_args()

    with sandbox() as box:
        changes = prepare(box, args.repository.resolve(), args.changes)
        teams = {name: Team(box, name) for name in SETUPS}
        for turn, (commit, paths) in enumerate(changes):
            for team in random.Random(turn).sample(list(teams.values()), len(teams)):
                team.take(turn, commit, paths)
        for team in teams.values():
            team.commit()
        print(box.describe_machine())

    times = {name: mean(team.milliseconds) for name, team in teams.items()}
    added = {name: elapsed - times["no hook"] for name, elapsed in times.items()}
    print(f"{len(changes)} changes in {WORKTREES} worktrees, mean of the commits\n")
    for name in SETUPS:
        print(f"{name:12}{times[name]:7.1f} ms, of which added {added[name]:5.1f} ms")
    ratio = added["git-brain"] / added["prek"]
    print(f"\ngit-brain adds {ratio:.2f} of what prek adds")
    print(f"{teams['git-brain'].shortcuts / len(changes):.0%} of the commits took the shortcut")
    return int(ratio > TARGET_OF_PREK)


if __name__ == "__main__":
    raise SystemExit(main())
