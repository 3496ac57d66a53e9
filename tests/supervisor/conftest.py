import itertools

import pytest

from tests.bot_api import BotApi
from tests.github_api import GitHubApi


@pytest.fixture
def telegram():
    api = BotApi()
    yield api
    api.close()


@pytest.fixture
def github():
    api = GitHubApi()
    yield api
    api.close()


@pytest.fixture
def runner(world, telegram):
    """A fresh shallow clone each time, as a scheduled run gets."""
    numbers = itertools.count()

    def fresh(**env):
        clone = world.clone(f"runner{next(numbers)}", "--depth=1", install=False)
        return clone.with_env(**(telegram.env | env))

    return fresh


@pytest.fixture
def supervise(runner):
    return lambda *options, code=0, **env: runner(**env).brain("supervise", *options, code=code)


@pytest.fixture
def tie(a, b):
    """The id of the decision: `b` contests src/auth/, which `a` holds."""
    a.brain("claim", "src/auth/")
    return b.brain("claim", "src/auth/", "--contest", "--json", code=1).json["decisions"][0]["id"]
