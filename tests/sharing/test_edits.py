"""An agent is stopped just before the edit that would conflict, and not otherwise."""

import json
import subprocess

import pytest

from tests.sharing.team import (
    APP,
    NUMBERED,
    ask,
    by_shell,
    change,
    commit,
    denied,
    lines,
    next_step,
    sync,
)
from tests.world import POLICY, finish


def test_two_agents_share_a_file_until_their_lines_meet(a, near):
    assert change(a, 10).text == ""
    assert change(near, 12).text == ""
    said = denied(near, 10)
    for part in (a.session, "line 10 (", "line 10 by a", "You are told when"):
        assert part in said
    assert lines(a) == {("a", APP): [[10, 10]], ("near", APP): [[12, 12]]}
    assert "shared: line 12" in a.brain("who", APP).out
    assert "shared: line 10" in a.world.remote.git("show", "brain-ledger:BRAIN-INDEX.md").out


def test_another_machine_is_stopped_once_it_has_fetched(world, a, b):
    change(a, 10)
    sync(a)
    b.git("fetch", "-q")
    assert "is changing" in denied(b, 10)
    assert change(b, 30).text == ""
    assert "by a" not in world.remote.git("log", "-p", "brain-ledger").out


def test_no_edit_contacts_the_remote(world, a, near):
    a.git("config", "remote.origin.url", "ext::sh -c touch% ../contacted")
    a.git("config", "protocol.ext.allow", "always")
    change(a, 10)
    denied(near, 10)
    assert not (world.root / "contacted").exists()


def test_of_two_edits_at_once_exactly_one_passes(a, near):
    for number in (10, 20, 30):
        started = []
        for agent in (a, near):
            edit = {"old_string": f"line {number}\n", "new_string": f"{agent.path.name}\n"}
            event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "cwd": str(agent.path)}
            event["tool_input"] = {"file_path": str(agent.path / APP), **edit}
            process = agent.start("brain", "agent", "hook", stdin=subprocess.PIPE)
            process.stdin.write(json.dumps(event))
            process.stdin.flush()
            started.append(process)
        for process in started:
            process.stdin.close()
            process.stdin = None
        assert sorted(finish(process).code for process in started) == [0, 2]


def test_a_failed_edit_holds_its_lines_only_until_the_next_event(a, near):
    ask(a, APP, old_string="line 10\n", new_string="never made\n").expecting(0)
    sync(a)
    denied(near, 10)
    next_step(a)
    assert lines(a) == {}
    change(near, 10)


def test_an_undone_edit_leaves_nothing_even_if_its_agent_is_idle(a, near):
    change(a, 10)
    change(a, 20)
    a.git("checkout", APP)
    change(near, 10)
    assert lines(a) == {("near", APP): [[10, 10]]}


def test_a_switch_of_branch_loses_nothing(a, near):
    change(a, 10)
    a.git("commit", "-qam", "Work")
    a.git("switch", "-qc", "other", "main")
    change(a, 20)
    a.git("switch", "-qc", "carried")
    next_step(a)
    (claim,) = a.status()["claims"]
    found = [(f["branch"], f["committed"], f["uncommitted"]) for f in claim["footprints"]]
    assert found == [("a", [[10, 10]], []), ("carried", [], [[20, 20]])]
    assert "committed on a" in denied(near, 10)


def test_lines_are_compared_across_bases(a, b):
    change(a, 30)
    sync(a)
    b.commit({APP: "new\n" * 10 + NUMBERED})
    b.git("push", "-q", "origin", "HEAD:main")
    assert "line 40" in denied(b, 30)
    change(b, 20)
    sync(b)
    a.git("fetch", "-q")
    denied(a, 20)
    change(a, 40)


def test_a_base_that_is_not_at_hand_takes_the_file_until_a_sync(a, b):
    b.commit({APP: NUMBERED + "more\n"})
    b.git("push", "-q", "origin", "HEAD:main")
    change(b, 50)
    sync(b)
    a.git("fetch", "-q", "origin", "brain-ledger")
    assert "the whole file" in denied(a, 10)
    sync(a)
    change(a, 10)


def test_lines_that_the_default_branch_has_changed_warn(a, b):
    b.commit(by_shell(b, 10))
    b.git("push", "-q", "origin", "HEAD:main")
    a.git("fetch", "-q")
    assert "default branch has changed line 10" in change(a, 10).text
    assert change(a, 30).text == ""


def test_adding_and_deleting_take_the_whole_file(a, near):
    ask(a, "new.py", content="one\n").expecting(0)
    a.write({"new.py": "one\n"})
    assert "the whole file" in ask(near, "new.py", content="two\n").expecting(2).text
    a.git("rm", "-q", "lib.py")
    commit(a)
    assert "the whole file" in denied(near, 30, "lib.py")
    change(near, 30)
    assert "line 30" in a.commit_refused({APP: None})


