"""Four clones land their branches at once, among kills, lost replies and direct pushes.

Run as `python -m benchmarks.landing_races`. Every branch adds a line at one place of one file. One
in ten fails the tests, and one in ten breaks with the branch before it, in another clone. The
remote notes each tip of main with its pusher, and the tests note each commit that has passed.
Exits 1 if a landing pushed an untested tip, or if a branch neither landed once nor was handed back.
"""

import argparse
import contextlib
import json
import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.git_server import LOST_ANSWER, GitServer, git_server
from benchmarks.sandbox import Sandbox, sandbox
from brain.core.records import Json

CLONES = 4
MOST_TRIES = 30
CHECK = """\
sleep 0.2
for file in bad-*; do [ ! -e "$file" ] || exit 1; done
for file in breaks-with-*; do [ ! -e "${file#breaks-with-}" ] || exit 1; done
git rev-parse HEAD >>"$PASSED"
"""
NOTE_PUSHES = """\
#!/bin/sh
while read -r old new ref; do
    [ "$ref" != refs/heads/main ] || echo "$REMOTE_USER $old $new" >>"$PUSHED"
done
"""
_KILLS, _LOSES_A_REPLY = 0.4, 0.4
"""The chances for each run of `brain land`."""


class Race:
    def __init__(self, box: Sandbox, server: GitServer, branches: int, kills: int) -> None:
        self._box, self._server, self._kills = box, server, kills
        self.counts: Counter[str] = Counter()
        self.names = [f"b{number}" for number in range(branches)]
        self.handed_back: set[str] = set()
        self.is_over = threading.Event()
        box.env |= {"PASSED": str(box.root / "passed"), "PUSHED": str(box.root / "pushed")}
        box.env["TMPDIR"] = str(box.root)
        self._set_up()

    def land_all(self, clone: int, chance: random.Random) -> None:
        left, kills = self.names[clone::CLONES], 0
        for _ in range(MOST_TRIES):
            if not (batch := left[: chance.randint(1, 4)]):
                return
            if chance.random() < _LOSES_A_REPLY:  # the first push takes the turn
                self._server.next_pushes[f"clone{clone}"] += ["", LOST_ANSWER]
            is_killed = kills < self._kills and chance.random() < _KILLS
            said = self._land(f"clone{clone}", batch, chance.uniform(0, 1.2) if is_killed else None)
            kills += not said
            failed = {each["branch"] for each in said.get("failed", ())}
            self.handed_back |= failed
            done = {*failed, *said.get("landed", ()), *said.get("had_landed", ())}
            left = [name for name in left if name not in done]
            self.counts[
                said["error"]["code"] if "error" in said else "runs" if said else "kills"
            ] += 1

    def push_directly(self, chance: random.Random) -> None:
        while not self.is_over.wait(chance.uniform(2, 8)):
            self._box.run("direct", "git", "pull", "--rebase")
            self._commit("direct", {f"direct-{time.time_ns()}": "x\n"})
            with contextlib.suppress(SystemExit):
                self._box.run("direct", "git", "push")
                self.counts["direct pushes"] += 1

    def violations(self) -> list[str]:
        box, found = self._box, []
        passed = (box.root / "passed").read_text().split()
        for user, old, new in map(str.split, (box.root / "pushed").read_text().splitlines()):
            self.counts["tips pushed by landings"] += user != "direct"
            if user != "direct" and new not in passed:
                found.append(f"{user} pushed {new}, which had not passed")
            if box.run("remote.git", "git", "rev-list", old, f"^{new}"):
                found.append(f"{user} took commits off main")
        subjects = box.run("remote.git", "git", "log", "--format=%s", "main").splitlines()
        lines = box.run("remote.git", "git", "show", "main:list.txt").split()
        for name in self.names:
            times = (subjects.count(f"Merge branch '{name}' into main"), lines.count(name))
            if times != ((0, 0) if name in self.handed_back else (1, 1)):
                found.append(f"{name} has {times[0]} merges and {times[1]} lines on main")
        at_fault = sum(number % 10 in (3, 6) for number in range(len(self.names)))
        if len(self.handed_back) != at_fault:
            found.append(f"{at_fault} were at fault, and these came back: {self.handed_back}")
        return found

    def _land(self, clone: str, batch: list[str], killed_after: float | None) -> Json:
        """A kill comes once it has its turn, and so around its tests or its push."""
        with subprocess.Popen(
            ("brain", "land", "--json", *batch),
            cwd=self._box.root / clone,
            env=self._box.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stderr
            if killed_after is not None and any("Testing" in line for line in process.stderr):
                time.sleep(killed_after)
                process.kill()
            said: Json = json.loads(process.communicate()[0] or "{}")
            return said

    def _set_up(self) -> None:
        box = self._box
        box.run(".", "git", "init", "--bare", "remote.git")
        box.run(".", "git", "clone", self._server.url("direct", "remote.git"), "direct")
        policy = "claims: {auto: shared, combine: true}\nlanding: {test: sh check.sh}\n"
        (box.root / "direct/.brain").mkdir()
        first = {".brain/brain-compose.yml": policy, "check.sh": CHECK, "list.txt": "first\n"}
        self._commit("direct", first)
        box.run("direct", "git", "push", "-u", "origin", "main")
        (hook := box.root / "remote.git/hooks/post-receive").write_text(NOTE_PUSHES)
        hook.chmod(0o755)
        for clone in (f"clone{number}" for number in range(CLONES)):
            box.run(".", "git", "clone", self._server.url(clone, "remote.git"), clone)
            box.run(clone, "brain", "install")
        for number, name in enumerate(self.names):
            special = {3: f"bad-{name}", 6: f"breaks-with-b{number - 1}"}.get(number % 10, name)
            box.run(clone := f"clone{number % CLONES}", "git", "switch", "-c", name, "main")
            self._commit(clone, {special: "x\n", "list.txt": f"first\n{name}\n"})

    def _commit(self, clone: str, files: dict[str, str]) -> None:
        for path, text in files.items():
            (self._box.root / clone / path).write_text(text)
        self._box.run(clone, "git", "add", "-A")
        self._box.run(clone, "git", "commit", "-m", "Change")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--branches", type=int, default=40)
    parser.add_argument("--kills", type=int, default=3, help="at most, for each clone")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with sandbox() as box, git_server(box) as server, ThreadPoolExecutor(CLONES + 1) as pool:
        race, started = Race(box, server, args.branches, args.kills), time.monotonic()
        chances = [random.Random(f"{args.seed} {number}") for number in range(CLONES + 1)]
        pusher = pool.submit(race.push_directly, chances[-1])
        try:
            list(pool.map(race.land_all, range(CLONES), chances))
        finally:
            race.is_over.set()
        pusher.result()
        violations = race.violations()
        counts = race.counts + Counter({"lost replies": server.counts()[LOST_ANSWER]})
    landed = len(race.names) - len(race.handed_back)
    print(
        f"{landed} landed, {len(race.handed_back)} handed back, {time.monotonic() - started:.0f} s"
    )
    print(*(f"{count:5} {name}" for name, count in counts.most_common()), *violations, sep="\n")
    return int(bool(violations))


if __name__ == "__main__":
    raise SystemExit(main())
