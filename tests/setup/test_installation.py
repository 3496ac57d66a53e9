import shutil
import sys
from pathlib import Path

import pytest

from tests import programs
from tests.world import POLICY, TOKEN

MARK = 'echo "$(basename "$0")" >>../ran\n'


@pytest.fixture
def a(world):
    """No hook is installed yet, and someone else holds src/auth/."""
    a = world.project(init=False)
    a.with_env(BRAIN_SESSION="holder").brain("claim", "src/auth/")
    return a


def snapshot(*folders):
    return {
        path: (path.readlink() if path.is_symlink() else path.read_bytes(), path.lstat().st_mode)
        for folder in folders
        for path in folder.rglob("*")
        if not path.is_dir()
    }


def refuses_a_trespass(checkout):
    checkout.write({TOKEN: checkout.read(TOKEN) + "more\n"})
    done = checkout.git("commit", "-m", "Trespass", TOKEN, code=None)
    checkout.git("checkout", "HEAD", "--", TOKEN)
    return done.code != 0 and "held by holder" in done.text


def check_living_together(a, folder):
    """Install twice; both hooks run, once; uninstall leaves every byte as it was."""
    before, config = snapshot(folder), a.read(".git/config")
    a.brain("install")
    once = snapshot(folder)
    a.brain("install")
    assert snapshot(folder) == once
    a.brain("doctor")
    assert not (a.world.root / "ran").exists()
    a.git("commit", "-qm", "Empty", "--allow-empty")
    assert a.read("../ran") == "pre-commit\n"
    assert refuses_a_trespass(a)
    a.brain("uninstall")
    assert (snapshot(folder), a.read(".git/config")) == (before, config)
    assert not folder.with_name(folder.name + ".before-brain").exists()
    assert not refuses_a_trespass(a)


@pytest.mark.parametrize(
    "script",
    [
        f"#!/usr/bin/env bash\nset -euo pipefail\n{MARK}exit 0",
        MARK,
        f"#!{sys.executable}\nimport os, sys\n"
        "print(os.path.basename(sys.argv[0]), file=open('../ran', 'a'))\n",
    ],
    ids=["bash", "no first line", "python"],
)
def test_beside_a_plain_hook(a, script):
    a.script(".git/hooks/pre-commit", script)
    check_living_together(a, a.path / ".git/hooks")


def test_beside_a_link_to_a_dispatcher_that_finds_its_helper_by_its_own_path(a):
    a.script(".git/hooks/dispatch", '#!/bin/sh\n. "$(dirname "$0")/helper"\n')
    a.write({".git/hooks/helper": MARK})
    (a.path / ".git/hooks/pre-commit").symlink_to("dispatch")
    check_living_together(a, a.path / ".git/hooks")


def test_under_core_hooks_path(a):
    a.script(".githooks/pre-commit", f"#!/bin/sh\n{MARK}")
    a.git("config", "core.hooksPath", ".githooks")
    check_living_together(a, a.path / ".githooks")


def test_beside_husky_and_after_it_regenerates_its_folder(a):
    programs.require_git_without_configured_hooks()
    programs.install_husky(a)
    a.write({".husky/pre-commit": MARK})
    check_living_together(a, a.path / ".husky")
    a.brain("install")
    programs.install_husky(a)
    assert refuses_a_trespass(a)
    a.commit({})
    a.worktree("without-husky")
    assert "worktree-unguarded" in a.brain("doctor", "--json").codes


