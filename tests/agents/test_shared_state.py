"""No agent's command takes, rewrites, moves or deletes another's unfinished work."""

import json
import re
import sys
import threading

import pytest

from tests.agents.running import Agent
from tests.sharing.team import APP
from tests.world import eventually, finish


def step_in(denial):
    return re.search(r"next:.*?`([^`]+)`", denial)[1]


def let_through(agent, commands):
    return [command for command in commands.strip().split("\n") if not agent.denial(command)]


def denied(agent, commands):
    return [command for command in commands.strip().split("\n") if agent.denial(command)]


@pytest.fixture
def one(sharer):
    return Agent(sharer).start()


@pytest.fixture
def two(sharer, one):
    """In the same checkout."""
    return Agent(sharer, "two").start()


@pytest.fixture
def away(rival, one):
    """In another worktree."""
    return Agent(rival, "away").start()


TAKING = f"""
git checkout -- {APP}
git checkout .
git restore .
rtk git reset --har
ls && git stash
cd fresh && git restore ../{APP}
git -C fresh checkout -- ..
cd "$(git rev-parse --show-toplevel)" && git clean -fd
git stash push -u fresh
git add -A && git commit -m x
git commit -am x
git commit -m x {APP}
git switch main
git checkout -b x
git bisect start HEAD main
git pull --rebase --autostash
git rm -f {APP}
git mv {APP} moved.py
git checkout-index -af
git read-tree -u --reset HEAD
git diff --name-only | xargs git restore
cd "$SOMEWHERE" && git reset --hard
git -c alias.undo='reset --hard' undo
rm -r fresh
echo new > {APP}
echo new | tee {APP}
cp ../copy/new.py fresh
cp -r ../copy/. fresh
git mv -f lib.py {APP}
git checkout -p
D=fresh; rm -rf "${{D:?}}"
cd ../missing; git reset --hard
gh pr merge --squash --delete-branch
"""


def test_in_one_checkout(one, two):
    one.edit("line 20\n", "mine\n")
    two.edit("line 1\n", "other\n", "lib.py")
    one.shell("mkdir fresh ../copy && echo new | tee fresh/new.py ../copy/new.py")
    harmless = """
mkdir docs && cd docs && git add .
git clean -fd -e fresh
files=(lib.py README.md); git add "${files[@]}"
git checkout "$(git branch --show-current)"
git branch -f backup-$(date +%s)
git branch --merged | xargs git branch -d
cp lib.py fresh
echo more | tee -a fresh/new.py
git restore lib.py
git restore --staged .
git reset
git stash list
git stash push -m mine lib.py
git add lib.py && git commit -m x
git commit -m x lib.py
git checkout sharer
git clean -nd
git branch x
git pull
git worktree add ../x && cd ../x && git reset --hard
cd fresh && git checkout .
cd .. && git reset --hard
rm lib.py
"""
    assert (let_through(two, TAKING), denied(two, harmless)) == ([], [])
    assert not one.denial(f"git restore {APP}")


def test_an_agent_that_is_alone_is_not_hindered(sharer, one, two):
    one.edit("line 20\n", "mine\n")
    one.shell("mkdir fresh && echo new >fresh/new.py && git worktree add -q ../own")
    one.end()
    assert denied(two, TAKING + "git worktree remove --force ../own\ngit branch -D own") == []


def test_each_commits_its_own_lines_of_one_file(sharer, one, two):
    one.edit("line 20\n", "first\n")
    two.edit("line 21\n", "second\n}\n")
    two.write("new\n", "new.py")
    one.shell("true")
    two.shell(step_in(two.denial("git add -A && git commit -m x")))
    assert "first" in sharer.read(APP)
    assert one.denial("git commit -m x")
    two.shell("git commit -qm x")
    assert "line 20\nsecond\n}\nline 22" in sharer.git("show", f"HEAD:{APP}").out
    one.shell("git commit -qam y")
    assert sharer.git("status", "--porcelain").out == ""


