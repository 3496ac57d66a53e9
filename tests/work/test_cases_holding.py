"""A change is held whoever made it, and however."""

import pytest

from tests.sharing.team import APP
from tests.work.steps import LIB, add_commit, changed, names, pass_on, started


def test_a_first_change_that_one_command_makes_commits_and_pushes(a, b):
    a.shell(f"sed -i.old 's/^line 10$/mine/' {APP} && rm *.old && git commit -qam x && git push -q")
    pass_on(a, b)
    b.is_stopped(10)
    b.change(12)
    assert a.check() == []


def test_a_refusal_names_the_branch_and_the_session(a, b):
    a.change(10)
    pass_on(a, b)
    assert a.checkout.session in b.is_stopped(10)
    b.cannot_commit(changed(b.checkout, 10))
    b.git("commit", "-qm", "Work", "--no-verify")
    assert b.check(1) == ["lines-conflict"]


@pytest.mark.parametrize("has_left", [False, True])
def test_a_reviewer_s_line(a, b, forge, has_left):
    a.change(10)
    a.publish()
    if has_left:
        a.end()
    add_commit(forge, "alpha", 30)
    b.git("fetch", "-q")
    b.checkout.brain("sync")
    b.is_stopped(30)
    b.change(50)
    a.git("pull", "-q")
    assert a.check() == []


def test_every_file_of_a_commit_of_2000(a, b):
    paths = [f"many/{number:04}.py" for number in range(2000)]
    a.commit({path: f"name = {path!r}\n" for path in paths})
    pass_on(a, b)
    for path in (paths[0], paths[1000], paths[-1]):
        assert names(b.write("other\n", path, code=2), "alpha")


def test_what_an_mcp_tool_writes(a, b):
    a.use("mcp__files__write_file", changed(a.checkout, 10), target=APP)
    pass_on(a, b)
    b.is_stopped(10)
    b.change(12)


def test_a_change_with_no_event_binds_its_own_clone_at_once(a, near):
    a.checkout.write(changed(a.checkout, 10))
    near.is_stopped(10)
    near.change(12)
    a.git("checkout", APP)
    near.change(10)


@pytest.mark.parametrize("look", ["event", "command"])
def test_a_change_with_no_event_binds_other_clones_after_a_look(home, a, far, look):
    a.checkout.write(changed(a.checkout, 10))
    if look == "event":
        a.read()
    else:
        a.checkout.status("--no-sync")
    home.brain("sync")
    far.checkout.brain("sync")
    far.is_stopped(10)


def test_a_line_that_a_formatter_has_changed_in_one_checkout(a):
    other = started(a.checkout, "other")
    a.change(10, to="line 10 =1\n")
    a.checkout.write(a.checkout.replace(APP, "line 10 =1\n", "line 10 = 1\n"))
    other.change(10, code=2)
    other.change(20)
    a.change(10)


def test_an_edit_while_a_merge_is_stopped(a, b, forge):
    a.change(10, LIB)
    a.commit()
    add_commit(forge, "main", 10, path=LIB)
    a.git("pull", "-q", "origin", "main", code=1)
    a.change(30)
    pass_on(a, b)
    b.is_stopped(30)
    a.git("checkout", "--ours", LIB)
    a.publish()
    assert a.check() == []


def test_what_a_stopped_merge_brings_from_the_target_is_not_held(a, near, forge):
    a.change(10, LIB)
    a.commit()
    add_commit(forge, "main", 10, path=LIB)
    add_commit(forge, "main", 50)
    a.git("pull", "-q", "origin", "main", code=1)
    a.read()
    near.git("merge", "-q", "origin/main")
    near.change(50)


def test_an_untracked_file_binds_only_its_own_clone_until_it_is_staged(world, home, a, far):
    a.shell("echo mine > scratch-notes.txt")
    assert names(started(home.worktree("gamma")).write("x\n", "scratch-notes.txt", 2), "alpha")
    pass_on(a, far)
    assert "scratch-notes" not in world.remote.git("log", "-p", "--text", "brain-ledger").out
    assert "scratch-notes" not in far.checkout.brain("status", "--json").out
    a.shell("git add scratch-notes.txt")
    pass_on(a, far)
    assert names(far.write("x\n", "scratch-notes.txt", code=2), "alpha")


def test_changes_from_before_any_agent_are_left_out_until_they_change_again(home, b):
    checkout = home.worktree("alpha")
    checkout.write(changed(checkout, 10) | changed(checkout, 10, LIB))
    a = started(checkout)
    a.read()
    pass_on(a, b)
    b.change(10)
    b.shell(f"git checkout {APP}")
    pass_on(b, a)
    checkout.write(changed(checkout, 10))
    a.read()
    pass_on(a, b)
    b.is_stopped(10)
    b.change(10, LIB)
