import pytest

from tests.sharing.team import APP, NUMBERED, SHARED
from tests.work.steps import LIB, OTHER, started
from tests.world import World


@pytest.fixture(scope="session")
def work_template(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("work-template"))
    world.project({APP: NUMBERED, LIB: OTHER}, policy=SHARED)
    return world


@pytest.fixture
def home(world, work_template):
    """The first clone's own checkout, on main. Nothing is sent until a test says so."""
    first = world.copy_project(work_template)
    with world.without_senders():
        yield first


@pytest.fixture
def forge(world, home):
    """A clone with nothing installed, for reviewers, cloud agents and the merge button."""
    return world.clone("forge", install=False)


@pytest.fixture
def a(home):
    """An agent on the branch `alpha`, in a worktree of the first clone."""
    return started(home.worktree("alpha"))


@pytest.fixture
def near(home):
    """An agent on the branch `beta`, in another worktree of that clone."""
    return started(home.worktree("beta"))


@pytest.fixture
def far(world, home):
    """An agent on the branch `beta`, on another machine."""
    clone = world.clone("beta")
    clone.git("switch", "-qc", "beta")
    return started(clone)


@pytest.fixture(params=["near", "far"])
def b(request):
    return request.getfixturevalue(request.param)
