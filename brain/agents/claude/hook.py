"""`brain agent hook`: one of Claude Code's events on standard input.

It runs before every edit, so it imports as little as a commit does. Exit 2 denies a call, and any
other failure would let it through. It never answers `allow`, which would skip the user's prompt.
"""

import contextlib
import json
import os
import sys
from functools import partial
from typing import Any

from brain.agents.claude.tools import SETTINGS_FILES, edited
from brain.agents.edits import check_edit, note_event
from brain.agents.locating import locate
from brain.agents.shell import check_command
from brain.coordination.sharing import notes
from brain.core.errors import BadInput, BrainError, Refused, explain
from brain.core.findings import ERROR, Finding, has_error, labelled_lines
from brain.git.repository import Repository

_DENY = 2
_CONTEXT_LIMIT = 9_900
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
# Put to the user at the prompt. Nobody could approve an edit before its content exists.
_UP_TO_A_HUMAN = (
    "invariant-unapproved",
    "change-unapproved",
    "entry-tampered",
    "agent-settings",
    "frees-another",
)


def main() -> int:
    event: Any = None
    try:
        event = _read_event()
        return _respond(event)
    except Exception as error:
        if os.environ.get("BRAIN_DEBUG"):
            raise
        verdict = ": denied" if isinstance(error, Refused) else " could not check this"
        said = _worded(f"git-brain{verdict}", explain(error).findings)
        if event and event["hook_event_name"] == "SessionStart":
            _say(said)
            return 0
        _say(said, sys.stderr)
        return _DENY


def _read_event() -> dict[str, Any]:
    try:
        event = json.loads(sys.stdin.buffer.read() if not sys.stdin.isatty() else b"")
    except (ValueError, RecursionError):
        event = None
    if not (isinstance(event, dict) and isinstance(event.get("hook_event_name"), str)):
        hint = "Claude Code runs this command; `brain agent install` sets that up."
        raise BadInput("bad-event", "standard input is not a hook's event", hint)
    return event


def _respond(event: dict[str, Any]) -> int:
    if os.path.isdir(folder := str(event.get("cwd"))):
        os.chdir(folder)
    name, agent = event["hook_event_name"], str(event.get("session_id"))
    if name == "PreToolUse":
        return _decide(_judge(str(event.get("tool_name")), event.get("tool_input"), agent))
    if name == "SessionStart":
        from brain.agents.briefing import briefing  # it and the next load the commands

        _say(briefing(_CONTEXT_LIMIT, resumes=event.get("source") == "resume"))
    elif name == "SessionEnd" and event.get("reason") != "clear":
        from brain.agents.sessions import end_sessions

        end_sessions(agent)
    return 0


def _judge(tool: str, arguments: Any, agent: str) -> list[Finding]:
    if tool != "Bash" and tool not in _EDITORS:
        return []
    subject = (
        "command" if tool == "Bash" else "notebook_path" if tool == "NotebookEdit" else "file_path"
    )
    named = (
        (arguments.get(subject) or arguments.get("file_path"))
        if isinstance(arguments, dict)
        else None
    )
    if not isinstance(named, str):
        raise BadInput("bad-event", f"this {tool} call has no `{subject}`", "Upgrade git-brain.")
    if tool == "Bash":
        findings = check_command(named)
        return findings if has_error(findings) else findings + _news()

    if (place := locate(named)) is None:
        return []
    repo, path = place
    findings = check_edit(repo, path, partial(edited, arguments=arguments), agent)
    if path.lower() in SETTINGS_FILES:
        message = "this file decides whether git-brain's agent hook runs"
        findings.append(Finding("agent-settings", ERROR, message, "A human confirms it.", path))
    return findings


def _news() -> list[Finding]:
    """No trouble with claims may keep an agent from the command that would mend it."""
    with contextlib.suppress(BrainError, OSError):
        repo = Repository(offline=True)
        if notes.is_any_in(repo.git_dir):
            return note_event(repo)
    return []


def _decide(findings: list[Finding]) -> int:
    errors = [finding for finding in findings if finding.severity == ERROR]
    if denials := [finding for finding in errors if finding.code not in _UP_TO_A_HUMAN]:
        late = [f for f in findings if f.code == "lines-conflict" and f not in denials]
        _say(_worded("git-brain: denied", denials + late), sys.stderr)
        return _DENY
    answer = {"additionalContext": _worded("git-brain:", findings)}
    if errors:
        reason = _worded("git-brain: this is for a human to allow", errors)
        answer |= {"permissionDecision": "ask", "permissionDecisionReason": reason}
    if findings:
        _say(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **answer}}))
    return 0


def _worded(heading: str, findings: list[Finding]) -> str:
    return "\n".join(
        [heading, *(f"  {label}: {text}" for label, text in labelled_lines(findings, 15))]
    )


def _say(text: str, stream: Any = None) -> None:
    buffer = (stream or sys.stdout).buffer
    buffer.write(text.encode(errors="backslashreplace") + (b"\n" if text else b""))
    buffer.flush()
