import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from brain.setup import workflows
from tests.world import BIN, PROJECT

WORKFLOW = workflows.SUPERVISOR_WORKFLOW
SOURCE = "example/git-brain@" + "a" * 40
ACTION = PROJECT / "actions/supervisor/action.yml"
OWN_WORKFLOWS = sorted((PROJECT / ".github/workflows").iterdir())


def tool(name):
    path = shutil.which(name, path=f"{BIN.parent / 'actions/bin'}{os.pathsep}{os.environ['PATH']}")
    return path or pytest.skip(f"{name} is missing; scripts/setup-actions installs it")


@pytest.fixture
def a(a):
    a.brain("init", "--actions-from", SOURCE)
    return a


def test_init_writes_a_workflow_only_if_it_knows_where_the_action_is(world):
    solo = world.repository("solo", "-b", "trunk")
    solo.brain("init", "--actions-from", "no-ref/given", code=2)
    assert not (solo.path / ".brain").exists()
    assert solo.brain("init", "--json").codes == ["no-workflow"]
    assert not (solo.path / ".github").exists()

    assert solo.brain("init", "--actions-from", SOURCE, "--json").json["written"] == [WORKFLOW]
    workflow = yaml.load(solo.read(WORKFLOW), yaml.BaseLoader)
    minute, *rest = workflow["on"]["schedule"][0]["cron"].split()
    assert (5 < int(minute) < 55, rest, workflow["on"]["push"]) == (
        True,
        ["*"] * 4,
        {"branches": ["trunk"]},
    )
    assert workflow["jobs"]["supervise"]["permissions"] == {"contents": "write"}

    solo.write({WORKFLOW: "# mine\n"})
    assert solo.brain("init", "--actions-from", SOURCE, "--json").codes == ["workflow-kept"]
    assert solo.read(WORKFLOW) == "# mine\n"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/example/git-brain.git", ("example/git-brain", "abc123")),
        ("ssh://git@github.com/example/git-brain", ("example/git-brain", "abc123")),
        ("https://notgithub.com/example/git-brain", None),
        ("file:///somewhere/git-brain", None),
    ],
)
def test_the_actions_source_is_read_from_how_it_was_installed(tmp_path, monkeypatch, url, expected):
    record = tmp_path / "git_brain-0.1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: git-brain\n")
    (record / "direct_url.json").write_text(
        json.dumps({"url": url, "vcs_info": {"commit_id": "abc123"}})
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert workflows.installed_source() == expected


def test_actionlint(world, a):
    world.at(PROJECT).run(tool("actionlint"), a.path / WORKFLOW, *OWN_WORKFLOWS)


def test_zizmor_and_the_schemas(a):
    every_workflow = [a.path / WORKFLOW, *OWN_WORKFLOWS]
    config = PROJECT / ".github/zizmor.yml"
    a.run("zizmor", "--offline", "--strict-collection", "--config", config, ACTION, *every_workflow)
    a.run("check-jsonschema", "--builtin-schema", "vendor.github-workflows", *every_workflow)
    a.run("check-jsonschema", "--builtin-schema", "vendor.github-actions", ACTION)


def test_the_workflow_runs_under_act(world, a, source):
    act = tool("act")
    if not shutil.which("unshare") or subprocess.call(["unshare", "-rn", "true"]):
        pytest.skip("act only runs in a network namespace, and none can be made here")
    hostile = "raise SystemExit('the supervised repository was imported')\n"
    a.commit(dict.fromkeys(("brain/__init__.py", "venv.py", "pip.py", "secrets.py"), hostile))
    a.git("push", "-q")
    decision = a.brain("ask", "Ship it? ##[error]forged", "--json").json["id"]
    wheels = world.root / "wheels"
    source.run(sys.executable, "-m", "pip", "download", "-q", "--dest", wheels, "hatchling", ".")

    runner = world.clone("runner", "--depth=1", install=False).with_env(
        DOCKER_HOST=f"unix://{world.root}/none.sock",
        HOME=str(world.root / "home"),
        PYTHONPATH=str(PROJECT),
    )
    done = runner.run(
        *("unshare", "-rn", sys.executable, "-P", "-m", "tests.supervisor.under_act"),
        *(act, "schedule", "-P", "ubuntu-latest=-self-hosted", "--action-offline-mode"),
        *("--no-cache-server", "-s", "GITHUB_TOKEN=dummy"),
        *("--local-repository", f"{SOURCE}={source.path}"),
        *("--env", "PIP_NO_INDEX=1", "--env", f"PIP_FIND_LINKS={wheels}"),
    )
    (sent,) = done.json
    assert decision in sent
    assert "Pending decisions" in done.err
    assert decision in world.remote.git("show", "brain-ledger:SUPERVISOR-STATE.md").out
