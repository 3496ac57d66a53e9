import pytest

from tests.sharing.team import NUMBERED, SHARED
from tests.world import World


@pytest.fixture(scope="session")
def shared_template(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("shared-template"))
    world.project({"app.py": NUMBERED, "lib.py": NUMBERED}, policy=SHARED)
    return world


@pytest.fixture
def a(world, shared_template):
    """A clone on a branch of its own, whose edits reach the remote only when it says so."""
    first = world.copy_project(shared_template)
    first.git("switch", "-qc", "a")
    with world.without_senders():
        yield first


@pytest.fixture
def b(world, a):
    second = world.clone("b")
    second.git("switch", "-qc", "b")
    return second


@pytest.fixture
def near(a):
    """Another worktree of the first clone."""
    return a.worktree("near")
