"""How many of CooperBench's conflicting pairs of features for pallets/click land untouched.

Run as `python -m benchmarks.combining COOPERBENCH CLICK`, with a clone of each. A branch is one
reference feature. `landing.test` runs the tests of each feature in the tree, one feature at a time,
as CooperBench does. What has landed is then checked out afresh and tested again. Exits 1 if fewer
than 30% land, or if any lands failing.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.sandbox import Sandbox, sandbox

DATASET = "dataset/pallets_click_task"
LEAST_SHARE = 0.3
CHECK = """\
for feature in features/*; do
    [ -e "$feature" ] || continue
    git checkout --quiet tests && git clean -fdq tests
    git apply --ignore-whitespace "$PATCHES/${feature#features/}.patch" || exit 2
    PYTHONPATH=src "$PYTHON" -B -m pytest -qx -p no:cacheprovider $FILES || exit 1
done
"""
LANDED, LANDED_FAILING = "landed", "landed failing"


class Task:
    def __init__(self, box: Sandbox, cooperbench: Path, click: Path, name: str) -> None:
        self._box, self._source, self._folder = box, cooperbench, f"HEAD:{DATASET}/{name}"
        start = re.findall(r"git checkout (\w{40})", self._read("Dockerfile"))[0]
        files = re.findall(r"python -m pytest (.*) -v", self._read("runner.sh"))[0]
        box.env |= {"PATCHES": str(box.root), "PYTHON": sys.executable, "FILES": files}
        box.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        box.run(".", "git", "init", "--bare", "remote.git")
        box.run(".", "git", "init", "work")
        self._git("fetch", str(click), start)
        self._git("restore", f"--source={start}", "-SW", ".")
        self._git("remote", "add", "origin", "../remote.git")
        box.run("work", "brain", "init")
        with (box.root / "work/.brain/brain-compose.yml").open("a") as policy:
            policy.write("landing: {test: sh check.sh, timeout: 2m}\n")
        (box.root / "work/check.sh").write_text(CHECK)
        self._start = self._commit("Start")
        self.features = re.findall(r"feature\d+", self._read(""))
        for feature in self.features:
            self._make_branch(feature)

    def passes(self, commit: str) -> bool:
        self._git("checkout", "--force", "--detach", commit)
        return not self._call("sh", "check.sh").returncode

    def conflicts(self, one: str, other: str) -> bool:
        return bool(self._call("git", "merge-tree", "--write-tree", one, other).returncode)

    def land(self, one: str, other: str) -> str:
        self._git("checkout", "--force", "--detach", self._start)
        self._git("push", "--force", "--no-verify", "origin", f"{self._start}:refs/heads/main")
        said = json.loads(self._call("brain", "land", "--json", one, other).stdout)
        if "error" in said:
            raise SystemExit(f"{one} and {other}: {said['error']}")
        if said["landed"] == [one, other]:
            return LANDED if self.passes("origin/main") else LANDED_FAILING
        reason = said["failed"][0]["reason"]
        if "it conflicts" not in reason:
            return "combined, and handed back by the tests"
        return "not combined: a flaw" if "with both" in reason else "not combined: a line in common"

    def _make_branch(self, feature: str) -> None:
        root = self._box.root
        (root / f"{feature}.patch").write_text(self._read(f"{feature}/tests.patch"))
        (root / "code.patch").write_text(self._read(f"{feature}/feature.patch"))
        self._git("switch", "--create", feature, self._start)
        self._git("apply", "--ignore-whitespace", "../code.patch")
        (root / "work/features").mkdir(exist_ok=True)
        (root / "work/features" / feature).touch()
        self._commit(feature)

    def _commit(self, message: str) -> str:
        self._git("add", "-A")
        self._git("commit", "--no-verify", "-m", message)
        return self._git("rev-parse", "HEAD").strip()

    def _read(self, name: str) -> str:
        return self._box.run(str(self._source), "git", "show", f"{self._folder}/{name}")

    def _git(self, *args: str) -> str:
        return self._box.run("work", "git", *args)

    def _call(self, *command: str) -> "subprocess.CompletedProcess[str]":
        where, env = self._box.root / "work", self._box.env
        return subprocess.run(command, cwd=where, env=env, input="", capture_output=True, text=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cooperbench", type=Path)
    parser.add_argument("click", type=Path)
    args = parser.parse_args()
    sources, total = (args.cooperbench.resolve(), args.click.resolve()), Counter[str]()
    listing = ("git", "-C", str(sources[0]), "ls-tree", "--name-only", f"HEAD:{DATASET}")
    for name in re.findall(r"task\d+", subprocess.check_output(listing, text=True)):
        with sandbox() as box:
            task = Task(box, *sources, name)
            failing = [each for each in task.features if not task.passes(each)]
            pairs = list(itertools.combinations(task.features, 2))
            counts = Counter(task.land(*pair) for pair in pairs if task.conflicts(*pair))
        print(f"{name}: {len(pairs)} pairs, {dict(counts)}; fail alone: {failing}", flush=True)
        total += counts
    print(f"Of {total.total()} pairs on which git conflicts:")
    for outcome, count in total.most_common():
        print(f"{count:5} {count / total.total():4.0%} {outcome}")
    return int(total[LANDED] < LEAST_SHARE * total.total() or total[LANDED_FAILING] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
