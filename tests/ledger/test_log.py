"""A forge reads the ledger's commit messages, and must find no reference in them."""

import json
import re

import pytest

from brain.core.events import Event
from brain.ledger.log import commit_message

REFERENCES = [
    "fixes #2",
    "owner/repo#2",
    "GH-2 or gh-2",
    "PROJ-2",
    "!2",
    "@octocat and @org/team",
    "https://github.com/owner/repo/issues/2",
    "github.com/owner/repo/pull/2",
    "https://example.com/g/p/-/merge_requests/2",
    "\\#2 ##2 @@a",
]
LINKED = r"(?i)[#!]\d|@\w|(gh|proj)-\d|://|(issues|pull|merge_requests)/\d"


def test_text_references_nothing_and_is_read_back_whole(world, a, b):
    a.brain("start")
    for text in REFERENCES:
        a.brain("ask", text)
    a.brain("claim", "#2.txt", "--intent", "closes #2")
    messages = world.remote.git("log", "--format=%B", "brain-ledger").out
    assert re.findall(LINKED, messages) == []
    assert "fixes # 2" in messages

    stored = [json.loads(line) for line in re.findall(r"(?m)^Event: (.*)", messages)]
    summaries = [event["summary"] for event in b.brain("log", "--json").json["events"]]
    assert sorted(summaries) == sorted(event["summary"] for event in stored)
    for text in [*REFERENCES, "#2.txt"]:
        assert any(text in summary for summary in summaries), text


@pytest.mark.parametrize("summary", ["sess-1a claimed db/001.sql", "plan.md#Backend, done!"])
def test_ordinary_text_is_left_as_it_is(summary):
    message = commit_message([Event("claim.granted", 1e-07, "sess-1a", summary)], [], "0")
    assert (message.count(summary), "\\" in message) == (2, False)
