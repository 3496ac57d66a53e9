"""The ledger's commit messages are its event log."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence

from brain.core.events import Event
from brain.core.records import from_json, to_json
from brain.core.text import one_line
from brain.git import graph
from brain.git.repository import Repository

_EVENT = "Event: "
_PAGE = 200
# The character that makes a forge link to an issue, close it, or notify someone.
_LINKING = (
    r"[#!&](?=\d)|@(?=\w)|(?:[A-Z][A-Z\d]|(?i:gh))-(?=\d)|:/(?=/)"
    r"|(?i:issues|pulls?|merge_requests|work_items|epics|discussions)/(?=\d)"
)


def commit_message(events: Sequence[Event], operation_ids: Iterable[str], nonce: str) -> str:
    """The nonce matters: of two identical commits, both would win a push."""
    subject = one_line(events[0].summary)[:100] if events else "Update the ledger"
    subject = re.sub(_LINKING, r"\g<0> ", subject)
    others = f" (+{len(events) - 1})" if len(events) > 1 else ""
    lines = [f"{subject}{others} [skip ci]", ""]
    lines += [_EVENT + re.sub(_LINKING, _escaped, json.dumps(to_json(e))) for e in events]
    lines += [f"Operation: {operation_id}" for operation_id in operation_ids]
    return "\n".join([*lines, f"Nonce: {nonce}", ""])


def _escaped(match: re.Match[str]) -> str:
    """Any reader of JSON gets the same text back."""
    return f"{match[0][:-1]}\\u{ord(match[0][-1]):04x}"


def read_events(repo: Repository, tip: str, since: str | None) -> Iterator[Event]:
    """Newest first."""
    skip, selection = 0, [tip, f"^{since}"] if since else [tip]
    while page := graph.messages(repo, f"--skip={skip}", f"--max-count={_PAGE}", *selection):
        skip += len(page)
        for message in page:
            for line in reversed(message.split("\n")[1:]):
                if line.startswith(_EVENT):
                    # The log only informs, so one hand-made commit must not hide the rest.
                    with contextlib.suppress(ValueError):
                        yield from_json(Event, json.loads(line.removeprefix(_EVENT)))
