import sys

import pytest

from tests.agents.running import Agent
from tests.sharing.team import APP, NUMBERED, change, commit, denied, lines
from tests.world import TOKEN, eventually

THEIRS = "another agent in this worktree"


def live(checkout):
    return [session["id"] for session in checkout.status()["sessions"]]


def test_an_edit_may_not_undo_a_neighbour_s_uncommitted_work(sharer):
    one, two = Agent(sharer).start(), Agent(sharer, "two").start()
    one.edit("line 20\n", "mine\n")
    one.edit("line 40\n", "")
    two.edit("line 1\n", "above\nand more\n")
    assert f"{THEIRS} is changing line 21" in two.edit("mine\n", "other\n", code=2)
    assert THEIRS in two.edit("line 39\n", "line 39\nline 40\n", code=2)
    assert THEIRS in two.write(NUMBERED, code=2)
    assert two.edit("line 21\n", "beside\n") + two.edit("line 39\n", "line 39\nnew\n") == ""
    assert one.edit("mine\n", "mine again\n") == ""
    commit(sharer)
    assert two.edit("mine again\n", "other\n") == ""


def test_two_edits_of_one_line_cannot_both_be_let_through(sharer):
    one, two = Agent(sharer), Agent(sharer, "two")
    one.edit("line 20\n", "mine\n", carries_out=False)
    assert THEIRS in two.edit("line 20\n", "other\n", code=2)
    one.read()  # its edit has failed
    assert two.edit("line 20\n", "other\n") == ""


@pytest.mark.exclusive
def test_claims_last_until_the_last_agent_leaves(a):
    one, two = Agent(a).start(), Agent(a, "two")
    one.edit("line 1\n", "mine\n", TOKEN)
    assert THEIRS in two.edit("mine\n", "other\n", TOKEN, code=2)
    one.end()
    assert (two.edit("mine\n", "other\n", TOKEN), a.claims()) == ("", [(TOKEN, "held")])
    two.end()
    assert (a.claims(), live(a)) == ([], [])


@pytest.mark.exclusive
def test_a_client_that_was_killed_holds_nobody_up(a):
    client = (
        "import json, subprocess\n"
        f"edit = {{'file_path': {TOKEN!r}, 'content': 'mine'}}\n"
        "for name in ('SessionStart', 'PreToolUse'):\n"
        "    e = dict(hook_event_name=name, session_id='x', tool_name='Write', tool_input=edit)\n"
        "    subprocess.run('brain agent hook; :', shell=True, input=json.dumps(e), text=True)\n"
    )
    a.run(sys.executable, "-c", client)
    a.write({TOKEN: "mine"})
    successor = Agent(a).start()
    assert (a.claims(), successor.write("other\n", TOKEN)) == ([(TOKEN, "held")], "")
    successor.end()
    assert a.claims() == []


def test_subagents_are_kept_apart_from_each_other_but_not_from_their_parent(sharer):
    parent, first, second = Agent(sharer).start(), *(Agent(sharer, subagent=n) for n in "ab")
    parent.edit("line 20\n", "parent\n")
    first.edit("parent\n", "first\n")
    for other in (second, parent):
        other.edit("first\n", "other\n", code=2)
    first.end()
    Agent(sharer, "stranger").edit("first\n", "other\n", code=2)
    assert (second.edit("first\n", "second\n"), len(live(sharer))) == ("", 1)


@pytest.mark.parametrize("way", ["merge -q", "merge --squash", "cherry-pick -n"])
def test_a_worktree_subagent_s_session_ends_with_it(sharer, rival, way):
    parent, helper = Agent(sharer).start(), Agent(rival, subagent="helper")
    helper.edit("line 20\n", "helped\n")
    commit(rival)
    helper.end()
    assert (live(sharer), sharer.claims()) == ([], [(APP, "landing")])
    sharer.git(*way.split(), "rival")
    sharer.git("commit", "--allow-empty", "-m", "Take it")
    assert parent.edit("helped\n", "finished\n") == ""
    commit(sharer)
    sharer.git("push", "-q", "origin", "HEAD:main")


def test_a_copy_of_a_working_holder_s_commit_frees_no_line(sharer, rival):
    change(rival, 20)
    commit(rival)
    sharer.git("merge", "--squash", "rival")
    sharer.git("commit", "-m", "Copy")
    assert rival.session in denied(sharer, 20)


