"""The name of a file that git does not track stays in its clone."""

import pytest

from tests.agents.running import Agent
from tests.sharing.team import APP, change, lines, sync

NAME = "notes-on-the-merger.txt"


def on_the_remote(world):
    return world.remote.git("cat-file", "--batch-all-objects", "--batch").out


def create(agent, way):
    return agent.write("mine\n", NAME) if way == "tool" else agent.shell(f"echo mine > {NAME}")


@pytest.mark.parametrize("way", ["tool", "shell"])
def test_it_binds_the_clone_and_goes_out_only_once_it_is_staged(world, a, b, near, way):
    one = Agent(a).start()
    create(one, way)
    change(a, 10)
    assert "Give yours another" in Agent(near).write("mine too\n", NAME, code=2)
    assert "the whole file" in near.commit_refused({NAME: "mine too\n"})
    assert set(lines(near)) == {("a", APP), ("a", NAME)}
    a.git("commit", "-qm", "Work", APP)
    a.git("push", "-q")
    one.end()
    sync(a)
    assert NAME not in on_the_remote(world)

    one.start("resume").shell(f"git add {NAME}")
    assert set(lines(sync(a) and b)) == {("a", APP), ("a", NAME)}
    Agent(b).write("mine too\n", NAME, code=2)


@pytest.mark.parametrize("ending", ["rm", "release", "release by name", "end", "remove"])
def test_it_is_freed_like_any_other(world, a, near, ending):
    other = Agent(near).start()
    create(other, "tool")
    match ending:
        case "rm":
            other.shell(f"rm {NAME}")
        case "remove":
            a.git("worktree", "remove", "--force", near.path)
        case "release by name":
            assert near.brain("release", NAME, "--json").json["released"] == [NAME]
        case _:
            near.brain(ending)
    assert lines(a) == {}
    Agent(a).write("mine\n", NAME)
    assert NAME not in on_the_remote(world)


def test_a_trial_logs_no_such_name(world):
    a = world.project(policy="claims: {auto: shared, enforce: false}\n")
    create(Agent(a), "tool")
    assert "claims.enforce: false" in Agent(a.worktree("near")).write("theirs\n", NAME)
    sync(a)
    assert NAME not in on_the_remote(world)


def test_exclusive_claims_leave_a_scratch_file_out(world):
    a = world.project(policy="claims: {auto: exclusive}\n")
    Agent(a).start().shell(f"echo mine > {NAME}; echo more >> README.md")
    assert a.claims() == [("README.md", "held")]
    assert NAME not in on_the_remote(world)
