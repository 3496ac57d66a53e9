"""Partial, sparse, read-only and reftable checkouts, and caches that are damaged."""

import os
import shutil
import signal
import subprocess

import pytest

from tests import programs
from tests.pull_requests import errors
from tests.world import POLICY, TOKEN, eventually, finish


@pytest.fixture(params=["the machine's git", "a current git"])
def either_git(request, world):
    if request.param == "a current git":
        programs.put_on_path(world, "git")


def count_fetches(world, checkout):
    checkout.script("../upload", '#!/bin/sh\necho >>"$0.log"\nexec git upload-pack "$@"\n')
    checkout.git("config", "remote.origin.uploadpack", world.root / "upload")
    checkout.write({"../upload.log": ""})
    return lambda: len(checkout.read("../upload.log"))


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_commits_without_the_network(either_git, world, a, left_out):
    world.remote.git("config", "uploadpack.allowFilter", "true")
    a.git("switch", "-qc", "holder")
    a.brain("claim", "src/auth/")
    partial = world.clone("partial", f"--filter={left_out}")
    a.commit({TOKEN: "mine\n"})
    a.git("push", "-q")
    a.brain("claim", "README.md", *(f"lib/{number}.py" for number in range(60)))
    partial.git("fetch", "-q")

    fetches = count_fetches(world, partial)
    assert "not downloaded the newest claims" in partial.commit({"new.py": "x\n"}).err
    assert "is held by" in partial.commit_refused({TOKEN: "x\n"})
    assert len(partial.claims("--no-sync")) == 1
    assert fetches() == 0

    partial.brain("sync")
    assert fetches() <= 4
    assert "not downloaded" not in partial.commit_refused({"README.md": "x\n"})
    assert "git-brain" not in partial.git("config", "--get-regexp", "remote").out


def test_a_sparse_partial_clone_has_what_a_commit_needs_after_a_pull(world, a):
    world.remote.git("config", "uploadpack.allowFilter", "true")
    sparse = world.clone("sparse", "--filter=blob:none", "--sparse")
    a.write({"AGENTS.md": "Be careful.\n"})
    a.brain("revalidate", "AGENTS.md")
    a.commit({})
    a.git("push", "-q")
    sparse.git("pull", "-q")
    world.go_offline()
    assert "tampered" in sparse.commit_refused({"AGENTS.md": "Be quick.\n"})


def test_a_sparse_checkout_uses_the_committed_policy_and_nothing_is_written_over(world):
    a = world.project({".claude/settings.json": "{}\n"}, policy="claims: {ttl: 30m}\n")
    a.brain("guardian", "init")
    a.commit({})
    a.git("push", "-q", "--no-verify")
    sparse = world.clone("sparse", "--sparse")

    assert "no-brain-folder" not in sparse.brain("doctor", "--json").codes
    assert "(30m)" in sparse.brain("claim", "docs/").out
    assert sparse.brain("init", "--json").json["written"] == []
    sparse.brain("guardian", "init", code=1)
    assert "git sparse-checkout add .claude" in sparse.brain("agent", "install", code=2).err
    assert sparse.git("status", "--porcelain").out == ""
    assert not (sparse.path / POLICY).exists()


@pytest.mark.parametrize("was_used", [True, False])
def test_a_read_only_git_folder_shows_the_last_known_state(world, a, was_used):
    a.brain("claim", "src/auth/")
    a.brain("signal", "INFO", "hello", "--to", "all")
    reader = world.clone("reader", install=was_used)

    def read_only(command):
        return programs.in_own_mounts(
            reader, f"mount --bind .git .git; mount -o remount,bind,ro .git; brain {command} --json"
        )

    for command, shown in (
        ("status", "src/auth/"),
        (f"who {TOKEN}", "src/auth/"),
        ("log", "claim.granted"),
        ("inbox", "hello"),
    ):
        done = read_only(command).expecting(0)
        assert (shown in done.out, done.codes) == (True, ["read-only-repository"])
    refusal = read_only("claim docs/").expecting(3).out
    assert "ead-only" in refusal
    assert "disk space" not in refusal
    assert "read-only-repository" in read_only("doctor").codes


@pytest.fixture
def reftable(world, a):
    programs.put_on_path(world, "git")
    return world.clone("reftable", "--ref-format=reftable")


def test_reftable_keeps_the_label_of_a_picked_commit(a, reftable):
    a.brain("start")
    a.commit({TOKEN: "x\n"})
    a.git("push", "-q", "origin", "HEAD:side")
    reftable.brain("start")
    reftable.git("fetch", "-q")
    reftable.git("cherry-pick", "origin/side")
    assert reftable.trailer() == a.session


def test_reftable_clears_the_lock_of_our_killed_writer(world, reftable):
    lock = reftable.path / ".git/reftable/tables.list.lock"
    # A git that dies with its caller, just as it has taken the lock.
    real = shutil.which("git", path=world.env["PATH"])
    dying = f'case "$*" in *fast-import*) touch "{lock}"; kill -9 $PPID; exit ;; esac'
    reftable.script("../dying/git", f'#!/bin/sh\n{dying}\nexec "{real}" "$@"\n')
    doomed = reftable.with_env(PATH=f"{world.root / 'dying'}{os.pathsep}{world.env['PATH']}")
    doomed.run("brain", "claim", "docs/", code=-signal.SIGKILL)
    assert lock.exists()
    reftable.brain("claim", "docs/")


def test_reftable_leaves_a_lock_that_may_be_someone_elses(reftable):
    lock = reftable.path / ".git/reftable/tables.list.lock"
    theirs = reftable.start("git", "update-ref", "--stdin", stdin=subprocess.PIPE)
    print(f"start\ncreate refs/heads/x {reftable.rev()}\nprepare", file=theirs.stdin, flush=True)
    eventually(lock.exists)
    assert "lock" in reftable.brain("claim", "docs/", code=3).err
    assert "refs-locked" in reftable.brain("doctor", "--json", code=None).codes
    finish(theirs, "commit\n").expecting(0)
    reftable.brain("claim", "docs/")


def test_no_changed_byte_in_a_cache_lets_a_change_through(world):
    a = world.project({"rules.txt": "Rules\n"}, policy="invariants: [rules.txt]\n")
    b = world.clone("b")
    a.brain("claim", "src/auth/")
    b.brain("sync")

    def damage_caches():
        damaged = 0
        for cache in (b.path / ".git/brain/cache").iterdir():
            data = cache.read_bytes()
            for word in (b"src/auth", b"rules.txt"):
                if (place := data.rfind(word)) >= 0:
                    cache.write_bytes(data[:place] + b"X" + data[place + 1 :])
                    damaged += 1
        assert damaged >= 2

    for change in ({TOKEN: "x\n"}, {"rules.txt": "None\n"}):
        damage_caches()
        b.commit_refused(change)
    b.commit({TOKEN: "x\n"}, "--no-verify")
    damage_caches()
    b.refused("push")
    damage_caches()
    assert errors(b) == ["claim-conflict"]
