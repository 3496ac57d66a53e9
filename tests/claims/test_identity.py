"""A copied, moved or unreachable checkout, and a second name for a file, are what they are."""

import shutil

import pytest

from tests import programs
from tests.world import TOKEN


def copy_of(checkout, name="copy"):
    shutil.copytree(checkout.path, checkout.world.root / name, symlinks=True)
    return checkout.world.at(name)


def test_a_copy_of_a_clone_is_another_clone(a):
    a.brain("claim", "src/auth/")
    linked = a.worktree("linked")
    linked.brain("claim", "docs/")
    copy = copy_of(a)

    first = copy.brain("status", "--json")
    assert (first.json["session"], first.codes) == (None, ["copied-checkout"])
    assert a.session in copy.brain("claim", "src/auth/", code=1).err
    assert a.session in copy.commit_refused({TOKEN: "x\n"})
    shutil.rmtree(copy.path / ".git/worktrees")
    assert copy.claims() == [("docs/", "held"), ("src/auth/", "held")]
    a.commit({TOKEN: "mine\n"})


def test_a_copy_does_not_label_its_first_commit_with_the_originals_session(a):
    a.brain("claim", "src/auth/")
    a.commit({"README.md": "x\n"})
    copy = copy_of(a)
    copy.commit({TOKEN: "x\n"}, "--no-verify")
    assert copy.trailer() == ""


def test_a_copy_neither_sends_the_originals_outbox_nor_removes_its_hooks(world, a, b):
    world.go_offline()
    a.brain("signal", "INFO", "once", "--to", "all")
    copy = copy_of(a)
    world.go_online()
    for checkout in (a, copy):
        checkout.brain("sync")
    assert b.events().count("signal.sent") == 1

    copy.brain("uninstall")
    assert "git-brain" in a.read(".git/hooks/prepare-commit-msg")


def test_two_containers_of_one_image_are_two_clones(world, a):
    a.brain("claim", "src/auth/")
    script = """
        mkdir upper$N work$N; mkdir -p root
        mount -t overlay none -o lowerdir=a,upperdir=upper$N,workdir=work$N root || exit 77
        cd root; brain claim docs/
    """
    runs = [programs.in_own_mounts(world.at(".").with_env(N=n), script) for n in "12"]
    if runs[0].code == 77:
        pytest.skip("this needs overlayfs")
    assert [run.code for run in runs] == [0, 1]
    assert a.holder("docs/") != a.session


def test_a_copy_of_a_linked_worktree_does_not_speak_for_it(a):
    linked = a.worktree("linked")
    linked.brain("claim", "src/auth/")
    copy = copy_of(linked)
    assert copy.brain("claim", "src/auth/", "--json", code=2).codes == ["copied-worktree"]
    assert "copied-worktree" in copy.brain("doctor", "--json", code=1).codes
    assert linked.holder("src/auth/") == linked.session


def test_a_moved_worktree_keeps_its_claims(world, a):
    linked = a.worktree("linked")
    linked.brain("claim", "src/auth/")
    session = linked.session
    linked.path.rename(world.root / "moved")
    assert a.holder("src/auth/") == session
    world.at("moved").commit({TOKEN: "mine\n"})
    assert world.at("moved").trailer() == session


def test_a_moved_clone_keeps_its_session_and_that_of_the_worktree_inside_it(world, a):
    a.git("worktree", "add", "-q", "inside")
    a.inside("inside").brain("claim", "docs/")
    a.brain("claim", "src/auth/")
    session = a.session
    a.path.rename(world.root / "moved")
    status = world.at("moved").brain("status", "--json")
    assert (status.json["session"], len(status.json["claims"]), status.codes) == (session, 2, [])


def test_the_clone_is_told_what_a_removed_worktree_lost(a):
    linked = a.worktree("linked")
    linked.brain("claim", "docs/")
    a.git("worktree", "remove", linked.path)
    assert ["freed docs/" in signal["message"] for signal in a.inbox()] == [True]


def test_the_clone_of_an_ended_session_is_told_that_its_claim_was_freed(a, b):
    a.git("switch", "-qc", "work")
    a.brain("claim", "src/auth/")
    a.commit({TOKEN: "x\n"})
    session = a.brain("end", "--json").json["session"]
    b.brain("release", "--session", session, "--now")
    assert ["src/auth/" in signal["message"] for signal in a.inbox()] == [True]


@pytest.mark.parametrize(
    ("second", "real"),
    [
        ("auth", "src/auth/"),
        ("auth/", TOKEN),
        ("auth/token.py", TOKEN),
        ("auth/*.py", TOKEN),
        ("token.py", TOKEN),
        ("INTRO.md#Service", "README.md#Service"),
    ],
)
def test_a_file_has_one_holder_by_whichever_name(a, b, second, real):
    for link, target in (("auth", "src/auth"), ("token.py", TOKEN), ("INTRO.md", "README.md")):
        (a.path / link).symlink_to(target)
    b.brain("claim", real)
    assert a.brain("who", second, "--json").json["paths"][0]["claims"]
    a.brain("claim", second, code=1)
    b.brain("release")
    a.brain("claim", second)
    b.brain("claim", real, code=1)
    a.brain("release", second)
    assert b.claims() == []
