"""Where each client finds git-brain's hooks. The agent hook reads this, so it imports little."""

import os
import re

from brain.core import files
from brain.core.findings import WARNING, Finding
from brain.core.text import shell_words

COMMAND = "brain agent hook"
CLAUDE, CLAUDE_LOCAL = ".claude/settings.json", ".claude/settings.local.json"
HOOKS_IN = {
    "claude": CLAUDE,
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/git-brain.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".opencode/plugins/git-brain.js",
    "cursor": ".cursor/hooks.json",
}
GUARDED = (*HOOKS_IN.values(), CLAUDE_LOCAL, ".codex/config.toml")
"""They decide whether our hook runs."""


def runs_own_hooks(client: str, folder: str) -> bool:
    """Of those that also run Claude Code's: whether this project has ours in their own file."""
    if (client := "copilot" if client == "vscode" else client) not in ("copilot", "cursor"):
        return False
    folder = os.path.abspath(folder)
    while not os.path.lexists(f"{folder}/.git") and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return f"{COMMAND} {client}".encode() in _read(folder, HOOKS_IN[client])


def are_in_any_settings(root: str) -> bool:
    return any(count_in(_read(root, path)) for path in (*HOOKS_IN.values(), CLAUDE_LOCAL))


def count_in(settings: bytes) -> int:
    """How often a client's file runs our hook. A plugin spells the command as a list."""
    return len(re.findall(rb"brain\W+agent\W+hook\b", settings))


def hooks_lost(client: str) -> Finding:
    message = "git-brain's hooks have gone from this file, so that client's edits are not checked"
    hint = (
        f"Run `brain agent install {shell_words(client)}`. If a tool generates it, add "
        "them to its source. If this is meant, run "
        f"`brain agent uninstall {shell_words(client)}` and commit."
    )
    return Finding("agent-hooks-lost", WARNING, message, hint, HOOKS_IN[client])


def _read(root: str, path: str) -> bytes:
    file = os.path.join(root, path)
    return (os.path.isfile(file) and files.read_bytes(file)) or b""
