"""Whatever goes wrong, the error is clear, and the target and the worktrees are as they were."""

import signal

import psutil
import pytest

from tests.landing.project import LANDING, Project
from tests.programs import in_own_mounts, put_on_path
from tests.work.steps import work
from tests.world import POLICY, eventually, finish


@pytest.fixture
def one(home):
    return home.branch("one", {"one.txt": "x\n"})


def fails(home, *arguments, code):
    before = (home.main, home.git("worktree", "list").out, home.git("status", "--short").out)
    report = home.land(*arguments, code=code)
    assert (
        home.main,
        home.git("worktree", "list").out,
        home.git("status", "--short").out,
    ) == before
    assert not report.get("failed")
    return report["error"]


def hanging(home):
    """Starts a landing of `one`, and returns it with the process of its tests."""
    note = home.world.root / "home/pid"
    home.while_testing("rm ~/meanwhile; echo $$ >~/pid; exec sleep 300")
    process = home.start("brain", "land", "one")
    eventually(lambda: note.exists() and note.read_text())
    return process, psutil.Process(int(note.read_text()))


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("name", ["oner", "brain-ledger", "HEAD~1", "origin/absent", "a..b", "*"])
def test_a_branch_that_does_not_exist(home, one, name):
    error = fails(home, one, name, code=2)
    assert error["code"] == "unknown-branch"
    assert ("Did you mean one?" in error["hint"]) == (name == "oner")


def test_with_no_test_command_one_is_suggested(home, one):
    home.push_to_main(home.replace(POLICY, f"\n{LANDING}", "\n") | {"go.mod": "module x\n"})
    assert "go test ./..." in fails(home, one, code=2)["hint"]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("landing: {test: no-such-program}", "`landing.test` cannot start"),
        ("landing: {test: sleep 300, timeout: 1s}", "does not end within `landing.timeout` (1s)"),
        ("landing: {test: cat /dev/zero, timeout: 1s}", "does not end"),
        ("landing: {test: 'true'}\nworktrees: {setup: 'false'}", "`worktrees.setup` fails"),
    ],
)
def test_tests_that_cannot_run(home, one, settings, said):
    home.set_policy(LANDING, f"{settings}\n")
    assert said in fails(home, one, code=3)["message"]


def test_a_branch_that_hangs_the_tests_is_handed_back(home, one):
    home.set_policy(LANDING, "landing: {test: 'test ! -e loop || sleep 300', timeout: 2s}\n")
    report = home.land(one, home.branch("loop", {"loop": "x"}), code=1)
    assert (report["landed"], report["failed"][0]["branch"]) == (["one"], "loop")


@pytest.mark.parametrize("size", ["8k", "256k"])
def test_a_full_disk_blames_nobody(home, one, size):
    home.while_testing("head -c 1000000 /dev/zero >big")
    main = home.main
    done = in_own_mounts(home, f'mount -t tmpfs -o size={size} none "$TMPDIR"; brain land one')
    assert done.code == 3, done.text
    assert "space" in done.err
    assert (home.main, work(home), len(home.git("worktree", "list").out.splitlines())) == (
        main,
        {},
        1,
    )


def test_a_remote_that_is_lost_before_or_during_the_tests(world, home, one):
    main = home.main
    world.go_offline()
    assert home.land(one, code=3)["error"]["code"] == "remote-unreachable"
    world.go_online()
    home.while_testing(f"mv {world.remote.path} {world.root}/away.git; rm ~/meanwhile")
    assert "Nothing was pushed" in home.land(one, code=3)["error"]["hint"]
    world.go_online()
    assert home.main == main
    assert home.land(one)["landed"] == [one]


def test_a_protected_target_says_to_use_a_pull_request(world, home, one):
    refusal = '#!/bin/sh\n[ "$1" != refs/heads/main ] || { echo "protected branch"; exit 1; }\n'
    world.remote.script("hooks/update", refusal)
    error = fails(home, one, code=3)
    assert "protected branch" in error["message"]
    assert "landing.via: pull-request" in error["hint"]


def test_the_user_s_own_pre_push_hook_is_obeyed(home, one):
    hook = ".git/hooks/pre-push"
    home.script(hook, home.read(hook) + "\necho not on a Friday; exit 1\n")
    assert "not on a Friday" in fails(home, one, code=1)["message"]


def test_files_in_lfs_are_uploaded(world, home):
    put_on_path(world, "git-lfs")
    home.git("lfs", "install", "--skip-repo")
    home.git("remote", "set-url", "origin", world.remote.path.as_uri())
    tracked = "*.bin filter=lfs diff=lfs merge=lfs -text\n"
    home.branch("large", {".gitattributes": tracked, "data.bin": "content\n"})
    home.while_testing("grep -qx content data.bin")
    home.land("large")
    assert world.clone("fresh", install=False).read("data.bin") == "content\n"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_landing_that_is_killed_leaves_nothing_half_done(home, one, how):
    main, (process, tests) = home.main, hanging(home)
    process.send_signal(how)
    finish(process)
    eventually(lambda: has_ended(tests))
    assert home.main == main
    assert (len(home.git("worktree", "list").out.splitlines()) == 1) == (how != signal.SIGKILL)

    assert home.land(one)["landed"] == [one]
    assert len(home.git("worktree", "list").out.splitlines()) == 1
    assert not list((home.world.root / "tmp").iterdir())


def test_another_machine_waits_its_turn_and_tests_once(world, home, one):
    far = Project(world, world.clone("far").path)
    far.branch("two", {"two.txt": "x\n"})
    home.while_testing("rm ~/meanwhile; until [ -e ~/go ]; do sleep 0.05; done")
    first = home.start("brain", "land", one)
    eventually(lambda: home.tested)
    second = far.start("brain", "land", "two")
    assert "Waiting for another machine, which lands one" in second.stderr.readline()
    (world.root / "home/go").touch()
    finish(first).expecting(0)
    finish(second).expecting(0)
    assert home.tested == home.log_of_main("-2", "--reverse", "--format=%H").split()
