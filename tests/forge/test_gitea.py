import subprocess
import sys

import pytest

from tests.forge.gitea import GITEA
from tests.world import PROJECT

# No route out, and not root, which Gitea refuses.
ISOLATED = ("unshare", "--net", "--map-user=65534", "--map-group=65534", "--keep-caps")


def test_a_team_s_day(tmp_path):
    if not GITEA.exists():
        pytest.skip("scripts/setup-tools installs Gitea")
    if subprocess.run(["sh", "-c", '"$@" true', "-", *ISOLATED], capture_output=True).returncode:
        pytest.skip("Gitea only runs in a network namespace, and none can be made here")
    day = ("tests/forge/day.py", "-q", "--tb=short", "-pno:cacheprovider", f"--basetemp={tmp_path}")
    done = subprocess.run(
        [*ISOLATED, sys.executable, "-m", "pytest", *day],
        cwd=PROJECT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
