"""Each client's way of reporting an event and of taking an answer. Nothing is decided here.

None ever answers `allow`, which could skip the user's own prompt.
"""

import json
import os
from collections.abc import Mapping
from typing import NamedTuple

from brain.agents.events import (
    AFTER,
    BEFORE,
    CLEAR,
    CLEAR_OR_END,
    END,
    NOTHING,
    REST,
    START,
    STOP,
    ClientEvent,
    Response,
)
from brain.core.records import Json, field

DENY = 2

# By the name in lower case, since clients borrow each other's names and change the capitals.
_KINDS = {
    name.lower(): kind
    for kind, names in {
        START: "SessionStart",
        BEFORE: "PreToolUse BeforeTool",
        AFTER: "PostToolUse PostToolUseFailure AfterTool",
        END: "SessionEnd SubagentStop",
        STOP: "Stop agentStop AfterAgent",
        NOTHING: "SubagentStart UserPromptSubmit PostToolBatch Notification PreCompact",
    }.items()
    for name in names.split()
}


class Reply(NamedTuple):
    code: int = 0
    out: str = ""
    err: str = ""


class Adapter:
    """Claude Code's contract, which the others depart from."""

    name = "claude"
    kinds: Mapping[str, str] = _KINDS
    can_ask = True
    hears_before_a_tool = True
    runs_git_hooks = True
    outruns_its_server = True
    """Its agents change worktree, and its MCP server does not."""
    reports_an_end = True
    patience = 50.0
    """How many seconds it gives the end of a session."""
    _names_for_the_agent: tuple[str, ...] = ("session_id",)
    _project_variable = "CLAUDE_PROJECT_DIR"

    def read(self, name: str, payload: Json) -> ClientEvent:
        def text(*keys: str) -> str:
            return next(filter(None, (field(payload, key, str) for key in keys)), "")

        kind, subagent = self.kinds.get(name.lower(), ""), text("agent_id", "agentId")
        if kind == END and text("reason") == "clear":
            kind = CLEAR
        if name.lower() == "subagentstop" and not subagent:
            kind = NOTHING
        roots = [root for root in field(payload, "workspace_roots", list) if isinstance(root, str)]
        return ClientEvent(
            kind,
            name,
            agent=text(*self._names_for_the_agent),
            subagent=subagent,
            folder=text("cwd") or next(iter(roots), ""),
            project=next(iter(roots), os.environ.get(self._project_variable, "")),
            started_in=_own_folder(),
            tool=text("tool_name", "toolName"),
            arguments=payload.get("tool_input", payload.get("toolArgs")),
            resumes=text("source") == "resume",
            client=self.name,
            conversation=text("conversation_id", "sessionId", "session_id"),
        )

    def write(self, event: ClientEvent, answer: Response) -> Reply:
        if answer.denial:
            return Reply(DENY, err=answer.denial)
        if answer.going_on:
            return _blocked(answer)
        return Reply(out=self._output(event, answer), err=answer.warning)

    def _output(self, event: ClientEvent, answer: Response) -> str:
        if event.kind == START:
            return answer.context
        return _as_json(_nested(event, {**_decided(answer), "updatedInput": answer.arguments}))


class _Codex(Adapter):
    name = "codex"
    can_ask = False  # it takes `ask` for a failure of the hook, and goes on
    outruns_its_server = False
    patience = 1.5
    _project_variable = ""


class _Copilot(Adapter):
    """It loses the reason of a denial by exit code, and takes any failure for a denial."""

    name = "copilot"
    can_ask = False  # with no terminal it denies, and the model does not learn why
    outruns_its_server = False
    patience = 20.0
    _project_variable = "COPILOT_PROJECT_DIR"
    _names_for_the_agent = ("parentAgentId", "parent_agent_id", "sessionId", "session_id")

    def read(self, name: str, payload: Json) -> ClientEvent:
        event = super().read(name, payload)._replace(moment=str(payload.get("timestamp", "")))
        is_unclear = event.kind == END and payload.get("reason") == "user_exit"
        return event._replace(kind=CLEAR_OR_END) if is_unclear else event

    def write(self, event: ClientEvent, answer: Response) -> Reply:
        if answer.going_on:
            return _blocked(answer)
        said = _decided(answer)
        is_claude_s_file = event.name[:1].isupper()
        nested = _nested(event, said) if is_claude_s_file else {}
        return Reply(out=_as_json({**said, **nested}), err=answer.warning)


