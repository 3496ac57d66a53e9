"""What the ledger costs: calls to the remote, pushes in a burst, and time and bytes as it ages.

Run as `python -m benchmarks.ledger_costs`. Exits 1 if a target is missed.
"""

import argparse
import json
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.git_server import GitServer, git_server
from benchmarks.long_ledger import write_history
from benchmarks.sandbox import Sandbox, sandbox

WORKTREES, LATENCY, MOST_PUSHES = 64, 0.2, 16
YOUNG = 200
SAME_COST = 1.2
MOST_BYTES_A_WRITE = 1100


def new_remote(box: Sandbox, name: str) -> str:
    box.run(".", "git", "init", "--bare", f"{name}.git")
    box.run(".", "git", "init", f"{name}-seed")
    box.run(f"{name}-seed", "brain", "init")
    box.run(f"{name}-seed", "git", "add", ".")
    box.run(f"{name}-seed", "git", "commit", "--no-verify", "-m", "Start")
    box.run(f"{name}-seed", "git", "push", "--no-verify", f"../{name}.git", "main")
    return f"{name}.git"


def calls(box: Sandbox, server: GitServer) -> bool:
    remote = new_remote(box, "calls")
    for clone in ("near", "far"):
        box.run(".", "git", "clone", server.url(clone, remote), clone)
    box.run("near", "brain", "claim", "first/")

    def count(label: str, *words: str) -> int:
        server.seen.clear()
        box.run("near", "brain", *words)
        seen = server.counts()
        print(f"{label:38} pushes: {seen['push']}, fetches: {seen['fetch']}")
        return seen["push"] + seen["fetch"]

    uncontended = count("claim", "claim", "second/")
    box.run("far", "brain", "claim", "elsewhere/")
    count("claim, after another clone's write", "claim", "third/")
    for words in (["renew"], ["status"], ["release"], ["end"]):
        count(words[0], *words)
    return uncontended == 1


def burst(box: Sandbox, server: GitServer) -> bool:
    box.run(".", "git", "clone", server.url("crowd", new_remote(box, "burst")), "crowd")
    box.run("crowd", "brain", "claim", "first/")
    names = [f"agent{number}" for number in range(WORKTREES)]
    for name in names:
        box.run("crowd", "git", "worktree", "add", f"../{name}")
    server.seen.clear()
    server.latency, started = LATENCY, time.monotonic()
    with ThreadPoolExecutor(WORKTREES) as pool:
        list(pool.map(lambda name: box.run(name, "brain", "claim", f"src/{name}/"), names))
    server.latency, seconds, pushes = 0, time.monotonic() - started, server.counts()["push"]
    held = len(json.loads(box.run("crowd", "brain", "status", "--json"))["claims"]) - 1
    print(f"{WORKTREES} worktrees at once: {held} claims in {pushes} pushes and {seconds:.1f} s")
    return held == WORKTREES and pushes <= MOST_PUSHES


def ageing(box: Sandbox, writes: int, rounds: int) -> bool:
    sizes = {"young": YOUNG, "old": writes}
    bytes_a_write = {name: _age(box, name, count) / count for name, count in sizes.items()}
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    for number in range(rounds):
        for words in (["status"], ["claim", f"new{number}.py"]):
            for name in sorted(sizes, reverse=bool(number % 2)):
                times[words[0], name].append(box.measure(name, "brain", *words).milliseconds)
    ratios = []
    for command in ("status", "claim"):
        young, old = (median(times[command, name]) for name in sizes)
        ratios.append(old / young)
        print(f"{command:6} {young:5.0f} ms young, {old:5.0f} ms old: ratio {old / young:.2f}")
    return max(ratios) <= SAME_COST and bytes_a_write["old"] <= MOST_BYTES_A_WRITE


def packed_history(box: Sandbox, name: str, writes: int) -> int:
    """Makes the remote NAME.git with that many writes, and returns the size of its pack."""
    remote = new_remote(box, name)
    write_history(box, remote, writes)
    # With -f, whatever does not become a delta would stay uncompressed, as it was imported.
    box.run(remote, "git", "repack", "-adF", "--no-write-bitmap-index")
    return sum(pack.stat().st_size for pack in (box.root / remote).glob("objects/pack/*.pack"))


def _age(box: Sandbox, name: str, writes: int) -> int:
    """The same, with a clone that holds a claim."""
    size = packed_history(box, name, writes)
    box.run(".", "git", "clone", f"{name}.git", name)
    box.run(name, "brain", "claim", "first/")
    status = json.loads(box.run(name, "brain", "status", "--json"))
    print(
        f"{name}: {writes:,} writes pack to {size / writes:.0f} bytes each; "
        f"{len(status['claims'])} claims and {len(status['sessions'])} sessions are live"
    )
    return size


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("calls", "burst", "ageing"), action="append")
    parser.add_argument("--writes", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    with sandbox() as box, git_server(box) as server:
        print(box.describe_machine())
        parts = {
            "calls": lambda: calls(box, server),
            "burst": lambda: burst(box, server),
            "ageing": lambda: ageing(box, options.writes, options.rounds),
        }
        missed = [name for name in options.only or parts if not parts[name]()]
    print(f"Missed: {', '.join(missed)}" if missed else "Every target is met.")
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
