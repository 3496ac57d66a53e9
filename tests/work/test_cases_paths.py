"""Conflicts between paths, which no two ranges of lines show."""

import pytest

from tests.sharing.team import APP
from tests.work.steps import LIB, add_commit, changed, names, pass_on

NEW = "src/new.py"


def is_stopped_by_its_commit(agent, files):
    """The edit may be denied already."""
    ((path, content),) = files.items()
    given = {"file_path": str(agent.checkout.path / path), "content": content}
    done = agent.event("PreToolUse", tool_name="Write", tool_input=given)
    if done.code:
        assert names(done.expecting(2).text, "alpha"), done.text
    else:
        agent.cannot_commit(files)


@pytest.mark.parametrize(("first", "second"), [("tool", "tool/x.py"), ("tool/x.py", "tool")])
def test_a_file_against_a_folder(a, b, first, second):
    a.write("one\n", first)
    a.publish()
    pass_on(a, b)
    is_stopped_by_its_commit(b, {second: "two\n"})
    assert a.check() == []


def test_a_new_file_in_a_folder_that_was_renamed(a, b):
    a.shell("git mv src service")
    a.publish()
    pass_on(a, b)
    is_stopped_by_its_commit(b, {NEW: "new = 1\n"})
    assert a.check() == []


def test_renaming_a_folder_that_has_a_new_file(a, b):
    a.write("new = 1\n", NEW)
    a.publish()
    pass_on(a, b)
    b.shell("git mv src service")
    b.cannot_commit()
    b.git("commit", "-qm", "Work", "--no-verify")
    assert (a.check(), b.check(1)) == ([], ["lines-conflict"])


def test_two_renames_of_one_file(a, b):
    a.shell(f"git mv {APP} one.py")
    a.publish()
    pass_on(a, b)
    b.shell(f"git mv {APP} two.py")
    b.cannot_commit()


@pytest.mark.parametrize("first_name", [APP, "main.py"])
def test_one_line_under_a_file_s_old_name_and_its_new_one(a, b, forge, first_name):
    forge.git("mv", APP, "main.py")
    forge.commit({})
    forge.git("push", "-q")
    second_name = "main.py" if first_name == APP else APP
    (b if first_name == APP else a).git("pull", "-q", "origin", "main")
    a.change(10, first_name)
    a.publish()
    pass_on(a, b)
    b.change(30, second_name)
    b.commit()
    is_stopped_by_its_commit(b, changed(b.checkout, 10, second_name))


def test_a_rename_beside_lines_that_only_another_machine_has(a, far):
    a.change(10)
    pass_on(a, far)
    far.shell(f"git mv {APP} main.py")
    far.commit()
    far.change(30, "main.py")
    far.is_stopped(10, "main.py")


def test_a_rename_on_top_of_lines_that_another_machine_changes_again(a, far):
    a.change(10)
    a.publish()
    pass_on(a, far)
    far.shell("git pull -q --no-rebase origin alpha")
    a.change(10)
    a.read()
    pass_on(a, far)
    far.shell(f"git mv {APP} main.py")
    assert "error" not in far.commit()


def test_lines_under_a_new_name_that_only_another_machine_has(a, far):
    a.shell(f"git mv {APP} main.py")
    a.commit()
    a.change(10, "main.py")
    a.read()
    pass_on(a, far)
    far.change(30)
    far.is_stopped(10)


def test_a_new_file_in_a_folder_that_was_split(a, b):
    a.shell("mkdir one two && git mv src/auth/token.py one && git mv src/auth/login.py two")
    a.publish()
    pass_on(a, b)
    is_stopped_by_its_commit(b, {"src/auth/new.py": "new = 1\n"})


def test_a_reviewer_s_line_in_a_file_that_the_work_leaves_alone(a, b, forge):
    a.change(10)
    a.publish()
    add_commit(forge, "alpha", 20, path=LIB)
    pass_on(a, b)
    b.git("fetch", "-q")
    b.is_stopped(20, LIB)


def test_a_reviewer_s_line_in_a_file_that_the_work_has_renamed(a, b, forge):
    a.shell(f"git mv {APP} main.py")
    a.publish()
    add_commit(forge, "alpha", 20, path="main.py")
    pass_on(a, b)
    b.git("fetch", "-q")
    b.change(30)
    b.commit()
    is_stopped_by_its_commit(b, changed(b.checkout, 20))


def test_the_same_rename_on_two_machines(a, far):
    for agent in (a, far):
        agent.shell(f"git mv {APP} main.py")
        agent.publish()
        pass_on(a, far)
    a.change(10, "main.py")
    a.read()
    pass_on(a, far)
    far.change(30, "main.py")
    far.is_stopped(10, "main.py")


def test_removing_a_file_that_the_branch_has_renamed(a, b):
    b.shell(f"git mv {APP} main.py")
    b.publish()
    pass_on(b, a)
    a.change(10)
    a.publish()
    pass_on(a, b)
    b.shell("git mv main.py third.py")
    assert "error" not in b.commit()
    b.shell("git rm -q third.py")
    b.cannot_commit()


def test_a_second_rename_after_the_same_first_one(a, b):
    for agent in (b, a):
        agent.shell(f"git mv {APP} main.py")
        agent.publish()
        pass_on(a, b)
    b.shell("git mv main.py other.py")
    b.cannot_commit()


@pytest.mark.parametrize("is_all_of_the_work", [False, True])
def test_another_machine_s_rename_that_the_target_has_too(a, far, forge, is_all_of_the_work):
    if not is_all_of_the_work:
        a.change(50, LIB)
    a.shell(f"git mv {APP} main.py")
    a.publish()
    a.change(10, "main.py")
    a.read()
    forge.git("mv", APP, "main.py")
    forge.commit({})
    forge.git("push", "-q")
    far.git("pull", "-q", "origin", "main")
    pass_on(a, far)
    far.change(30, "main.py")
    far.is_stopped(10, "main.py")


def test_a_line_that_its_holder_took_back_after_a_reviewer_s_commit(a, b, forge):
    a.change(10)
    a.change(50, LIB)
    a.publish()
    add_commit(forge, "alpha", 20, path=LIB)
    a.git("fetch", "-q")
    pass_on(a, b)
    a.git("checkout", "origin/main", "--", APP)
    a.commit()
    pass_on(a, b)
    b.git("fetch", "-q")
    b.change(10)
    b.is_stopped(20, LIB)
