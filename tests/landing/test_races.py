import subprocess
import sys

from tests.world import PROJECT


def test_clones_that_land_at_once_push_only_tested_tips():
    command = [sys.executable, "-m", "benchmarks.landing_races", "--branches", "12", "--kills", "1"]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
