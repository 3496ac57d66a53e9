"""Installing git-brain stops no other tool, and no other tool switches git-brain off."""

import re

import pytest

from tests import programs
from tests.pull_requests import errors
from tests.setup.test_installation import refuses_a_trespass, snapshot
from tests.world import TOKEN

BLOB = b"\0large" * 1000
EVERY_HOOK = [
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-push",
    "post-merge",
]


@pytest.fixture(params=["the machine's git", "a current git"])
def either_git(request, world):
    if request.param == "a current git":
        programs.put_on_path(world, "git")


@pytest.fixture
def a(world):
    """No hook is installed yet, and someone else holds src/auth/."""
    a = world.project(init=False)
    a.with_env(BRAIN_SESSION="holder").brain("claim", "src/auth/")
    return a


def push_of_a_trespass_is_refused(checkout):
    checkout.write({TOKEN: "trespass\n"})
    checkout.git("commit", "-qm", "Trespass", "--no-verify", TOKEN)
    said = checkout.git("push", "origin", "HEAD:main", code=None).text
    checkout.git("reset", "-q", "--hard", "HEAD~1")
    return said.count("push refused") == 1


@pytest.fixture
def lfs(world):
    programs.put_on_path(world, "git-lfs")
    world.at(".").git("lfs", "install", "--skip-repo")


def push_a_large_file(world, checkout, *track_options):
    checkout.git("lfs", "track", *track_options, "*.bin")
    checkout.commit({"data.bin": BLOB})
    checkout.git("push", "-q")
    assert len(world.remote.git("show", "main:data.bin").out) < 200  # the pointer
    assert (world.clone("fresh", install=False).path / "data.bin").read_bytes() == BLOB


@pytest.mark.parametrize("first", ["brain", "lfs"])
def test_git_lfs_uploads_in_either_order(either_git, lfs, world, a, first):
    if first == "lfs":
        a.git("lfs", "install")
    a.brain("install")
    push_a_large_file(world, a)
    assert refuses_a_trespass(a)
    assert push_of_a_trespass_is_refused(a)
    a.brain("doctor")


def test_git_lfs_keeps_lockable_files_read_only_after_a_switch(lfs, world, a):
    a.brain("install")
    push_a_large_file(world, a, "--lockable")
    a.brain("status")
    a.git("switch", "-q", "--detach", "HEAD~1")
    a.git("switch", "-q", "main")
    assert not (a.path / "data.bin").stat().st_mode & 0o200


def test_git_lfs_uploads_from_a_bystander_of_a_shared_hook_folder(lfs, world, a):
    a.git("config", "--global", "core.hooksPath", world.root / "shared-hooks")
    a.brain("install")
    push_a_large_file(world, world.clone("bystander", install=False))


def test_git_lfs_installs_its_own_hooks_where_ours_are_configured(lfs, world, a):
    programs.put_on_path(world, "git")
    a.brain("install")
    a.git("lfs", "install")


def test_hooks_that_git_lfs_overwrites_come_back(lfs, world, a):
    a.brain("install")
    a.git("lfs", "install", "--force")
    assert push_of_a_trespass_is_refused(a)
    push_a_large_file(world, a)


def configure_lefthook(checkout, extra=""):
    job = "  commands:\n    mark:\n      run: echo {} >>../ran\n"
    checkout.commit({"lefthook.yml": extra + "".join(f"{h}:\n{job.format(h)}" for h in EVERY_HOOK)})


@pytest.mark.parametrize("first", ["brain", "lefthook"])
def test_lefthook_writes_its_hooks_again(either_git, world, a, first):
    programs.put_on_path(world, "lefthook")
    configure_lefthook(a)
    if first == "lefthook":
        a.run("lefthook", "install")
    a.brain("install")
    a.run("lefthook", "install")
    assert refuses_a_trespass(a)
    a.run("lefthook", "install", "--force")
    assert push_of_a_trespass_is_refused(a)

    a.brain("start")
    (world.root / "ran").write_text("")
    a.commit({"README.md": "x\n"})
    assert a.read("../ran").split() == EVERY_HOOK[:4]
    assert a.trailer() == a.session
    assert "lefthook" not in a.git("show", "--stat").out
    a.brain("doctor")

    a.brain("uninstall")
    assert not refuses_a_trespass(a)
    assert a.git("status", "--porcelain", "--ignored").out == ""
    assert not any(
        b"brain" in text.replace(bytes(world.root), b"")
        for text, _ in snapshot(a.path / ".git/hooks").values()
    )


def test_a_users_own_lefthook_rc_stays_and_the_next_command_puts_ours_back(world, a):
    programs.require_git_without_configured_hooks()
    programs.put_on_path(world, "lefthook")
    a.write({"../rc": "echo rc >>../ran\n"})
    configure_lefthook(a, "rc: ../rc\n")
    a.brain("install")
    a.run("lefthook", "install")
    assert a.brain("status", "--json").codes == ["hooks-restored"]
    assert a.brain("status", "--json").codes == []
    assert refuses_a_trespass(a)
    a.commit({"README.md": "x\n"})
    assert "rc" in a.read("../ran").split()


