import pytest

from tests.review.steps import edit
from tests.world import TOKEN


@pytest.fixture
def holder(a):
    """It holds src/auth/, and has pushed one commit there, on `feature`."""
    a.git("switch", "-qc", "feature")
    a.brain("claim", "src/auth/")
    a.commit(edit(a, 2))
    a.git("push", "-qu", "origin", "feature")
    assert "by a" in a.read(TOKEN)
    return a


@pytest.fixture
def web(world, holder):
    """The forge's own clone, which has no hooks, on the holder's branch."""
    return world.clone("web", "-b", "feature", install=False)
