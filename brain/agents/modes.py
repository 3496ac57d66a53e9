"""An agent may lower its own mode. Raising it would win contests or lift a permission."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from brain.agents.shell.programs import UNKNOWN, ShellCommand, brain_arguments
from brain.claims.model import acting_session
from brain.claims.rules.contests import rank
from brain.config.policy import LOCAL_FILE, Policy
from brain.core.findings import ERROR, Finding
from brain.core.records import field
from brain.core.text import shell_words
from brain.workspace.identity import SESSION_VARIABLE
from brain.workspace.workspace import Workspace

TOOLS_WITH_A_MODE = ("claims.claim", "sessions.start")

_IN_THE_LOCAL_FILE = r"""mode["']?: *["']?([\w$-]+)"""


def check_mode(workspace: Workspace, wanted: str) -> list[Finding]:
    present = workspace.current_mode(workspace.ledger.read())
    if UNKNOWN in wanted or "$" in wanted:
        message = "this may raise the session's mode, which is a human's step"
        return [Finding("human-step", ERROR, message, "Write its arguments out in the command.")]
    if not _is_higher(workspace.policy, wanted, present):
        return []
    message = f"raising the session's mode from {present} to {wanted} is a human's step"
    hint = (
        f"Go on in the mode {present}, or use `brain ask`. A human runs "
        f"`brain start --mode {shell_words(wanted)}` in this worktree."
    )
    return [Finding("human-step", ERROR, message, hint)]


def check_local_file(workspace: Workspace, text: str) -> list[Finding]:
    """That file sets the mode of new sessions."""
    if re.search(r"(?m)^\W*clients\W*:", text):
        message = "the permissions that `brain run` gives a client are a human's to set"
        return [Finding("human-step", ERROR, message, "Say what you need with `brain ask`.")]
    modes = set(re.findall(_IN_THE_LOCAL_FILE, text)) - {workspace.default_mode}
    return [finding for mode in modes for finding in check_mode(workspace, mode.lower())]


def check_script(script: str, workspace_in: Callable[[str], Workspace | None]) -> list[Finding]:
    from brain.agents.shell.scripts import commands_in  # an edit or an MCP call needs no parser

    findings = []
    for command in commands_in(script):
        if workspace := workspace_in(command.folder):
            for mode in _modes_taken(command, workspace):
                findings += check_mode(workspace, mode)
            findings += check_local_file(workspace, script) if LOCAL_FILE in script else []
    return list(dict.fromkeys(findings))


def _modes_taken(command: ShellCommand, workspace: Workspace) -> Iterator[str]:
    for word in command.lead:
        if word.startswith(f"{SESSION_VARIABLE}=") and (name := word.partition("=")[2]):
            session = acting_session(workspace.ledger.read(), name)
            unknown = name if UNKNOWN in name else workspace.default_mode
            yield session.mode if session else unknown
    words = brain_arguments(command)
    name, *rest = [word for word in words if word not in ("--json", "--")] or [""]
    if name in ("claim", "start"):
        for word, following in pairwise([*rest, ""]):
            option, _, value = word.partition("=")
            if len(option) > 2 and "--mode".startswith(option):
                yield (value or following).strip().lower()
    elif name == "call" and len(rest) > 1 and rest[0] in TOOLS_WITH_A_MODE:
        mode = UNKNOWN
        with contextlib.suppress(ValueError, RecursionError):
            mode = field(json.loads(rest[1]), "mode", str)
        yield from [mode.strip().lower()] if mode else []


def _is_higher(policy: Policy, wanted: str, present: str) -> bool:
    held, sought = policy.mode(present), policy.mode(wanted)
    return (
        rank(wanted, policy.priority) < rank(present, policy.priority)
        or (held.read_only and not sought.read_only)
        or any(
            permission != "write"
            and policy.permission(wanted, file_type) not in (permission, "read", "false")
            for file_type, permission in held.permissions.items()
        )
    )
