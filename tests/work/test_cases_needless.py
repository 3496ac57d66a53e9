"""What git would merge stops nobody."""

import json

import pytest

from tests.sharing.team import APP
from tests.work.steps import add_commit, changed, pass_on, started
from tests.world import POLICY

NOTEBOOK = "study.ipynb"


def notebook(**sources):
    """Six cells, written as Jupyter writes them."""
    cells = [
        {"cell_type": "code", "execution_count": None, "id": name, "metadata": {}, "outputs": []}
        | {"source": [sources.get(name, f"print({name!r})")]}
        for name in (f"cell{number}" for number in range(6))
    ]
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return {NOTEBOOK: json.dumps(whole, indent=1) + "\n"}


def on_main(forge, files, *agents):
    forge.commit(files)
    forge.git("push", "-q")
    for agent in agents:
        agent.git("pull", "-q", "origin", "main")


def test_an_edit_of_a_file_that_was_renamed(a, b):
    a.shell(f"git mv {APP} main.py")
    a.publish()
    pass_on(a, b)
    b.change(10)
    b.publish()
    pass_on(b, a)
    assert (a.check(), b.check()) == ([], [])


def test_a_rename_of_a_file_that_was_edited(a, b):
    a.change(10)
    a.publish()
    pass_on(a, b)
    b.shell(f"git mv {APP} main.py")
    b.publish()
    assert b.check() == []


def test_an_edit_of_a_file_that_was_made_executable(a, b):
    a.shell(f"chmod +x {APP}")
    a.publish()
    pass_on(a, b)
    b.change(10)
    b.publish()
    assert b.check() == []


@pytest.mark.parametrize("way", ["edit", "shell"])
def test_the_same_uncommitted_change_within_one_clone(a, near, way):
    a.change(10, to="line 10 is mended\n")
    if way == "edit":
        near.change(10, to="line 10 is mended\n")
    else:
        assert near.shell(f"cp ../alpha/{APP} .") == ""
    near.commit()
    a.commit()
    assert (a.check(), near.check()) == ([], [])


def test_distant_cells_of_a_notebook(a, b, forge):
    def edit(agent, cell, source, code=0):
        given = {"notebook_path": str(agent.checkout.path / NOTEBOOK), "cell_id": cell}
        agent.use("NotebookEdit", notebook(**{cell: source}), code, new_source=source, **given)

    on_main(forge, notebook(), a, b)
    edit(a, "cell0", "first = 1")
    pass_on(a, b)
    edit(b, "cell0", "first = 2", code=2)
    edit(b, "cell5", "last = 1")
    b.commit()
    a.commit()


def test_two_files_whose_names_differ_only_in_case(a, b, forge):
    if (forge.path / APP.upper()).exists():
        pytest.skip("this disk ignores case")
    on_main(forge, {"Makefile": "rule 1\n", "makefile": "step 1\n"}, a, b)
    a.change(1, "Makefile")
    pass_on(a, b)
    b.change(1, "makefile")
    b.commit()
    b.is_stopped(1, "Makefile")


@pytest.mark.parametrize("is_pushed", [False, True])
def test_one_s_own_line_after_another_has_merged_it(a, b, is_pushed):
    a.change(10)
    a.publish()
    pass_on(a, b)
    b.change(30)
    b.commit()
    b.shell("git merge -q --no-edit origin/alpha")
    b.change(40)
    if is_pushed:
        b.publish()
    pass_on(b, a)
    a.change(10)
    a.publish()
    assert a.check() == []


def test_a_hot_fix_holds_nothing_of_what_its_release_branch_differs_by(home, b, forge):
    on_main(forge, {POLICY: forge.read(POLICY) + "landing_branches: ['release/*']\n"}, b)
    add_commit(forge, "release/1", 30, start="main")
    home.git("fetch", "-q")
    checkout = home.worktree("alpha")
    checkout.git("reset", "-q", "--hard", "origin/release/1")
    a = started(checkout)
    a.change(10)
    a.publish()
    pass_on(a, b)
    b.change(30)
    b.publish()
    assert b.check() == []
    assert [w["target"] for w in checkout.status()["work"] if w["branch"] == "alpha"] == [
        "release/1"
    ]


def test_the_uncommitted_lines_of_a_worktree_that_was_removed(home, a, near):
    a.change(10)
    near.is_stopped(10)
    home.git("worktree", "remove", "--force", a.checkout.path)
    near.change(10)
    near.commit()


def test_the_commits_of_a_worktree_that_was_removed_are_still_held(home, a, near):
    a.change(10)
    a.commit()
    home.git("worktree", "remove", a.checkout.path)
    near.is_stopped(10)


def test_a_conflict_with_the_target_is_not_taken_for_a_landing(a, b, forge):
    a.change(10)
    a.change(30)
    a.publish()
    add_commit(forge, "main", 10)
    pass_on(a, b)
    b.git("pull", "-q", "origin", "main")
    b.is_stopped(10)
    b.is_stopped(30)
    b.cannot_commit(changed(b.checkout, 30))
