"""`brain check` on 1,000 commits and 5,000 files, beside a tenth of that.

Run as `python -m benchmarks.large_pull_request`. Exits 1 if the target is missed.
"""

import argparse
import json
import subprocess
import time
from statistics import median

from benchmarks.sandbox import Sandbox, sandbox

TARGET_RATIO = 12
SIZES = {"small": (100, 500), "large": (1000, 5000)}
FOLDERS = 50
TASK = """\
---
id: big
scope: [src/]
---
## Goal
Many files.
## Done when
They exist.
## Result
They do.
"""
CHECK = ("brain", "check", "--base", "origin/main", "--head", "work")


def build(box: Sandbox, name: str, commits: int, files: int) -> None:
    """A mission's work, with a claim and a role to check on every file. A tenth is Markdown."""
    box.run(".", "git", "init", "--bare", f"{name}.git")
    box.run(".", "git", "clone", f"{name}.git", name)
    box.run(name, "brain", "guardian", "init")
    box.run(name, "brain", "mission", "new", "big")
    (box.root / name / ".brain/missions/big/task.md").write_text(TASK.partition("## Result")[0])
    box.run(name, "git", "add", ".")
    box.run(name, "git", "commit", "-m", "Start")
    box.run(name, "git", "push", "origin", "main")
    box.run(name, "brain", "mission", "take", "big", BRAIN_SESSION="builder")

    stream = []
    for commit in range(commits):
        stream += [
            f"commit refs/heads/work\ncommitter B <b@example.com> {int(time.time())} +0000\n",
            _data("Work\n\nBrain-Mission: big\nBrain-Session: builder\n"),
            ("from refs/heads/main\n" if commit == 0 else ""),
        ]
        for number in range(commit, files, commits):
            path = f"src/part{number % FOLDERS}/file{number}.{'py' if number % 10 else 'md'}"
            stream += [f"M 100644 inline {path}\n", _data(f"value = {number}\n")]
    stream += ["M 100644 inline .brain/missions/big/task.md\n", _data(TASK)]
    command = ("git", "fast-import", "--quiet")
    subprocess.run(
        command, cwd=box.root / name, env=box.env, input="".join(stream).encode(), check=True
    )
    checked = json.loads(box.run(name, *CHECK, "--json"))["checked"]
    if (checked["commits"], checked["files"]) != (commits, files + 1):
        raise SystemExit(f"it checked {checked}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    with sandbox() as box:
        for name, size in SIZES.items():
            build(box, name, *size)
        rounds = [[box.measure(name, *CHECK).milliseconds for name in SIZES] for _ in range(runs)]
        small, large = map(median, zip(*rounds, strict=True))
        print(box.describe_machine())
    print(
        f"{small:,.0f} ms, then {large:,.0f} ms; ratio {large / small:.1f} (target {TARGET_RATIO})"
    )
    return int(large / small > TARGET_RATIO)


def _data(text: str) -> str:
    return f"data {len(text)}\n{text}\n"


if __name__ == "__main__":
    raise SystemExit(main())
