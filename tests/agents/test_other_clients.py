"""VS Code's agent, Cursor and Copilot's `/clear`, in the shapes that their manuals give."""

import json
import subprocess
import sys

import pytest

from tests.agents.running import send
from tests.agents.test_adapters import is_denial
from tests.clients.drivers import patch
from tests.sharing.team import APP, change, lines
from tests.world import TOKEN, eventually, finish

VS_CODE = {"timestamp": "2026-01-01T00:00:00Z", "sessionId": "s", "transcript_path": "/none"}


def calls(old):
    edit = {"filePath": APP, "oldString": old, "newString": "new"}
    editor = {"command": "str_replace", "path": APP, "old_str": old, "new_str": "new"}
    before = VS_CODE | {"hookEventName": "PreToolUse"}
    cursor = {"hook_event_name": "preToolUse", "conversation_id": "c", "cursor_version": "3"}
    tools = [
        ([], before, "replace_string_in_file", edit),
        (
            ["copilot", "preToolUse"],
            before,
            "multi_replace_string_in_file",
            {"replacements": [edit]},
        ),
        (["cursor"], cursor, "ApplyPatch", patch((APP, old, "new"))),
        (["copilot", "preToolUse"], {"sessionId": "s"}, "str_replace_editor", editor),
    ]
    return [
        (words, e | {"tool_name": name, "tool_input": given}) for words, e, name, given in tools
    ]


def test_their_edits_are_judged_by_their_lines(sharer, rival):
    change(rival, 30)
    for words, event in calls("line 30"):
        assert is_denial(send(sharer, event, *words)), event
    for words, event in calls("line 45"):
        assert not is_denial(send(sharer, event, *words)), event
        assert lines(sharer)["sharer", APP] == [[45, 45]]
        for record in (sharer.path / ".git/brain/agents").iterdir():
            record.unlink()


def test_vs_code_s_other_tools(intruder):
    def call(name, **given):
        event = VS_CODE | {"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": given}
        return is_denial(send(intruder, event))

    told = send(intruder, VS_CODE | {"hookEventName": "SessionStart"}).json["hookSpecificOutput"]
    assert "git-brain" in told["additionalContext"]
    assert call("create_file", filePath="src/auth/new.py", content="x")
    assert call("insert_edit_into_file", filePath=TOKEN, code="x")
    assert call("run_in_terminal", command="git commit -n")
    assert not call("read_file", filePath=TOKEN)
    assert not call("str_replace_editor", command="view", path=TOKEN)


@pytest.mark.exclusive
def test_cursor_s_claims_last_until_its_last_chat_closes(a):
    def tell(chat, name, **fields):
        return send(a, {"hook_event_name": name, "conversation_id": chat, **fields}, "cursor")

    for chat in ("one", "two"):
        tell(chat, "sessionStart")
    for chat in ("two", "subagent"):
        given = {"file_path": TOKEN, "content": f"{chat}\n"}
        assert tell(chat, "preToolUse", tool_name="Write", tool_input=given).json == {}
        a.write({TOKEN: given["content"]})
    tell("one", "sessionEnd")
    tell("subagent", "stop")
    assert a.claims() == [(TOKEN, "held")]
    tell("two", "sessionEnd")
    assert a.claims() == []


def test_copilot_s_clear_ends_nothing_and_its_exit_does(a):
    client = (
        "import json, subprocess, sys\n"
        "for name in ('sessionStart', 'sessionEnd'):\n"
        "    event = json.dumps({'sessionId': 's', 'reason': 'user_exit'})\n"
        "    hook = ['brain', 'agent', 'hook', 'copilot', name]\n"
        "    subprocess.run(hook, input=event, text=True, stdout=subprocess.DEVNULL)\n"
        "print(json.dumps('cleared'), flush=True)\n"
        "sys.stdin.read()\n"
    )
    a.brain("claim", TOKEN)
    running = a.start(sys.executable, "-c", client, stdin=subprocess.PIPE)
    assert json.loads(running.stdout.readline()) == "cleared"
    assert a.claims() == [(TOKEN, "held")]
    finish(running, "")
    eventually(lambda: a.claims() == [])
