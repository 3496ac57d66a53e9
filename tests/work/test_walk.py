"""A short random walk, with git's own merge as the judge."""

import re
import subprocess
import sys

from tests.world import PROJECT


def test_a_short_walk_finds_nothing(tmp_path):
    options = ("--steps", "200", "--seed", "1", "--keep", tmp_path)
    command = [sys.executable, "-m", "benchmarks.random_walk", *options]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for outcome in ("allowed", "denied at the edit", "refused at the commit", "landed"):
        assert re.search(rf"^ +[1-9]\d* {outcome}$", done.stdout, re.MULTILINE), done.stdout