@pytest.mark.parametrize("command", ["git reset --hard", "git stash -u", "git switch -c mine"])
def test_the_safe_way_works_and_loses_nothing(sharer, one, two, command):
    one.edit("line 20\n", "first\n")
    two.edit("line 1\n", "second\n", "lib.py")
    two.shell(step_in(two.denial(command)))
    assert ("first" in sharer.read(APP), sharer.git("branch", "--show-current").out) == (
        True,
        "sharer\n",
    )
    assert ("second" in sharer.read("lib.py")) == ("switch" in command)


def test_the_safe_way_discards_no_more_than_was_asked_and_nothing_of_a_human_s(sharer, one, two):
    one.edit("line 20\n", "first\n")
    two.edit("line 1\n", "staged\n", "lib.py")
    two.shell("git add lib.py")
    two.edit("line 2\n", "unwanted\n", "lib.py")
    sharer.write({"README.md": "A human's.\n"})
    two.shell(step_in(two.denial("git checkout .")))
    assert sharer.read("lib.py").startswith("staged\nline 2\n")
    assert sharer.read("README.md") == "A human's.\n"


def test_the_safe_ways_take_a_move_and_any_number_of_files(sharer, one, two):
    one.edit("line 20\n", "first\n")
    one.shell(f"git add {APP}")
    two.shell("git mv lib.py moved.py && for n in $(seq 40); do echo $n >new$n; done")
    two.shell(step_in(two.denial("git stash -u")))
    assert sharer.git("status", "--porcelain").out == f"M  {APP}\n"
    two.shell("git stash pop")
    two.shell(step_in(two.denial("git add -A")) + " && git commit -qm x")
    assert sharer.git("status", "--porcelain").out == f" M {APP}\n"


@pytest.mark.parametrize("command", ["git mv lib.py own.py", "touch own.py", "chmod +x lib.py"])
def test_a_change_with_no_new_line_is_work_too(one, two, command):
    one.shell(command)
    assert two.denial("git rm -f own.py" if "mv" in command else "git stash -u")


def test_an_ignored_file_is_work_too(sharer, one, two):
    sharer.write({".git/info/exclude": ".env\n"})
    one.write("PORT=1\n", ".env")
    assert two.denial("rm .env")


def test_a_file_goes_to_the_running_command_that_names_it(sharer, one, two):
    slow = {"tool_name": "Bash", "tool_input": {"command": "echo new >new.py && make test"}}
    quick = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    one.event("PreToolUse", **slow)
    two.event("PreToolUse", **quick)
    sharer.write({"new.py": "new\n", "made.py": "by either\n"})
    two.event("PostToolUse", **quick)
    one.event("PostToolUse", **slow)
    assert [bool(each.denial("rm new.py")) for each in (one, two)] == [False, True]
    assert [each.denial("rm made.py") for each in (one, two)] == ["", ""]


def test_a_worktree_that_an_agent_only_reaches_with_cd(one, two):
    one.shell("git worktree add -q ../own && git worktree add -q ../seen")
    one.shell("cd ../own && echo new >new.py && cd ../seen && ls")
    removals = "git worktree remove --force ../own\ngit worktree remove --force ../seen"
    assert (denied(two, removals), denied(one, removals)) == (removals.split("\n")[:1], [])
    one.end()
    assert denied(two, removals) == []


def test_another_s_unpushed_commit(sharer, one, two):
    one.shell(f"sed -i 's/^line 20$/first/' {APP} && git commit -qam first")
    rewriting = """
git commit --amend -m x
git reset --soft HEAD~
git rebase -i main
git pull --rebase
git checkout -B sharer main
git update-ref HEAD main
git revert HEAD
git revert $(git log -1 --format=%H)
git switch main
"""
    assert let_through(two, rewriting) == []
    two.edit("line 1\n", "second\n", "lib.py")
    two.shell("git commit -qam second")
    assert denied(two, "git commit --amend -m x\ngit reset --hard HEAD~\ngit revert HEAD") == []
    assert two.denial("git reset --hard HEAD~2")
    sharer.git("push", "-q")
    assert not two.denial("git switch main")