@pytest.mark.parametrize("way", ["commit", "remove", "release"])
def test_each_way_past_a_finished_subagent_s_uncommitted_lines_works(sharer, rival, way):
    helper = Agent(rival, subagent="helper")
    helper.edit("line 20\n", "line 20 helped\n")
    release = ("release", APP, "--session", rival.session)
    helper.end()
    said = denied(sharer, 20)
    assert ("Its agent has left" in said, " ".join(release) in said) == (True, True)
    if way == "commit":
        commit(rival)
        sharer.git("merge", "-q", "rival")
    elif way == "remove":
        sharer.git("worktree", "remove", "--force", rival.path)
        sharer.brain("sync")
    else:
        sharer.brain(*release)
    change(sharer, 20)


def test_an_edit_that_misquotes_the_file_is_told_so(sharer, rival):
    def edit(old):
        given = {"file_path": APP, "old_string": old, "new_string": "new"}
        return Agent(sharer).event("PreToolUse", tool_name="Edit", tool_input=given)

    Agent(sharer).edit("line 40\n", "it\u2019s\n")
    change(rival, 2)
    assert "quote it exactly" in edit("lime 30").expecting(2).text
    assert "quote it exactly" not in edit("line 2\n").expecting(2).text
    assert edit("it's").expecting(0).text == ""


def test_an_agent_does_not_end_a_session_that_it_only_visited(a):
    other = a.worktree("other")
    other.brain("claim", "README.md")
    visitor = Agent(a).start()
    visitor.write("new\n", other.path / "README.md")
    visitor.end()
    assert a.claims() == [("README.md", "held")]


def test_uncommitted_lines_outlast_their_run_and_are_taken_up_again(sharer, rival):
    first = Agent(sharer).start()
    first.edit("line 20\n", "mine\n")
    sharer.brain("claim", "docs/")
    session = sharer.session
    first.end()
    assert (live(sharer), sharer.claims()) == ([], [(APP, "held")])
    assert session in denied(rival, 20)
    resumed = Agent(sharer).start("resume")
    rival.brain("end")
    assert (resumed.edit("mine\n", "mine still\n"), live(sharer)) == ("", [session])
    resumed.end()

    commit(sharer)  # by the user
    eventually(lambda: sharer.claims() == [(APP, "landing")])
    assert (sharer.trailer(), sharer.session, live(sharer)) == (session, None, [])


def test_lines_left_in_a_worktree_go_with_it(sharer, rival):
    agent = Agent(rival).start()
    agent.edit("line 20\n", "mine\n")
    agent.end()
    sharer.git("worktree", "remove", "--force", rival.path)
    assert sharer.claims() == []


def test_the_end_is_in_time_for_codex_however_slow_the_remote(world, a, b):
    a.brain("claim", TOKEN)
    world.remote.script("hooks/pre-receive", "#!/bin/sh\nuntil [ -e ../go ]; do sleep 0.1; done\n")
    assert a.agent_hook("SessionEnd", reason="other", turn_id="1").code == 0
    assert b.claims() == [(TOKEN, "held")]
    (world.root / "go").touch()
    eventually(lambda: b.claims() == [])


def test_what_a_command_writes_is_claimed_and_a_collision_is_told(sharer, rival):
    change(rival, 30)
    sharer.write({"notes.txt": "the user's\n"})
    agent = Agent(sharer).start()
    assert agent.shell(f"sed -i 's/^line 5$/five/' {APP}; rm lib.py; echo x >new.py") == ""
    mine = {path: found for (who, path), found in lines(sharer).items() if who == "sharer"}
    assert (sorted(mine), mine[APP]) == ([APP, "lib.py", "new.py"], [[5, 5]])
    said = agent.shell(f"sed -i 's/^line 30$/thirty/' {APP}")
    assert f"{rival.session} is changing line 30" in said
    assert (agent.shell("true"), lines(sharer)["sharer", APP]) == ("", [[5, 5]])


@pytest.mark.exclusive
def test_under_exclusive_claims_too(a, b):
    b.brain("claim", TOKEN)
    agent = Agent(a).start()
    said = agent.shell(f"echo x | tee {TOKEN} README.md new.py; git add new.py")
    assert f"held by {b.session}" in said
    eventually(lambda: b.holder("README.md") == b.holder("new.py") == a.session)


def test_a_sweep_is_told_where_it_meets_a_claim(sharer, rival):
    rival.brain("claim", "lib.py")
    said = Agent(sharer).start().shell("mkdir o; for n in $(seq 201); do :>o/$n; done; :>lib.py")
    assert ("lib.py" in said, sharer.claims()) == (True, [("lib.py", "held")])
