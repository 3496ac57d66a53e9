"""git-brain as others get it: a wheel, a git URL, and the pre-commit framework."""

import shutil
import sys

import pytest
import yaml

from tests.world import PROJECT, TOKEN


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_outside_the_checkout(world, source, origin):
    here = world.at(".")
    requirement = f"git+{source.path.as_uri()}"
    if origin == "wheel":
        source.run(sys.executable, "-m", "build", "--no-isolation", "--outdir", world.root / "dist")
        (requirement,) = (world.root / "dist").glob("*.whl")
    here.run(sys.executable, "-m", "venv", "--without-pip", "my env")
    python = world.root / "my env/bin/python"
    here.run(sys.executable, "-m", "pip", "--python", python, "install", "-q", requirement)
    steps = here.run(python.with_name("brain"), "demo", "--json").json["steps"]
    refusals = [step["output"] for step in steps if "commit refused" in step["output"]]
    assert ["rotate tokens" in refusals[0], "tampered" in refusals[1]] == [True, True]
    assert any("landing" in step["output"] and "waiting" in step["output"] for step in steps)


def test_the_pre_commit_framework_as_the_only_way_in(world, source):
    manifest = yaml.safe_load(source.read(".pre-commit-hooks.yaml"))
    config = {
        "default_install_hook_types": [stage for hook in manifest for stage in hook["stages"]],
        "repos": [
            {
                "repo": str(source.path),
                "rev": source.rev(),
                "hooks": [{"id": h["id"]} for h in manifest],
            }
        ],
    }
    a = world.project({".pre-commit-config.yaml": yaml.safe_dump(config)})
    b = world.clone("b", install=False)
    b.run("pre-commit", "install")
    b.brain("doctor")
    a.brain("claim", "src/auth/")
    b.brain("claim", "docs/")

    assert a.session in b.commit_refused({TOKEN: None})
    b.commit({"docs/new.md": "x\n"})
    assert b.git("log", "-1", "--format=%B").out == f"Work\n\nBrain-Session: {b.session}\n\n"
    assert [claim["branches"] for claim in a.status()["claims"]] == [[], ["main"]]
    b.git("push", "-q")
    b.commit({TOKEN: "x\n"}, "--no-verify")
    b.refused("push")

    b.git("reset", "-q", "--hard", "HEAD~1")
    a.git("pull", "-q")
    a.commit({TOKEN: "landed\n"})
    a.git("push", "-q")
    a.brain("signal", "INFO", "Shown although the hook passes", "--to", "all")
    b.commit({"docs/new.md": "y\n"})
    assert "Shown although the hook passes" in b.git("pull", "--no-edit").text


def test_this_project_s_own_instructions_are_sealed(world):
    copy = world.repository()
    shutil.copytree(PROJECT / ".brain", copy.path / ".brain")
    shutil.copy(PROJECT / "AGENTS.md", copy.path)
    assert copy.audit() == {"AGENTS.md": "trusted"}
