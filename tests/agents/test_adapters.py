"""Each client's events, in the shapes that it sends. `tests/clients` runs the real clients."""

import json

import pytest

from brain.agents.tools import outcome
from tests.agents.running import send
from tests.clients.drivers import patch
from tests.sharing.team import APP, change, lines
from tests.world import POLICY, TOKEN

PRE = {"hook_event_name": "PreToolUse", "session_id": "s"}
COPILOT = {"timestamp": "2026-01-01T00:00:00Z", **PRE}
CURSOR = {"hook_event_name": "preToolUse", "conversation_id": "c", "cwd": ""}


def edits(checkout, old):
    """By client: the hook's arguments, and an event that replaces that line."""
    patched, roots = patch((APP, old, "new")), {"workspace_roots": [str(checkout.path)]}
    snake = {"file_path": APP, "old_string": old, "new_string": "new"}
    short = {"path": APP, "old_str": old, "new_str": "new"}
    camel = {"filePath": APP, "oldString": old, "newString": "new"}
    whole = {"file_path": APP, "content": checkout.replace(APP, old, "new")[APP]}
    return [
        (["codex"], PRE | {"tool_name": "apply_patch", "tool_input": {"command": patched}}),
        ([], COPILOT | {"tool_name": "Edit", "tool_input": short}),
        ([], COPILOT | {"tool_name": "Edit", "tool_input": patched}),
        (
            ["copilot", "preToolUse"],
            {"sessionId": "s", "toolName": "edit", "toolArgs": json.dumps(short)},
        ),
        (
            ["gemini"],
            PRE | {"hook_event_name": "BeforeTool", "tool_name": "replace", "tool_input": snake},
        ),
        (["opencode"], PRE | {"tool_name": "edit", "tool_input": camel}),
        (["opencode"], PRE | {"tool_name": "apply_patch", "tool_input": {"patchText": patched}}),
        (
            ["cursor"],
            "\ufeff" + json.dumps(CURSOR | roots | {"tool_name": "Write", "tool_input": whole}),
        ),
        ([], CURSOR | roots | {"tool_name": "Write", "tool_input": whole}),
    ]


def is_denial(done):
    said = done.json if done.out.startswith("{") else {}
    return done.code == 2 or "deny" in (said.get("permission"), said.get("permissionDecision"))


def test_every_client_s_edit_is_judged_by_its_lines(sharer, rival):
    change(rival, 30)
    for arguments, event in edits(sharer, "line 30"):
        done = send(sharer, event, *arguments)
        assert (is_denial(done), "is changing line 30" in done.text) == (True, True), event
    for number, (arguments, event) in enumerate(edits(sharer, "line 45")):
        event = (
            json.dumps(event).replace('"s"', f'"{number}"') if isinstance(event, dict) else event
        )
        done = send(sharer, event, *arguments).expecting(0)
        assert done.text.strip() in ("", "{}"), event
        assert lines(sharer)["sharer", APP] == [[45, 45]]
        for record in (sharer.path / ".git/brain/agents").iterdir():
            record.unlink()


def test_a_patch_is_denied_whole_or_reserved_whole(sharer, rival):
    change(rival, 30)

    def apply(text):
        return send(
            sharer, PRE | {"tool_name": "apply_patch", "tool_input": {"command": text}}, "codex"
        )

    apply(patch(("lib.py", "line 5", "new"), (APP, "line 30", "new"))).expecting(2)
    apply(f"*** Begin Patch\n*** Delete File: {APP}\n*** End Patch").expecting(2)
    assert list(lines(sharer)) == [("rival", APP)]
    apply(patch(("lib.py", "line 5", "new"), (APP, "line 7", "new"))).expecting(0)
    assert [lines(sharer)["sharer", path] for path in ("lib.py", APP)] == [[[5, 5]], [[7, 7]]]


