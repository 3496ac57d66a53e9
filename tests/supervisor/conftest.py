import pytest


@pytest.fixture
def tie(a, b):
    """The id of the decision: `b` contests src/auth/, which `a` holds."""
    a.brain("claim", "src/auth/")
    return b.brain("claim", "src/auth/", "--contest", "--json", code=1).json["decisions"][0]["id"]
