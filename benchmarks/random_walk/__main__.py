"""A seeded random walk of agents in worktrees and clones, with git's own merge as its oracle.

Run as `python -m benchmarks.random_walk --steps N --seed S`. It exits 1, and keeps that world with
its journal, if a change that conflicts was allowed, one that merges was stopped, or a claim
outlived its landed work.

All work in flight always merges, with the target and in pairs. So a change has one right verdict:
it must be stopped, in the name of a branch that it conflicts with, if and only if git could not
land both. An edit of lines must be stopped before it is made, and anything else at its commit.
Clones sync before each verdict, so the window between machines plays no part.

Git gives some changes no such verdict. These are counted, and not made:

- A change that conflicts with the target, which is nobody's claim to stop.
- A pair that merges in one order of landing only, as when one carries work that was squashed.
- A conflict with a copy of one's own work: a pick, a squash, or a version from before a rewrite.
- A conflict with committed lines that their author has undone on disk, but not yet in a commit.
- The same removal on two machines, since the ledger has no text to compare.
- Lines of a new file that both have, while one machine has not pushed. It is then held whole.
- A conflict made by a reviewer, the target, a merge or a rebase, none of which a hook can stop.

Nor is a change that puts a file back as the target has it. That passes every rule, by design, even
if it conflicts with the work that it came from.

A change of paths is committed and pushed at once, since only then is git's merge promised to judge
it. Uncommitted lines are committed before a claim expires, since expiry frees them.
"""

import argparse
import random
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.clients import warm_up
from benchmarks.random_walk.steps import Walk
from benchmarks.random_walk.team import Violation, team_in
from benchmarks.sandbox import sandbox

STEPS_OF_A_WORLD = 100


def walk_one_world(args: argparse.Namespace, world: int, counts: Counter[tuple[str, str]]) -> bool:
    """Takes the world's steps, up to the first violation. Returns whether there was none."""
    chance = random.Random(f"{args.seed} {world}")
    steps = min(STEPS_OF_A_WORLD, args.steps - counts.total())
    with sandbox() as box, team_in(box) as team:
        try:
            walk = Walk(team, chance)
            for _ in range(steps):
                counts[walk.step()] += 1
        except Violation as violation:
            counts[team.doing, "violation"] += 1
            again = f"python -m {__package__} --seed {args.seed} --world {world} --steps {steps}"
            args.keep.mkdir(parents=True, exist_ok=True)
            kept = Path(tempfile.mkdtemp(prefix=f"walk-{args.seed}-{world}-", dir=args.keep))
            shutil.copytree(box.root, kept, symlinks=True, dirs_exist_ok=True)
            _point_at_itself(kept, box.root)
            (kept / "journal.txt").write_text("\n".join([again, *team.journal, str(violation), ""]))
            print(f"{team.doing}: {violation}\n  again: {again}\n  kept: {kept}\n", flush=True)
            return False
    return True


def _point_at_itself(copy: Path, original: Path) -> None:
    for pattern in ("*-?/.git", "*/.git/config", "*/.git/worktrees/*/gitdir"):
        for link in copy.glob(pattern):
            link.write_text(link.read_text().replace(str(original), str(copy)))


def report(counts: Counter[tuple[str, str]]) -> None:
    for column, title in enumerate(("Steps", "Outcomes")):
        print(f"\n{title}")
        for name, count in Counter(key[column] for key in counts.elements()).most_common():
            print(f"{count:7} {name}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--world", type=int, default=0, help="the first world to walk")
    kept = "the folder for worlds that had a violation"
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir()), help=kept)
    parser.add_argument("--most-violations", type=int, default=1, help="stop after so many")
    args = parser.parse_args()
    warm_up()
    counts: Counter[tuple[str, str]] = Counter()
    started, world, violations = time.monotonic(), args.world, 0
    while counts.total() < args.steps and violations < args.most_violations:
        violations += not walk_one_world(args, world, counts)
        world += 1
    print(
        f"Seed {args.seed}: {counts.total():,} steps in {world - args.world} worlds and "
        f"{time.monotonic() - started:.0f} s; violations: {violations}"
    )
    report(counts)
    return int(bool(violations))


if __name__ == "__main__":
    raise SystemExit(main())