class _VsCode(_Copilot):
    """It runs both Claude Code's hooks and Copilot's, for every tool."""

    name = "vscode"
    can_ask = True
    reports_an_end = False

    def write(self, event: ClientEvent, answer: Response) -> Reply:
        if answer.denial:
            return Reply(DENY, err=answer.denial)
        said = {"decision": "block", "reason": answer.going_on} if answer.going_on else {}
        return Reply(
            out=_as_json(said | _nested(event, said | _decided(answer))), err=answer.warning
        )


class _Gemini(Adapter):
    name = "gemini"
    can_ask = False
    hears_before_a_tool = False
    runs_git_hooks = False
    outruns_its_server = False
    patience = 5.0
    _project_variable = "GEMINI_PROJECT_DIR"

    def _output(self, event: ClientEvent, answer: Response) -> str:
        said = {"additionalContext": answer.context, "tool_input": answer.arguments}
        return json.dumps(_nested(event, said))


class _OpenCode(Adapter):
    """Our own plugin sends the events, in Claude Code's shape."""

    name = "opencode"
    kinds = _KINDS | {"stop": REST}
    can_ask = False
    hears_before_a_tool = False
    outruns_its_server = False
    patience = 3.0
    _project_variable = ""

    def _output(self, event: ClientEvent, answer: Response) -> str:
        return answer.context


class _Cursor(Adapter):
    name = "cursor"
    can_ask = False
    hears_before_a_tool = False
    outruns_its_server = False
    patience = 5.0
    _names_for_the_agent = ("conversation_id", "session_id")

    def read(self, name: str, payload: Json) -> ClientEvent:
        """A subagent is one more conversation, and nothing tells which chat it works for."""
        return super().read(name, payload)._replace(subagent="", may_be_unannounced=True)

    def write(self, event: ClientEvent, answer: Response) -> Reply:
        said = {"additional_context": answer.context} if answer.context else {}
        said |= {"followup_message": answer.going_on} if answer.going_on else {}
        if reason := answer.denial:
            said = {"permission": "deny", "user_message": reason, "agent_message": reason}
        return Reply(out=json.dumps(said), err=answer.warning)  # no output at all may block a call


ADAPTERS = {
    each.name: each for each in (Adapter(), _Codex(), _Copilot(), _Gemini(), _OpenCode(), _Cursor())
}


def sender_of(payload: Json, named: Adapter | None = None) -> Adapter:
    """Other clients run the hooks in Claude Code's file too, and VS Code those in Copilot's."""
    name = name_in(payload)
    if named:
        is_vs_code = named.name == "copilot" and name[:1].isupper() and "timestamp" in payload
        return _VsCode() if is_vs_code else named
    if "workspace_roots" in payload or "cursor_version" in payload:
        return ADAPTERS["cursor"]
    if name in ("BeforeTool", "AfterTool", "AfterAgent"):
        return ADAPTERS["gemini"]
    if "timestamp" in payload:
        is_cli = {"parent_agent_id", "stop_reason"} & payload.keys()
        has_transcript = {"transcript_path", "hookEventName", "tool_use_id"} & payload.keys()
        return _VsCode() if has_transcript and not is_cli else ADAPTERS["copilot"]
    return ADAPTERS["codex" if "turn_id" in payload else "claude"]


def name_in(payload: Json) -> str:
    return field(payload, "hook_event_name", str) or field(payload, "hookEventName", str)


def _own_folder() -> str:
    """Empty if it has been deleted, as a worktree may be."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return ""


def _blocked(answer: Response) -> Reply:
    return Reply(out=json.dumps({"decision": "block", "reason": answer.going_on}))


def _decided(answer: Response) -> Json:
    decision = "deny" if answer.denial else "ask" if answer.question else ""
    return {
        "additionalContext": answer.context,
        "permissionDecision": decision,
        "permissionDecisionReason": answer.denial or answer.question,
    }


def _nested(event: ClientEvent, said: Json) -> Json:
    given = {key: value for key, value in said.items() if value}
    return {"hookSpecificOutput": {"hookEventName": event.name, **given}} if given else {}


def _as_json(said: Json) -> str:
    given = {key: value for key, value in said.items() if value}
    return json.dumps(given) if given else ""
