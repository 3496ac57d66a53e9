import functools
import itertools
import os
import shutil
import signal

import pytest

from tests.bot_api import BotApi
from tests.github_api import GitHubApi
from tests.keys import Key, enrol
from tests.slow import is_slow
from tests.world import EXCLUSIVE, PROJECT, World

SHIPPED = ("actions", "brain", "hooks", "pyproject.toml", "README.md", ".pre-commit-hooks.yaml")


def pytest_configure():
    # A run in the background ignores it, and so would each process that a test interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if is_slow(item.path):
            item.add_marker("slow")


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    @functools.cache
    def with_policy(policy):
        world = World(tmp_path_factory.mktemp("template"))
        world.project(policy=policy)
        return world

    return with_policy


@pytest.fixture
def a(world, template, request):
    """The first clone of a project that has git-brain set up, as `brain init` leaves it."""
    is_exclusive = request.node.get_closest_marker("exclusive")
    return world.copy_project(template(EXCLUSIVE if is_exclusive else ""))


@pytest.fixture
def b(world, a):
    """A second clone, as on another machine."""
    return world.clone("b")


@pytest.fixture
def intruder(a, b):
    """Clone `b`, on a branch of its own, knowing that `a` holds src/auth/."""
    a.git("switch", "-qc", "holder")
    a.brain("claim", "src/auth/", "--intent", "rotate tokens")
    b.git("switch", "-qc", "intruder")
    b.git("fetch", "-q")
    return b


@pytest.fixture
def source(world):
    """A repository with this checkout's files, committed or not."""
    source = world.repository("source")
    for name in SHIPPED:
        if (PROJECT / name).is_dir():
            shutil.copytree(
                PROJECT / name, source.path / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(PROJECT / name, source.path)
    source.commit({})
    # pip finds its index and its cache through the real home folder.
    world.env |= {
        "GIT_CONFIG_GLOBAL": f"{world.env['HOME']}/.gitconfig",
        "HOME": os.environ["HOME"],
        "PIP_COMPILE": "0",  # a third of an install, and few of the modules ever run
    }
    return source


@pytest.fixture
def owner(world, a):
    """The key of the one signer, who is listed on the default branch."""
    key = Key(world, "owner")
    enrol(a, key.line())
    return key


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
