import pytest

from tests.forge.gitea import GITEA
from tests.isolation import run_isolated


@pytest.mark.parametrize("story", ["day", "landing"])
def test_on_a_real_forge(tmp_path, story):
    if not GITEA.exists():
        pytest.skip("scripts/setup-tools installs Gitea")
    run_isolated(tmp_path, f"tests/forge/{story}.py")
