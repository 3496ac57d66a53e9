import pytest

from tests.landing.project import FILES, LANDING, Project
from tests.world import World


@pytest.fixture(scope="session")
def landing_template(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("landing-template"))
    world.project(FILES, policy=LANDING)
    return world


@pytest.fixture
def home(world, landing_template):
    first = world.copy_project(landing_template)
    (world.root / "tmp").mkdir()
    world.env["TMPDIR"] = str(world.root / "tmp")
    with world.without_senders():
        yield Project(world, first.path)


@pytest.fixture
def squashing(home):
    home.set_policy(LANDING, f"{LANDING}  method: squash\n")
    return home
