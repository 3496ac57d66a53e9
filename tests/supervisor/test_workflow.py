import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from brain.github import workflows
from tests.pull_requests import merge_ref_checkout
from tests.world import BIN, PROJECT, TOKEN

WORKFLOW = workflows.SUPERVISOR_WORKFLOW
SOURCE = "example/git-brain@" + "a" * 40
CHECK = workflows.CHECK_WORKFLOW
ACTIONS = sorted(PROJECT.glob("actions/*/action.yml"))
OWN_WORKFLOWS = sorted((PROJECT / ".github/workflows").iterdir())
HOSTILE = dict.fromkeys(
    ("brain/__init__.py", "venv.py", "pip.py", "secrets.py", "sitecustomize.py"),
    "raise SystemExit('the repository was imported')\n",
)


def tool(name):
    path = shutil.which(name, path=f"{BIN.parent / 'actions/bin'}{os.pathsep}{os.environ['PATH']}")
    return path or pytest.skip(f"{name} is missing; scripts/setup-tools installs it")


@pytest.fixture
def a(a):
    a.brain("init", "--actions-from", SOURCE)
    return a


def test_init_writes_the_workflows_and_later_says_where_the_actions_are(world):
    # Installed from an index, even where this checkout is a clone from GitHub.
    world.at("site").write({"git_brain-0.1.0.dist-info/METADATA": "Name: git-brain\n"})
    solo = world.repository("solo", "-b", "trunk").with_env(PYTHONPATH=str(world.root / "site"))
    solo.brain("init", "--actions-from", "no-ref/given", code=2)
    assert not (solo.path / ".brain").exists()
    assert solo.brain("init", "--json").codes == ["workflow-unfinished"] * 2
    solo.write(solo.replace(CHECK, "minutes: 10", "minutes: 7"))

    assert solo.brain("init", "--actions-from", SOURCE, "--json").json["written"] == [
        WORKFLOW,
        CHECK,
    ]
    assert f"example/git-brain/actions/check@{'a' * 40}" in solo.read(CHECK)
    assert "minutes: 7" in solo.read(CHECK)
    workflow = yaml.load(solo.read(WORKFLOW), yaml.BaseLoader)
    minute, *rest = workflow["on"]["schedule"][0]["cron"].split()
    assert (5 < int(minute) < 55, rest, workflow["on"]["push"]) == (
        True,
        ["*"] * 4,
        {"branches": ["trunk"]},
    )
    assert workflow["jobs"]["supervise"]["permissions"]["contents"] == "write"

    solo.write({WORKFLOW: "# mine\n"})
    assert solo.brain("init", "--actions-from", SOURCE, "--json").codes == ["workflow-kept"]
    assert solo.read(WORKFLOW) == "# mine\n"


def test_actionlint(world, a):
    world.at(PROJECT).run(tool("actionlint"), a.path / WORKFLOW, a.path / CHECK, *OWN_WORKFLOWS)


def test_zizmor_and_the_schemas(a):
    every_workflow = [a.path / WORKFLOW, a.path / CHECK, *OWN_WORKFLOWS]
    config = PROJECT / ".github/zizmor.yml"
    a.run(
        "zizmor", "--offline", "--strict-collection", "--config", config, *ACTIONS, *every_workflow
    )
    a.run("check-jsonschema", "--builtin-schema", "vendor.github-workflows", *every_workflow)
    a.run("check-jsonschema", "--builtin-schema", "vendor.github-actions", *ACTIONS)


@pytest.fixture
def act(world, source):
    """Runs one of a checkout's workflows, with our actions from this source."""
    program = tool("act")
    if not shutil.which("unshare") or subprocess.call(["unshare", "-rn", "true"]):
        pytest.skip("act only runs in a network namespace, and none can be made here")
    wheels = world.root / "wheels"
    source.run(sys.executable, "-m", "pip", "download", "-q", "--dest", wheels, "hatchling", ".")

    def run(checkout, *event, code=0, pulls=()):
        runner = checkout.with_env(
            DOCKER_HOST=f"unix://{world.root}/none.sock",
            HOME=str(world.root / "home"),
            PYTHONPATH=str(PROJECT),
            OPEN_PULLS=json.dumps(pulls),
        )
        return runner.run(
            *("unshare", "-rn", sys.executable, "-P", "-m", "tests.supervisor.under_act"),
            *(program, *event, "-P", "ubuntu-latest=-self-hosted", "--action-offline-mode"),
            "--no-cache-server",
            *("--local-repository", f"{SOURCE}={source.path}"),
            *("--env", "PIP_NO_INDEX=1", "--env", f"PIP_FIND_LINKS={wheels}"),
            *("--env", "PIP_COMPILE=0"),
            code=code,
        )

    return run


def test_the_supervisor_runs_under_act(world, a, act):
    a.commit(HOSTILE)
    a.git("push", "-q")
    decision = a.brain("ask", "Ship it? ##[error]forged", "--json").json["id"]
    done = act(world.clone("runner", "--depth=1", install=False), "schedule")
    (sent,) = done.json
    assert decision in sent
    assert "Pending decisions" in done.err
    assert decision in world.remote.git("show", "brain-ledger:SUPERVISOR-STATE.md").out


def test_the_check_runs_under_act_red_then_green(world, a, act):
    a.commit({})
    a.git("push", "-q")
    a.brain("claim", "src/auth/")
    author = world.clone("author", install=False)
    author.commit(HOSTILE | {TOKEN: "trespass\n"})
    runner = merge_ref_checkout(world, author)
    pull = {"number": 1, "base": {"ref": "main"}, "head": {"ref": "fix", "sha": author.rev()}}
    # The event is from when it was stacked on a branch that had the trespass already.
    author.git("push", "-q", "origin", "HEAD:refs/heads/parent")
    stacked = pull | {"base": {"ref": "parent"}}
    (world.root / "event.json").write_text(json.dumps({"pull_request": stacked}))
    event = ("pull_request", "-e", world.root / "event.json")

    red = act(runner, *event, code=1, pulls=[pull]).err
    assert f"::error file={TOKEN},line=1,title=git-brain claim-conflict::" in red
    assert "## git-brain: this change may not land" in red
    a.brain("release")
    assert "## git-brain: this change may land" in act(runner, *event, pulls=[pull]).err