def test_a_hook_that_survives_puts_back_those_that_were_overwritten(a):
    programs.require_git_without_configured_hooks()
    a.brain("install")
    for hook in ("pre-commit", "pre-push"):
        a.script(f".git/hooks/{hook}", "#!/bin/sh\necho theirs >>../ran\n")
    assert refuses_a_trespass(a)
    assert push_of_a_trespass_is_refused(a)
    assert a.read("../ran") == "theirs\n"


def test_doctor_reports_a_displaced_hook_before_it_puts_it_back(a):
    programs.require_git_without_configured_hooks()
    a.brain("install")
    (a.path / ".git/hooks/pre-push").unlink()
    assert {"hooks-missing", "hooks-restored"} <= set(a.brain("doctor", "--json", code=1).codes)
    a.brain("doctor")


@pytest.mark.parametrize("first", ["brain", "husky"])
def test_husky_and_a_new_worktree(either_git, a, first):
    if first == "brain":
        a.brain("install")
    programs.install_husky(a)
    a.commit({".husky/pre-commit": "echo husky >>../ran\n"}, "--no-verify")
    if first == "husky":
        a.brain("install")
        a.commit({}, "--allow-empty")
    for checkout in (a, a.worktree("new")):
        checkout.brain("status")
        assert refuses_a_trespass(checkout)
        assert push_of_a_trespass_is_refused(checkout)
        assert checkout.git("status", "--porcelain").out == ""
    a.write({"../ran": ""})
    a.commit({"README.md": "x\n"})
    assert a.read("../ran") == "husky\n"


def test_a_hook_folder_in_the_work_tree_is_not_written_unasked(a):
    programs.require_git_without_configured_hooks()
    a.brain("install")
    a.git("config", "core.hooksPath", ".githooks")
    assert a.brain("status", "--json").codes == ["hooks-missing"]
    assert not (a.path / ".githooks").exists()


@pytest.mark.parametrize("how", [[], ["-a"], ["README.md"]], ids=["staged", "all", "one path"])
def test_what_the_users_hook_stages_is_judged_too(either_git, a, how):
    a.script(".git/hooks/pre-commit", f"#!/bin/sh\necho formatted >>{TOKEN}\ngit add {TOKEN}\n")
    a.brain("install")
    a.stage({"README.md": "x\n"})
    before = a.rev()
    assert "held by holder" in a.refused("commit", "-m", "Work", *how)
    assert a.rev() == before
    a.git("commit", "-qm", "Work", "--no-verify", "README.md")


def test_configured_hooks_hold_with_hook_files_off_and_leave_no_trace(world, a):
    programs.put_on_path(world, "git")
    before = (a.read(".git/config"), snapshot(a.path / ".git/hooks"))
    a.brain("install")
    a.brain("doctor")
    off = a.with_env(GIT_CONFIG_COUNT="1", GIT_CONFIG_KEY_0="core.hooksPath", GIT_CONFIG_VALUE_0="")
    assert refuses_a_trespass(off)
    assert off.brain("claim", "docs/", "--json").codes == []

    a.git("config", "hook.git-brain-pre-push.enabled", "false")
    assert "hooks-missing" in a.brain("doctor", "--json", code=1).codes
    a.git("config", "--remove-section", "hook.git-brain-pre-push")
    a.brain("uninstall")
    assert (a.read(".git/config"), snapshot(a.path / ".git/hooks")) == before


def test_an_older_git_in_the_same_clone_is_guarded_and_no_hook_runs_twice(world, a):
    programs.require_git_without_configured_hooks()
    older = a.with_env(PATH=world.env["PATH"])
    programs.put_on_path(world, "git")
    a.brain("install")
    for checkout in (older, a, older):
        assert refuses_a_trespass(checkout)
        assert push_of_a_trespass_is_refused(checkout)


def test_the_users_configured_hooks_do_not_fire_on_ledger_writes(world, a, b):
    programs.put_on_path(world, "git")
    b.brain("claim", "lib/")
    a.git("config", "hook.watch=all.command", f"touch '{world.root}/woken'; :")
    for event in ("reference-transaction", "pre-push"):
        a.git("config", "--add", "hook.watch=all.event", event)
    a.brain("claim", "docs/")
    assert not (world.root / "woken").exists()
    a.git("branch", "proof")
    assert (world.root / "woken").exists()


def test_jujutsu_is_told_what_holds_and_how_to_label_commits(world, a):
    programs.put_on_path(world, "git", "jj")
    world.env |= {"JJ_USER": "Tester", "JJ_EMAIL": "tester@example.com"}
    a.brain("install")
    a.run("jj", "git", "init", "--colocate")
    assert "jj-runs-no-hooks" in a.brain("claim", "README.md", "--json").codes
    doctor = a.brain("doctor", "--json").json
    assert {"name": "hooks", "result": "warning"} in doctor["checks"]

    a.run("sh", "-c", re.search("`(jj [^`]+)`", doctor["findings"][-1]["hint"])[1])
    assert "jj config" not in a.brain("doctor").out
    a.write({"README.md": "with jj\n"})
    a.run("jj", "commit", "-m", "Work")
    assert (a.trailer(), errors(a)) == (a.session, [])


def test_git_lfs_goes_on_uploading_once_git_brain_is_uninstalled(lfs, world, a):
    a.brain("install")
    a.git("lfs", "track", "*.bin")
    a.commit({"data.bin": BLOB})
    a.brain("uninstall")
    a.git("push", "-q")
    assert (world.clone("fresh", install=False).path / "data.bin").read_bytes() == BLOB
