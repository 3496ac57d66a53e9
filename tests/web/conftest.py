import pytest

from tests.guardian.missions import CONCEPT, MISSION, approve, land, member, task
from tests.web.browser import browser, visit  # noqa: F401 - fixtures
from tests.web.served import Served
from tests.world import World, entry

INTENT = '<img src="/intent.png" onerror="document.title=1"> rotate'
MESSAGE = "<script>document.title=2</script><b>ready</b>"


@pytest.fixture(scope="session")
def team_template(tmp_path_factory, template):
    """An approved mission, a claim, a wait, a question and a signal."""
    world = World(tmp_path_factory.mktemp("team"))
    a = world.copy_project(template(""))
    a.brain("guardian", "init", "standard")
    a.write({".brain/Memory/deploys.md": entry()})
    a.brain("revalidate", "--all")
    documents = {
        MISSION + "concept.md": CONCEPT,
        MISSION + "tasks/auth.md": task("auth", "src/auth/"),
        MISSION + "tasks/billing.md": task("billing", "src/billing/", "depends_on: [auth]\n"),
        ".brain/missions/export/concept.md": "## Problem\nNo export.\n",
    }
    land(a, documents)
    approve(a, a)
    worker = member(a, "worker", "team_worker")
    worker.brain("claim", "src/auth/", "--intent", INTENT)
    worker.brain("signal", "INFO", MESSAGE, "--to", "all")
    worker.brain("ask", "Postgres or SQLite?")
    a.with_env(BRAIN_SESSION="latecomer").brain("claim", "src/auth/login.py", "--queue", code=None)
    return world


@pytest.fixture
def team(world, team_template):
    return world.copy_project(team_template)


@pytest.fixture(scope="session")
def shared(tmp_path_factory, team_template):
    """One server, for the tests that change nothing."""
    served = Served(World(tmp_path_factory.mktemp("shared")).copy_project(team_template))
    yield served
    served.stop()


@pytest.fixture
def serve():
    started = []

    def start(checkout, *options):
        started.append(Served(checkout, *options))
        return started[-1]

    yield start
    for served in started:
        if served.process.returncode is None:
            served.stop()
