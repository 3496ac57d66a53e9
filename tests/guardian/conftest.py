import pytest

from tests.guardian.missions import CONCEPT, MISSION, approve, land, sample_pack, task
from tests.world import World


@pytest.fixture(scope="session")
def tasking_template(tmp_path_factory, template):
    world = World(tmp_path_factory.mktemp("tasking"))
    a = world.copy_project(template(""))
    documents = {
        "concept.md": CONCEPT,
        "tasks/auth.md": task("auth", "src/auth/, src/db/", "task_id: JIRA-7\n"),
        "tasks/billing.md": task("billing", "src/billing/", "depends_on: [auth]\n"),
    }
    land(a, sample_pack() | {MISSION + path: text for path, text in documents.items()})
    approve(a, a)
    return world


@pytest.fixture
def tasking(world, tasking_template):
    """Clone `a`, with the sample pack. The mission `login` is approved, and has two tasks."""
    return world.copy_project(tasking_template)