def test_another_s_worktree_and_branch(sharer, rival, one, away):
    away.edit("line 20\n", "theirs\n")
    taking = """
git worktree remove --force ../rival
git worktree remove rival
git worktree move ../rival ../elsewhere
git worktree list --porcelain | sed -n 's/^worktree //p' | xargs -n1 git worktree remove -f
rm -rf ../riv*
git -C ../rival reset --hard
cd ../rival && git commit -am x
env -C ../rival git switch --detach
for folder in ../*/; do git -C $folder stash; done
git branch -m rival other
git checkout -B rival
git update-ref -d refs/heads/rival
git fetch origin +main:rival
"""
    harmless = "git reset --hard\ngit -C ../rival log\ngit merge rival\ngit switch -c x\ngit stash"
    assert (let_through(one, taking), denied(one, harmless)) == ([], [])
    assert denied(away, "git reset --hard\ngit commit -am x\ngit worktree remove -f .") == []


def test_a_worktree_whose_work_waits_is_kept(sharer, one, away):
    one.edit("line 20\n", "mine\n")
    away.edit("line 20\n", "theirs\n", code=2)
    away.end()
    assert one.denial("git worktree remove ../rival")


@pytest.mark.parametrize("place", ["two", "away"])
def test_each_gets_its_own_stash_back(request, sharer, one, place):
    other = request.getfixturevalue(place)
    one.edit("line 20\n", "first\n")
    one.shell("git stash -q")
    other.edit("line 1\n", "second\n", "lib.py")
    other.shell("git stash -q")
    taking = "git stash pop\ngit stash drop\ngit stash clear\ngit reflog expire --expire=now --all"
    assert let_through(one, taking) == []
    one.shell(step_in(one.denial("git stash pop")))
    assert one.denial("git stash apply stash@{0}")
    one.shell(f"git stash -q -- {APP} && git stash pop -q")
    other.shell("git stash pop -q")
    assert ("first" in sharer.read(APP), "second" in other.checkout.read("lib.py")) == (True, True)


def test_nobody_stashes_between_another_s_stash_and_its_pop(one, away):
    one.edit("line 20\n", "first\n")
    assert not one.denial("git stash && make test; git stash pop")
    assert away.denial("git stash")
    one.read()
    assert not away.denial("git stash")


def test_an_edit_waits_while_pre_commit_has_the_file_put_aside(world, sharer, one, two):
    hook = f"sh -c 'touch {world.root}/began; until [ -e {world.root}/go ]; do sleep 0.1; done'"
    hooks = [{"id": "slow", "name": "slow", "language": "system", "entry": hook}]
    config = json.dumps({"repos": [{"repo": "local", "hooks": hooks}]})
    sharer.commit({".pre-commit-config.yaml": config})
    one.edit("line 20\n", "first\n")
    two.edit("line 1\n", "second\n", "lib.py")
    sharer.git("add", "lib.py")
    running = sharer.start(sys.executable, "-m", "pre_commit", "run")
    eventually((world.root / "began").exists)
    assert "first" not in sharer.read(APP)
    threading.Timer(3, (world.root / "go").touch).start()
    given = {"file_path": APP, "old_string": "first\n", "new_string": "again\n"}
    one.event("PreToolUse", tool_name="Edit", tool_input=given).expecting(0)
    assert "first" in sharer.read(APP)
    finish(running).expecting(0)


def test_a_subagent_with_a_worktree_is_told_of_the_main_checkout_s_path(sharer, rival, one):
    helper = Agent(rival, subagent="helper")
    assert f"Edit {rival.path / APP} instead" in helper.write("x\n", sharer.path / APP, code=2)
    assert helper.edit("line 20\n", "helped\n") == ""
    assert one.denial("git worktree remove --force ../rival")
    assert Agent(rival).write("new\n", sharer.path / "new.py") == ""
