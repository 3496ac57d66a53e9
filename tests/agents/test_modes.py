"""Raising one's own mode is a human's step."""

import pytest

from tests.agents.running import Agent
from tests.world import World

LOCAL = ".brain/brain-compose.local.yml"
MODES = """\
claims: {auto: shared}
modes:
  review: {read_only: true}
  careful: {permissions: {context: confirm}}
  loose: {}
"""


@pytest.fixture(scope="module")
def a(tmp_path_factory):
    a = World(tmp_path_factory.mktemp("modes")).project(policy=MODES)
    a.with_env(BRAIN_SESSION="boss").brain("start", "--mode", "dev")
    return a


def verdict(checkout, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    done = Agent(checkout).event("PreToolUse", **call)
    return "denied" if done.code == 2 and "a human's step" in done.text else done.code


@pytest.mark.parametrize(
    "command",
    [
        "brain claim README.md --shared --contest --mode dev",
        "cd src && git brain start --mo=DEV",
        "python -m brain start --mode $WANTED",
        """brain call sessions.start '{"mode": "dev"}'""",
        "brain call claims.claim - < request.json",
        "BRAIN_SESSION=boss brain claim README.md --contest",
        "export BRAIN_SESSION=boss",
        f"echo 'mode: dev' >> {LOCAL}",
    ],
)
def test_an_agent_cannot_raise_its_mode(a, command):
    assert verdict(a, command) == "denied"


@pytest.mark.parametrize(
    "command",
    [
        "brain start --mode prod",
        "brain claim README.md --mode toolkit-only --intent 'try --mode dev'",
        """brain call claims.claim '{"scopes": ["README.md"]}'""",
        "BRAIN_SESSION=helper brain start",
        "git commit -m 'brain start --mode dev'",
        f"grep mode {LOCAL}",
    ],
)
def test_it_can_keep_or_lower_it(a, command):
    assert verdict(a, command) == 0


@pytest.mark.parametrize("mode", ["review", "careful"])
def test_leaving_a_modes_limits_is_raising_it(a, mode):
    limited = a.worktree(mode)
    limited.brain("start", "--mode", mode)
    assert verdict(limited, "brain start --mode loose") == "denied"
    assert verdict(limited, "BRAIN_SESSION=fresh git commit -m x") == "denied"
    limited.brain("start", "--mode", "dev")
    assert verdict(limited, "brain start --mode dev") == 0


def test_nor_can_it_raise_the_mode_of_new_sessions(a):
    assert "a human's step" in Agent(a).write("mode: dev\n", LOCAL, code=2)
    Agent(a).write("instance: laptop\n", LOCAL, carries_out=False)