@pytest.mark.exclusive
def test_under_exclusive_claims_a_patch_takes_one_write(world, a):
    a.brain("start")
    before, text = (
        world.ledger_commits(),
        patch((TOKEN, "line 5", "x"), ("README.md", "# Service", "x")),
    )
    send(a, PRE | {"tool_name": "apply_patch", "tool_input": {"command": text}}, "codex").expecting(
        0
    )
    assert (len(a.claims()), world.ledger_commits()) == (2, before + 1)


def test_what_a_patch_leaves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.py").write_bytes(b"def f():\r\n  x\r\ndef g():\r\n  x\r\nend\r\nend")
    (tmp_path / "b.py").write_bytes(b"one\n")
    text = (
        "*** Begin Patch\n*** Update File: a.py\n@@ def g():\n-x \n+  y\n\n@@\n end\n+last\n"
        "*** End of File\n*** Update File: b.py\n*** Move to: c d.py\n@@\n+two\n"
        "*** Add File: e.py\n+new\n+\n*** Update File: absent.py\n@@\n-x\n*** End Patch\n"
    )
    assert outcome("apply_patch", {"command": text}) == {
        "a.py": b"def f():\r\n  x\r\ndef g():\r\n  y\r\nend\r\nend\r\nlast\r\n",
        "b.py": None,
        "c d.py": b"one\ntwo\n",
        "e.py": b"new\n\n",
        "absent.py": b"",
    }
    loose = {"filePath": "a.py", "oldString": "def f():\nx", "newString": "def f():\n  z"}
    assert outcome("edit", loose)["a.py"].startswith(b"def f():\r\n  z\r\ndef g")


def test_where_nobody_can_be_asked_the_edit_is_denied(a):
    for path in (POLICY, ".codex/hooks.json"):
        event = PRE | {"tool_name": "Write", "tool_input": {"file_path": path, "content": ""}}
        for client in ("cursor", "codex", "copilot", "gemini", "opencode"):
            done = send(a, event, client)
            assert (is_denial(done), "ask --change" in done.text) == (True, path == POLICY)
        assert '"ask"' in send(a, event).out


def test_what_is_said_before_a_tool_waits_where_it_would_be_lost(a):
    call = {"session_id": "s", "tool_name": "replace", "tool_input": {"odd": 1}}
    assert send(a, call | {"hook_event_name": "BeforeTool"}, "gemini").json == {}
    assert "not checked" in send(a, call | {"hook_event_name": "AfterTool"}, "gemini").out


def test_a_client_that_runs_two_of_our_files_acts_once(a):
    start = COPILOT | {"hook_event_name": "SessionStart"}
    assert ["git-brain" in send(a, start).out for _ in range(2)] == [True, False]
    a.brain("agent", "install", "copilot", "cursor")
    assert send(a, start | {"timestamp": "later"}).out == ""
    assert send(a, {"hook_event_name": "sessionStart", "workspace_roots": []}).json == {}
    assert (
        "git-brain"
        in send(a, {"sessionId": "s"}, "copilot", "sessionStart").json["additionalContext"]
    )


@pytest.mark.parametrize(
    "event",
    [
        PRE | {"hook_event_name": "Invented"},
        PRE | {"tool_name": "Invented", "tool_input": {"file_path": TOKEN}},
        PRE | {"tool_name": "Write"},
        PRE | {"tool_name": "Edit", "tool_input": [1]},
        PRE | {"tool_name": "Bash", "tool_input": {"command": 1}},
    ],
)
def test_what_is_unknown_passes_with_a_warning(intruder, event):
    for client in ([], ["codex"], ["copilot"], ["cursor"]):
        done = send(intruder, event, *client)
        assert (is_denial(done), done.code) == (False, 0)
        assert "unknown" in done.text or client == ["cursor"]


@pytest.mark.parametrize("text", ["", "[]", "{", "{}"])
def test_malformed_input_exits_2(world, text):
    for client in ([], ["gemini"], ["nosuch"]):
        send(world.at("."), text, *client).expecting(2)