@pytest.mark.parametrize(
    ("content", "by_lines"),
    [
        (NUMBERED.replace("\n", "\r\n").encode(), True),
        (b"\xef\xbb\xbf" + NUMBERED.encode(), True),
        (b"caf\xe9\n" + NUMBERED.encode()[:-1], True),
        (NUMBERED.encode() + b"\0", False),
        (NUMBERED.encode("utf-16"), False),
        (NUMBERED.encode() + b"padding\n" * 600_000, False),
    ],
    ids=["crlf", "bom", "latin-1", "binary", "utf-16", "huge"],
)
def test_files_as_people_save_them(a, content, by_lines):
    a.commit({"odd.txt": content})
    a.git("push", "-q", "origin", "HEAD:main")
    near = a.worktree("near")
    for agent, number, code in ((a, 10, 0), (near, 10, 2), (near, 30, 0 if by_lines else 2)):
        edit = {"old_string": f"line {number}\n", "new_string": f"by {agent.path.name}\n"}
        ask(agent, "odd.txt", **edit).expecting(code)


def test_a_checkout_that_converts_line_endings(world, a):
    other = world.clone("windows", "-c", "core.autocrlf=true")
    other.git("switch", "-qc", "windows")
    ask(other, APP, old_string="line 10\n", new_string="ten\n").expecting(0)
    other.write(other.replace(APP, "line 10\r\n", "ten\r\n"))
    assert lines(other) == {("windows", APP): [[10, 10]]}


def test_free_paths_are_not_claimed_but_an_explicit_claim_on_one_holds(world):
    files = {
        "CHANGES.md": NUMBERED,
        "docs/NEWS": NUMBERED,
        "docs/.gitattributes": "NEWS merge=union\n",
    }
    a = world.project(files, policy="claims: {auto: shared, free: [CHANGES.md], require: true}\n")
    near = a.worktree("near")
    for agent in (a, near):
        for path in ("CHANGES.md", "docs/NEWS"):
            assert change(agent, 1, path).text == ""
    commit(near)
    assert a.claims() == []
    near.brain("claim", "CHANGES.md")
    assert "is held by" in denied(a, 30, "CHANGES.md")


def test_a_change_cannot_declare_itself_free(a, near):
    change(a, 10)
    assert "is changing" in near.commit_refused(
        by_shell(near, 10) | {".gitattributes": "* merge=union\n"}
    )


def test_a_trial_stops_nothing_and_logs_what_it_would_have(world):
    a = world.project({APP: NUMBERED}, policy="claims: {auto: shared, enforce: false}\n")
    near = a.worktree("near")
    change(a, 10)
    a.brain("claim", "README.md")
    assert "claims.enforce: false" in change(near, 10).text
    assert "is held by" in commit(near, {"README.md": "Mine\n"}).text
    near.git("push", "-q", "origin", "HEAD:main")
    events = near.brain("log", "--json").json["events"]
    stops = {
        (e["data"]["step"], e["data"]["code"]) for e in events if e["type"] == "claim.would_stop"
    }
    assert stops == {
        ("edit", "lines-conflict"),
        ("commit", "claim-conflict"),
        ("push", "claim-conflict"),
        ("push", "lines-conflict"),
    }
    assert 'by a"' not in json.dumps(events)
    assert "claims-not-enforced" in a.brain("doctor", "--json").codes


def test_init_shares_edits_and_frees_what_the_history_keeps_changing(world):
    a = world.project(init=False)
    for number in range(4):
        a.commit(
            dict.fromkeys(["CHANGES.rst", "web/package-lock.json", "src/busy.py"], f"{number}")
        )
    a.commit({"yarn.lock": "once"})
    assert "CHANGES.rst, web/package-lock.json." in a.brain("init").out
    assert "auto: shared" in a.read(POLICY)
    assert "free: [CHANGES.rst, web/package-lock.json]" in a.read(POLICY)


def test_doctor_tells_an_older_repository_how_to_switch(world):
    (finding,) = [
        f
        for f in world.project(policy="claims: {ttl: 2h}\n")
        .brain("doctor", "--json")
        .json["findings"]
        if "claims" in f["code"]
    ]
    assert finding["hint"].index("upgrade") < finding["hint"].index("auto: shared")


def test_an_agent_that_resumes_shares_its_lines_again(a, near):
    change(a, 10)
    a.agent_hook("SessionEnd", reason="other")
    a.brain("end")
    assert lines(a) == {}
    a.agent_hook("SessionStart", source="resume")
    denied(near, 10)


def test_an_ignored_file_that_another_session_has_added_by_force_is_taken(world):
    a = world.project({".gitignore": "local/\n"}, policy="claims: {auto: shared}\n")
    b = a.worktree("b")
    ask(a, "local/notes.md", content="mine\n").expecting(0)
    a.write({"local/notes.md": "mine\n"})
    ask(a, "README.md", content="Started.\n").expecting(0)
    ask(b, "local/notes.md", content="mine too\n").expecting(0)
    a.git("add", "--force", "local/notes.md")
    next_step(a)
    ask(b, "local/notes.md", content="mine too\n").expecting(2)
    ask(b, "local/other.md", content="free\n").expecting(0)


def test_what_a_failed_rebase_left_behind_does_not_stop_lines_being_claimed(a, near):
    (a.path / ".git/rebase-merge").mkdir()
    change(a, 10)
    assert a.session in denied(near, 10)
