"""A commit under 10,000 claims, beside one under 1,000.

Run as `python -m benchmarks.many_claims`. Exits 1 if the target is missed.
"""

from statistics import median

from benchmarks.commit_hooks import build, commit_once
from benchmarks.sandbox import sandbox

TARGET_RATIO = 2
ROUNDS = 30


def main() -> int:
    with sandbox() as few, sandbox() as many:
        for box, claims in ((few, 1_000), (many, 10_000)):
            build(box, 1_000, claims)
            commit_once(box, "git-brain", -1)
            box.run("git-brain", "brain", "sync")
        rounds = [
            [commit_once(box, "git-brain", number).milliseconds for box in (few, many)]
            for number in range(ROUNDS)
        ]
        print(few.describe_machine())
    small, large = map(median, zip(*rounds, strict=True))
    print(f"{small:.0f} ms, then {large:.0f} ms; ratio {large / small:.2f} (target {TARGET_RATIO})")
    return int(large / small > TARGET_RATIO)


if __name__ == "__main__":
    raise SystemExit(main())
