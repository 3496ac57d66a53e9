import os

import pytest

from tests.guardian.missions import land
from tests.world import POLICY, TOKEN

PLAN = "docs/plan.md"
SECTIONS = "# Plan\n\n## Backend\n\nQueues.\n\n## Frontend\n\nForms.\n\n## Ops\n\nAlerts.\n"
PAYLOADS = {
    "Write": lambda path: {"file_path": path, "content": "new\n"},
    "Edit": lambda path: {
        "file_path": path,
        "old_string": "line 1\n",
        "new_string": "",
        "replace_all": False,
    },
    "NotebookEdit": lambda path: {"notebook_path": path, "new_source": "1", "edit_mode": "replace"},
}


def edit(agent, path, tool="Write", **arguments):
    """The hook's decision, and what it said."""
    file = os.path.join(agent.path, path)
    given = {"file_path": file, **arguments} if arguments else PAYLOADS[tool](file)
    done = agent.agent_hook("PreToolUse", tool_name=tool, tool_input=given)
    assert done.code in (0, 2), done.text
    answer = done.json["hookSpecificOutput"] if done.out else {}
    return "deny" if done.code else answer.get("permissionDecision", "pass"), done.text


@pytest.mark.exclusive
def test_an_edit_in_another_s_claim_is_denied_even_before_a_fetch(a, b):
    a.brain("claim", "src/auth/", "--intent", "rotate tokens")
    for tool in PAYLOADS:
        decision, said = edit(b, TOKEN, tool)
        assert (decision, "rotate tokens" in said, "--queue" in said) == ("deny", True, True)
    assert b.claims() == [("src/auth/", "held")]
    a.brain("end")
    assert edit(b, TOKEN) == ("pass", "")


@pytest.mark.exclusive
def test_the_first_edit_claims_and_the_next_needs_no_network(world, a):
    assert edit(a, "src/new/file.py") == ("pass", "")
    assert a.holder("src/new/file.py") == a.session
    a.git("config", "remote.origin.url", "ext::sh -c touch% ../contacted")
    a.git("config", "protocol.ext.allow", "always")
    assert edit(a, "src/new/file.py", "Edit") == ("pass", "")
    assert not (world.root / "contacted").exists()
    edit(a, "src/other.py")
    assert (world.root / "contacted").exists()


@pytest.mark.exclusive
def test_the_file_s_own_worktree_decides_however_it_is_spelt(world, a):
    a.brain("claim", "src/auth/")
    sibling = a.worktree("sibling")
    a.git("worktree", "add", "-q", ".claude/worktrees/nested")
    nested = a.inside(".claude/worktrees/nested")
    os.symlink(sibling.path / "src/auth", world.root / "shortcut")
    for spelling in (
        sibling.path / TOKEN,
        nested.path / TOKEN,
        "../shortcut/token.py",
        "src/../../sibling/SRC/Auth/new.py",
    ):
        assert edit(a, spelling)[0] == "deny"
    assert edit(nested, a.path / TOKEN)[0] == "pass"
    assert edit(a, sibling.path / "README.md")[0] == "pass"
    assert a.holder("README.md") == sibling.session
    a.agent_hook("SessionEnd", reason="other")
    assert a.claims() == []


@pytest.mark.exclusive
def test_sessions_share_a_file_by_sections(a, b):
    land(a, {PLAN: SECTIONS.replace("\n", "\r\n")})
    b.git("pull", "-q")
    a.brain("claim", f"{PLAN}#Backend")
    assert edit(b, PLAN, "Edit", old_string="Forms.\n", new_string="Pages.\n")[0] == "pass"
    assert edit(a, PLAN, "Edit", old_string="# Plan\n", new_string="# Plan\nIntro.\n")[0] == "pass"
    assert b.claims() == [(f"{PLAN}#Backend", "held"), (f"{PLAN}#Frontend", "held")]
    assert edit(b, PLAN, "Edit", old_string="Queues.", new_string="Cron.")[0] == "deny"
    assert edit(b, PLAN, "Edit", old_string="not there", new_string="")[0] == "deny"
    assert edit(b, PLAN, content=SECTIONS.replace("Alerts", "Logs"))[0] == "pass"
    both = [{"old_string": old, "new_string": "x"} for old in ("Forms", "Queues")]
    assert edit(b, PLAN, "MultiEdit", edits=both)[0] == "deny"


def test_what_a_human_must_approve_is_put_to_the_human(a):
    a.write({"AGENTS.md": "Be careful.\n"})
    a.brain("revalidate", "AGENTS.md")
    land(a, {})
    for path in (POLICY, "AGENTS.md", ".claude/settings.json"):
        assert edit(a, path)[0] == "ask"
    assert edit(a, ".git/hooks/pre-commit")[0] == "deny"


def test_what_is_not_ours_is_neither_claimed_nor_given_a_ledger(world, a):
    other = world.repository("other")
    for path in (".brain/MYSECRETS", other.path / "x.py", world.root / "home/notes.txt"):
        assert edit(a, path) == ("pass", "")
    assert (a.claims(), other.git("for-each-ref").out) == ([], "")


@pytest.mark.exclusive
def test_offline_it_claims_provisionally_and_still_denies(world, intruder):
    world.go_offline()
    assert [edit(intruder, path)[0] for path in ("a.py", "b.py", TOKEN)] == ["pass", "pass", "deny"]
    assert sum(claim["provisional"] for claim in intruder.status()["claims"]) == 2


@pytest.mark.exclusive
def test_an_agent_that_may_not_write_the_ledger_is_bound_by_it(world, a, b):
    a.brain("claim", "src/auth/")
    world.remote.script("hooks/pre-receive", "#!/bin/sh\nexit 1\n")
    decision, said = edit(b, "README.md")
    assert (decision, "was not claimed" in said, edit(b, TOKEN)[0]) == ("pass", True, "deny")


def test_it_fails_closed_on_unreadable_state(world, intruder):
    world.edit_ledger({"ledger.json": "garbage"})
    intruder.git("fetch", "-q")
    decision, said = edit(intruder, "README.md")
    assert (decision, "doctor --repair" in said) == ("deny", True)
