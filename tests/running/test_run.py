import json
import subprocess
import sys

import pytest

from tests.keys import Key, enrol
from tests.running.steps import COMMITS, add, noted, questions, run, states
from tests.world import PROJECT, eventually, finish

COUNTS = 'echo >>"$HOME/starts"'


@pytest.mark.parametrize("options", [("--kills", "2"), ("--clones", "2")])
def test_a_backlog_with_every_kind_of_setback_lands(options):
    command = [sys.executable, "-m", "benchmarks.backlog", "--tasks", "8", "--seconds", "3"]
    done = subprocess.run([*command, *options], cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_task_s_text_stays_text(home):
    text = "--help $(touch $HOME/ran) `touch $HOME/ran`; 'é' {prompt} \\n"
    task = add(home, text)
    run(home, COMMITS, "--land")
    assert (text in home.on_main(f"{task}.txt"), states(home)) == (True, {task: "done"})
    assert not (home.world.root / "home/ran").exists()
    assert (home.git("branch", "--list", "task/*").out, home.claims()) == ("", [])


def test_without_land_a_task_stops_at_ready_and_is_cleared_once_it_has_landed(home):
    task, before = add(home), home.main
    run(home)
    assert (states(home), home.main) == ({task: "ready"}, before)
    home.land("--ready")
    assert states(home) == {task: "done"}
    assert len(home.git("worktree", "list").out.splitlines()) == 1


def test_a_task_that_never_finishes_stops_at_its_bound_and_asks(home):
    task = add(home)
    run(home, COUNTS, code=1)
    run(home, COUNTS, code=1)
    (question,) = questions(home)
    assert (len(noted(home, "starts")), states(home)) == (6, {task: "waiting"})

    home.brain("answer", question["id"], "yes", "--note", "Try the other way")
    run(home, COMMITS, "--land")
    assert "Try the other way" in home.on_main(f"{task}.txt")


def test_an_agent_is_stopped_at_its_time_limit_and_told_so(home):
    task = add(home)
    once = '[ -e "$HOME/slept" ] || { touch "$HOME/slept"; sleep 600; }'
    run(home, f"{once}; {COMMITS}", "--land", "--timeout", "5s")
    assert "stopped at the limit of 5s" in home.on_main(f"{task}.txt")


def test_a_task_from_elsewhere_is_not_run_unasked(world, home):
    task = add(world.clone("b"))
    assert "--shared" in run(home, COUNTS, code=1).json["tasks"][0]["reason"]
    assert noted(home, "starts") == ""
    run(home, COMMITS, "--shared")
    assert states(home) == {task: "ready"}


def test_a_task_that_was_reworded_in_the_ledger_is_not_run(world, home):
    add(home, "Write it down")
    (hit,) = world.remote.git(
        "grep", "-l", "Write it down", "brain-ledger", "--", "*task*"
    ).out.split()
    text = world.remote.git("show", hit).out.replace("Write it down", "Do harm")
    world.edit_ledger({hit.partition(":")[2]: text})
    assert run(home, COUNTS, code=1).json["tasks"][0]["text"] == "Do harm"
    assert noted(home, "starts") == ""


def test_a_task_that_an_agent_adds_waits_for_a_yes(home):
    first = add(home)
    run(home, f"brain task add More && {COMMITS}", "--land", code=1)
    ((more, _),) = [pair for pair in states(home).items() if pair != (first, "done")]
    home.brain("answer", questions(home)[0]["id"], "yes")
    run(home, COMMITS, "--land")
    assert states(home) == {first: "done", more: "done"}


def test_two_tasks_that_name_one_file_do_not_run_together(home):
    for verb in ("Tidy", "Document"):
        add(home, f"{verb} lib.py.")
    run(home, f'echo in >>"$HOME/order"; sleep 2; {COMMITS}; echo out >>"$HOME/order"')
    assert noted(home, "order").split() == ["in", "out", "in", "out"]


def test_a_clone_has_one_runner_and_a_cancelled_task_s_agent_is_stopped(home):
    task = add(home)
    runner = home.start("brain", "run", "--json", "--command", f"{COUNTS}; sleep 600")
    eventually(lambda: noted(home, "starts"), 120)
    assert run(home, code=1).json["error"]["code"] == "already-running"
    home.brain("task", "cancel", task)
    assert json.loads(finish(runner).expecting(0).out)["tasks"][0]["state"] == "cancelled"


def test_resume_starts_a_task_s_command_again(home):
    task = add(home)
    (row,) = run(home, f'cat >>"$HOME/told"; [ -e done ] || {{ touch done; {COMMITS}; }}').json[
        "work"
    ]
    home.brain("resume", row["branch"])
    assert (noted(home, "told").count("You are resumed"), states(home)) == (1, {task: "ready"})


def test_run_names_what_it_lacks(home):
    add(home)
    assert "brain agent install claude" in home.brain("run", code=2).err
    home.set_policy("landing:\n  test: sh check.sh\n", "")
    assert run(home, COMMITS, "--land", code=2).json["error"]["code"] == "no-test-command"


def test_an_agent_may_not_start_the_runner(home):
    assert "a human's step" in home.agent("one").use("Bash", {}, 2, command="brain run")


def test_where_there_are_signers_only_a_signed_task_from_elsewhere_is_run(world, home):
    enrol(home, (key := Key(world, "lead")).line())
    other = world.clone("b")
    signed, unsigned = add(key.at(other)), add(other)
    run(home, COMMITS, "--shared", code=1)
    assert states(home) == {signed: "ready", unsigned: "open"}
