"""`brain agent hook [CLIENT] [EVENT]`: one of a client's events on standard input.

It runs at every call of a tool, so it imports as little as a commit does.
"""

import json
import os
import sys

from brain.agents.adapters import ADAPTERS, DENY, Adapter, Reply, name_in, sender_of
from brain.agents.events import BEFORE, START, ClientEvent, Response, worded
from brain.agents.responding import respond
from brain.config.agent_hooks import runs_own_hooks
from brain.core.errors import BadInput, Refused, explain
from brain.core.records import Json
from brain.core.text import did_you_mean


def main(client: str = "", name: str = "") -> int:
    try:
        named = _adapter(client) if client else None
        payload = _read_payload(name)
        adapter = sender_of(payload, named)
    except BadInput as error:
        return _send(Reply(DENY, err=worded("git-brain could not check this", error.findings)))
    event = adapter.read(name_in(payload) or name, payload)
    if folder := next(filter(os.path.isdir, (event.folder, event.started_in, event.project)), ""):
        os.chdir(folder)
    if not client and runs_own_hooks(adapter.name, event.project or folder):
        return _send(adapter.write(event, Response()))
    return _send(adapter.write(event, _answer(adapter, event)))


def _answer(adapter: Adapter, event: ClientEvent) -> Response:
    try:
        return respond(adapter, event)
    except Exception as error:
        if os.environ.get("BRAIN_DEBUG"):
            raise
        verdict = ": denied" if isinstance(error, Refused) else " could not check this"
        said = worded(f"git-brain{verdict}", explain(error).findings)
    if event.kind == BEFORE:
        return Response(denial=said)
    return Response(context=said) if event.kind == START else Response(warning=said)


def _adapter(client: str) -> Adapter:
    if client not in ADAPTERS:
        hint = f"{did_you_mean(client, ADAPTERS)}The clients are {', '.join(ADAPTERS)}."
        raise BadInput("unknown-client", f"there is no client {client}", hint)
    return ADAPTERS[client]


def _read_payload(name: str) -> Json:
    try:
        payload = json.loads(sys.stdin.buffer.read() if not sys.stdin.isatty() else b"")
    except (ValueError, RecursionError):
        payload = None
    if not (isinstance(payload, dict) and (name or name_in(payload))):
        hint = "A coding agent runs this command; `brain agent install` sets that up."
        raise BadInput("bad-event", "standard input is not a hook's event", hint)
    return payload


def _send(reply: Reply) -> int:
    for stream, text in ((sys.stdout, reply.out), (sys.stderr, reply.err)):
        stream.buffer.write(text.encode(errors="backslashreplace") + (b"\n" if text else b""))
        stream.buffer.flush()
    return reply.code
