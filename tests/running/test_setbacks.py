"""Ways in which a task could be stranded or lost, or somebody's work destroyed."""

import pytest

from tests.landing.project import LANDING
from tests.running.steps import COMMITS, add, noted, questions, run, states
from tests.work.steps import paste, work
from tests.world import eventually, finish

GREETS = (
    'sed -i "s/hello/hello $BRAIN_TASK/" lib.py && git commit -qam Greet || git reset -q --hard'
)
IN_A_RING = """\
n=$(sed -n 's/^Take //p'); mark() { sed -i "s/^line$1.*/& $n/" ring; git commit -qam Mark; }
if [ ! -e "$HOME/began$n" ]; then
    mark "$n" && brain sync && touch "$HOME/began$n"
    until [ "$(ls "$HOME"/began* | wc -l)" = 3 ]; do sleep 0.1; done
fi
next=$(((n + 1) % 3))
grep -q "^line$next.* $n" ring || mark "$next" || git reset -q --hard
"""


def folder_of(home, task):
    return home.world.at(f"a.{task}")


def test_three_that_wait_in_a_ring_all_land(home):
    home.push_to_main({"ring": "line0\n\nline1\n\nline2\n"})
    for number in range(3):
        add(home, f"Take {number}")
    run(home, IN_A_RING, "--land", "--agents", "3")
    assert home.on_main("ring") == "line0 0 2\n\nline1 1 0\n\nline2 2 1\n"


def test_to_have_caught_up_with_other_work_finishes_no_task(home):
    first = add(home)
    run(home, GREETS)
    second = add(home)
    run(
        home,
        f'echo >>"$HOME/starts"; [ "$(wc -l <"$HOME/starts")" = 2 ] || {{ {GREETS}; }}',
        "--land",
    )
    assert all(task in home.on_main("lib.py") for task in (first, second))


def test_cancelled_work_stops_nobody_and_never_lands(home):
    cancelled = add(home)
    run(home, GREETS)
    home.brain("task", "cancel", cancelled)
    other = add(home)
    run(home, GREETS, "--land")
    assert home.land("--ready")["landed"] == []
    assert (other in home.on_main("lib.py"), cancelled in home.on_main("lib.py")) == (True, False)

    (row,) = work(home).values()
    paste(home, row["next"])
    assert (work(home), home.claims()) == ({}, [])


def test_a_task_follows_its_agent_to_a_new_branch(home):
    task = add(home)
    run(home, f"git switch -qc mine && {COMMITS}", "--land")
    assert (states(home), folder_of(home, task).path.exists()) == ({task: "done"}, False)


@pytest.mark.parametrize(
    ("command", "kept"), [("echo mine >>lib.py", "lib.py"), ("git init -q inner", "inner/.git")]
)
def test_a_worktree_with_anything_uncommitted_is_kept(home, command, kept):
    home.set_policy(LANDING, f"{LANDING}worktrees:\n  setup: echo >>lib.py\n")
    task = add(home)
    (row,) = run(home, "echo x >x && git add x && git commit -qm Work").json["work"]
    folder_of(home, task).run("sh", "-c", command)
    home.land(row["branch"])
    assert (folder_of(home, task).path / kept).exists()


def test_a_setup_that_failed_is_run_again_in_place(home):
    home.set_policy(LANDING, f"{LANDING}worktrees:\n  setup: test -e mended\n")
    task = add(home)
    run(home, code=1)
    folder_of(home, task).write({"mended": "by hand\n"})
    home.brain("answer", home.status()["decisions"][0]["id"], "yes")
    run(home, COMMITS, "--land")
    assert home.on_main("mended") == "by hand\n"


def test_after_a_no_the_runner_says_how_to_end_the_task(home):
    task = add(home)
    assert "was not found" in run(home, "true && no-such-agent", code=1).err
    home.brain("answer", home.status()["decisions"][0]["id"], "no")
    assert f"brain task cancel {task}" in run(home, code=1).json["tasks"][0]["reason"]


def test_the_work_of_a_killed_runner_is_stalled(home):
    task = add(home)
    runner = home.start("brain", "run", "--command", 'echo >>"$HOME/starts"; sleep 600')
    eventually(lambda: noted(home, "starts"), 120)
    runner.kill()
    finish(runner)
    eventually(lambda: states(home) == {task: "stalled"})


def test_a_catch_up_that_is_undone_finishes_no_task(home):
    first = add(home)
    run(home, GREETS)
    second, before = add(home), home.main
    undoes = (
        "sed -i s/hello/hi/ lib.py; git commit -qam Greet; "
        f"brain catch-up {work_of(home, first)}; git reset -q --hard {before}; exit 1"
    )
    run(home, undoes, "--land", code=1)
    assert (states(home)[first], states(home)[second] == "done") == ("done", False)


def test_a_task_that_needs_no_change_is_closed_by_a_human(home):
    first = add(home, "Nothing")
    second = add(home, "Write it down", "--after", first)
    asks = "brain ask 'It is so already. Close it?'"
    assert "It is so already" in home.brain("run", "--command", asks, code=1).out
    home.brain("task", "close", first)
    run(home, COMMITS, "--land")
    assert (states(home), questions(home)) == ({first: "done", second: "done"}, [])
    assert home.git("branch", "--list", "task/*").out == ""


def test_a_question_about_a_task_ends_with_it(home):
    task = add(home)
    run(home, f"{COMMITS}; exit 1", code=1)
    home.land(work_of(home, task))
    assert (states(home), questions(home)) == ({task: "done"}, [])


@pytest.mark.parametrize("command", ["myagnet --go", "sh agent.sh", "./agent.sh"])
def test_a_command_that_can_never_start_takes_no_task(home, command):
    task = add(home)
    home.script("agent.sh", COMMITS)
    assert run(home, command, code=2).json["error"]["code"] == "client-missing"
    assert states(home) == {task: "open"}


def work_of(home, task):
    tasks = home.brain("task", "list", "--json").json["tasks"]
    return next(each["branch"] for each in tasks if each["id"] == task)


def test_a_conflict_that_is_settled_by_dropping_one_s_own_side_finishes_no_task(home):
    task = add(home)
    run(home, "sed -i s/hello/hi/ lib.py && git commit -qam Greet")
    home.push_to_main({"lib.py": home.on_main("lib.py").replace("hello", "hey")})
    home.land("--ready", code=1)
    again = (
        "brain catch-up; git checkout --theirs . && git commit -qa --no-edit && brain sync; "
        "sed -i 's/hey/hey hi/' lib.py && git commit -qam Again"
    )
    run(home, again, "--land")
    assert (states(home), "hey hi" in home.on_main("lib.py")) == ({task: "done"}, True)


@pytest.mark.parametrize("way", ["brain land", "git push -q origin HEAD:main"])
def test_a_task_whose_commit_a_human_rewrites_and_lands_is_done(home, way):
    task = add(home)
    run(home)
    folder_of(home, task).write({f"{task}.txt": "Better.\n"})
    folder_of(home, task).run("sh", "-c", f"git commit -qa --amend --no-edit && {way}")
    assert states(home) == {task: "done"}
