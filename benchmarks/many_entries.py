"""`scan` and `audit` over 10,000 signed entries, beside 1,000, once the index is warm.

Run as `python -m benchmarks.many_entries`. Exits 1 if a target is missed.
"""

import argparse
import itertools
import random
from statistics import median

from benchmarks.sandbox import Cost, Sandbox, sandbox

SIZES = (1_000, 10_000)
TARGET_RATIOS = {"scan": 3, "audit": 12}
TARGET_MEGABYTES = 300
WORDS = ["".join(parts) for parts in itertools.product("bdfgklmnprstvz", "aeiou", repeat=2)]


def build(box: Sandbox, name: str, size: int) -> None:
    """Word frequencies fall off as in real text, so common words match most entries."""
    chance = random.Random(size)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))

    def text(words: int) -> str:
        return " ".join(chance.choices(WORDS, cum_weights=weights, k=words))

    box.run(".", "git", "init", name)
    memory = box.root / name / ".brain/Memory"
    memory.mkdir(parents=True)
    for number in range(size):
        matter = f"id: entry-{number}\ndescription: {text(12)}\ntrust_tier: 0"
        (memory / f"{number}.md").write_text(f"---\n{matter}\n---\n{text(150)}\n")
    (memory.parent / "allowed_signers").write_text(f"me {(box.root / 'key.pub').read_text()}")
    box.run(name, "brain", "revalidate", "--all", BRAIN_SIGNING_KEY=str(box.root / "key"))
    box.run(name, "git", "add", ".")
    box.run(name, "git", "commit", "-m", "Start")
    if box.run(name, "brain", "audit").count("trusted ") != size:
        raise SystemExit("not every entry is trusted")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--model", default="none", help="empty for the default model")
    options = parser.parse_args()
    query = " ".join(WORDS[rank] for rank in (3, 40, 300, 2000))
    commands = {"scan": ("brain", "scan", query), "audit": ("brain", "audit")}
    missed = False
    with sandbox() as box:
        box.env["BRAIN_MODEL"] = options.model
        box.run(".", "ssh-keygen", "-qt", "ed25519", "-N", "", "-f", "key")
        for size in SIZES:
            build(box, str(size), size)
            box.run(str(size), *commands["scan"])
        print(box.describe_machine())
        for name, command in commands.items():
            rounds = [[box.measure(str(s), *command) for s in SIZES] for _ in range(options.runs)]
            small, large = map(_typical, zip(*rounds, strict=True))
            ratio = large.milliseconds / small.milliseconds
            print(
                f"{name}: {small.milliseconds:,.0f} ms, then {large.milliseconds:,.0f} ms; ratio "
                f"{ratio:.1f} (target {TARGET_RATIOS[name]}); {large.megabytes:.0f} MB"
            )
            missed |= ratio > TARGET_RATIOS[name] or large.megabytes > TARGET_MEGABYTES
    return int(missed)


def _typical(costs: tuple[Cost, ...]) -> Cost:
    return Cost(median(c.milliseconds for c in costs), max(c.megabytes for c in costs))


if __name__ == "__main__":
    raise SystemExit(main())
