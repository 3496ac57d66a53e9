import pytest

from brain.config.parser import parse_policy
from tests.world import POLICY

SCRIPTS = '{"scripts": {"test": "vitest run"}}'


@pytest.mark.parametrize(
    ("files", "test", "setup"),
    [
        ({"package.json": SCRIPTS, "package-lock.json": "{}"}, "npm test", "npm ci"),
        ({"pyproject.toml": "", "uv.lock": ""}, "uv run pytest", "uv sync --locked"),
        ({"pyproject.toml": "", "src/x.py": ""}, "PYTHONPATH=src python -m pytest", None),
        ({"Cargo.toml": "", "Makefile": "test:\r\n\tcargo test\r\n"}, "make test", None),
    ],
)
def test_init_suggests_the_commands_and_its_lines_can_be_uncommented(world, files, test, setup):
    project = world.repository()
    project.commit(files)
    assert f"`{test}`" in project.brain("init").out
    text = project.read(POLICY)
    assert parse_policy(text.encode(), POLICY).landing_test == ""
    for line in ("landing:", "  test:", "worktrees:", "  setup:"):
        text = text.replace(f"# {line}", line)
    policy = parse_policy(text.encode(), POLICY)
    assert (policy.landing_test, policy.combines) == (test, True)
    assert policy.worktree_setup == (setup or "./install-dependencies")