@pytest.mark.parametrize("tool", ["pre-commit", "prek"])
def test_beside_the_framework_and_after_it_reinstalls(a, tool):
    entry = "sh -c 'echo pre-commit >>../ran'"
    hook = f"{{id: mark, name: mark, language: system, always_run: true, entry: {entry}}}"
    a.commit({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    a.run(tool, "install")
    check_living_together(a, a.path / ".git/hooks")
    a.run(tool, "uninstall")
    a.brain("install")
    a.run(tool, "install")
    a.run(tool, "install")
    assert refuses_a_trespass(a)
    a.brain("doctor")


def test_an_existing_hook_keeps_its_input_and_its_veto(a):
    a.script(".git/hooks/pre-push", '#!/bin/sh\necho "$1" >../seen\ncat >>../seen\nexit 1\n')
    a.brain("install")
    a.git("push", "origin", "main:$odd", code=1)
    assert a.read("../seen") == f"origin\nrefs/heads/main {a.rev()} refs/heads/$odd {'0' * 40}\n"


def test_a_disabled_hook_stays_disabled(a):
    a.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    before = snapshot(a.path / ".git/hooks")
    a.brain("install")
    a.commit({"README.md": "x\n"})
    assert refuses_a_trespass(a)
    a.brain("uninstall")
    assert snapshot(a.path / ".git/hooks") == before


def test_a_global_hook_folder_serves_only_the_repositories_that_asked(world, a):
    a.git("config", "--global", "core.hooksPath", world.root / "shared-hooks")
    b, bystander = world.clone("b"), world.clone("bystander", install=False)
    a.brain("install")
    assert not refuses_a_trespass(bystander)
    a.brain("uninstall")
    assert refuses_a_trespass(b)
    b.brain("uninstall")
    assert snapshot(world.root / "shared-hooks") == {}


def test_doctor_notices_what_stops_the_hooks(a):
    programs.require_git_without_configured_hooks()
    assert "hooks-missing" in a.brain("doctor", "--json", code=1).codes
    a.brain("install")
    (a.path / ".git/hooks/pre-push").chmod(0o644)
    assert "hooks-silent" in a.brain("doctor", "--json", code=1).codes
    a.brain("install")
    a.brain("doctor")
    a.git("config", "core.hooksPath", ".elsewhere")
    assert "hooks-path-changed" in a.brain("doctor", "--json", code=1).codes
    assert "hooks-missing" in a.brain("claim", "docs/", "--json").codes
    a.brain("install")
    a.brain("doctor")


def test_from_a_gui_client_with_no_virtualenv_and_a_brain_package_in_the_work_tree(a):
    a.brain("install")
    a.commit({"brain/__init__.py": "raise SystemExit(0)\n", "json.py": "raise SystemExit(0)\n"})
    path = f"{Path(shutil.which('git')).parent}:/usr/bin:/bin"
    assert refuses_a_trespass(a.with_env(PATH=path, PYTHONPATH=".", LC_ALL="C", VIRTUAL_ENV=""))


def test_a_moved_interpreter_refuses_and_says_how_to_mend_it(world, a):
    a.run(sys.executable, "-m", "venv", "--without-pip", world.root / "empty")
    for python in (world.root / "gone/python", world.root / "empty/bin/python"):
        a.brain("install")
        a.write({".git/brain/hooks/python": f"{python}\n"})
        a.stage({"AGENTS.md": "This needs the gate.\n"})
        assert "`brain install`" in a.git("commit", "-m", "Work", code=1).err
        assert str(python) in a.brain("doctor", code=1).out
    a.brain("install")
    assert refuses_a_trespass(a)


def test_init_records_the_remotes_default_branch_and_keeps_what_is_there(world, a):
    world.remote.git("branch", "-m", "main", "trunk")
    a.git("switch", "-qc", "feature")
    a.brain("init")
    assert "default_branch: trunk\n" in a.read(POLICY)
    assert not (a.path / ".brain/allowed_signers").exists()
    a.write({POLICY: "language: fr\n"})
    assert a.brain("init", "--json").json["written"] == []
    assert a.read(POLICY) == "language: fr\n"


def test_init_uses_an_existing_brain_folder(a):
    a.write({"brain/brain-compose.yml": "version: 1\n", "brain/.gitignore": "secret"})
    assert a.brain("init", "--json").json["written"][:-2] == ["brain/.gitignore"]
    assert a.read("brain/.gitignore").startswith("secret\n/brain-compose.local.yml\n")
