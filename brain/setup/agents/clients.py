"""What git-brain writes for each client, and what that client then still needs from its user."""

import importlib.util
import os
from importlib import resources
from typing import NamedTuple

from brain.config.agent_hooks import CLAUDE, CLAUDE_LOCAL, COMMAND, HOOKS_IN
from brain.setup.agents.settings import (
    IF_INSTALLED,
    Hook,
    JsonSettings,
    Plugin,
    Settings,
    TomlSettings,
)

_STARTS_SERVER = {"command": "brain", "args": ["mcp"]}
_SHARED_SERVERS = JsonSettings(".mcp.json", servers="mcpServers", server=_STARTS_SERVER)
# In seconds. An exclusive claim may wait for a slow remote.
_START, _BEFORE, _AFTER, _END = 120, 600, 60, 60


class Launch(NamedTuple):
    """How to start it with no terminal. Each word is filled in by itself, and no shell is used."""

    start: str
    resume: str
    permissions: str = ""
    """The least that lets it edit and commit. It goes in place of `{permissions}`."""
    environment: tuple[tuple[str, str], ...] = ()

    @property
    def program(self) -> str:
        return self.start.split()[0]


LAUNCHES = {
    "claude": Launch(
        "claude -p {prompt} {permissions}",
        "claude -p {prompt} --resume {id} {permissions}",
        "--permission-mode acceptEdits --allowedTools=Bash,mcp__git-brain",
    ),
    # It skips the hooks of a worktree that nobody has trusted by hand. These are the target's.
    "codex": Launch(
        "codex exec --dangerously-bypass-hook-trust {permissions} {prompt}",
        "codex exec --dangerously-bypass-hook-trust {permissions} resume {id} {prompt}",
        # Its sandbox keeps a worktree's own git folder read-only unless that is named too.
        "-s workspace-write --add-dir {git} --add-dir {own_git}",
    ),
    # It refuses --trust-folder beside --resume, and loads the hooks by this variable too.
    "copilot": Launch(
        "copilot {permissions} -p {prompt}",
        "copilot {permissions} --resume={id} -p {prompt}",
        "--allow-all-tools",
        (("COPILOT_ALLOW_ALL", "true"),),
    ),
    "gemini": Launch(
        "gemini {permissions} -p {prompt}",
        "gemini {permissions} --resume {id} -p {prompt}",
        "--approval-mode yolo",
        (("GEMINI_CLI_TRUST_WORKSPACE", "true"),),
    ),
    "opencode": Launch(
        "opencode run {permissions} {prompt}", "opencode run {permissions} --session {id} {prompt}"
    ),
    "cursor": Launch(
        "agent -p {permissions} {prompt}",
        "agent -p {permissions} --resume {id} {prompt}",
        "--force --trust --approve-mcps",
    ),
}


class Client(NamedTuple):
    name: str
    title: str
    settings: tuple[Settings, ...]
    """The first has its hooks."""
    needs: str = ""
    off_switch: str = ""
    """A pattern of the setting that stops all of its hooks."""


def all_clients(root: str) -> dict[str, Client]:
    clients = (_claude(), _codex(), _copilot(), _gemini(), _opencode(root), _cursor())
    return {client.name: client for client in clients}


def has_mcp() -> bool:
    return importlib.util.find_spec("mcp") is not None


def _hook(event: str, command: str, timeout: int, *tools: str) -> Hook:
    handler = {"type": "command", "command": IF_INSTALLED + command, "timeout": timeout}
    return Hook(event, handler, tools)


def _claude() -> Client:
    tools = ("Write", "Edit", "MultiEdit", "NotebookEdit", "Bash", "mcp__git-brain__.*")
    hooks = [
        _hook("SessionStart", COMMAND, _START),
        _hook("PreToolUse", COMMAND, _BEFORE, *tools),
        _hook("PostToolUse", COMMAND, _AFTER),
        _hook("PostToolUseFailure", COMMAND, _AFTER, "Bash"),
        _hook("Stop", COMMAND, _END),
        _hook("SubagentStop", COMMAND, _END),
        _hook("SessionEnd", COMMAND, _END),  # it would get 1.5 seconds otherwise
    ]
    # Started in a subfolder, it reads only the local file. It runs a command that is in both once.
    settings = (JsonSettings(CLAUDE, hooks), _SHARED_SERVERS, JsonSettings(CLAUDE_LOCAL, hooks))
    needs = "Trust the folder and the git-brain server when it asks."
    return Client("claude", "Claude Code", settings, needs, r'"disableAllHooks"\s*:\s*true')


def _codex() -> Client:
    command = f"{COMMAND} codex"
    hooks = [
        _hook("SessionStart", command, _START),
        _hook("PreToolUse", command, _BEFORE, "Bash", "apply_patch"),
        _hook("PostToolUse", command, _AFTER),
        _hook("Stop", command, _END),
        _hook("SubagentStop", command, _END),
        _hook("SessionEnd", command, 3),  # all that it allows
    ]
    server = _STARTS_SERVER | {
        "env_vars": ["BRAIN_SESSION", "SSH_AUTH_SOCK"],
        "default_tools_approval_mode": "approve",
    }
    # With `required`, Codex would not start for a teammate who has no git-brain.
    servers = TomlSettings(".codex/config.toml", "mcp_servers", server, unwanted=("required",))
    needs = (
        "Trust the project, then the hooks with `/hooks`: until then, it skips them in silence. "
        "To commit in its sandbox, start it with `--add-dir .git`."
    )
    return Client("codex", "Codex", (JsonSettings(HOOKS_IN["codex"], hooks), servers), needs)


def _copilot() -> Client:
    def hook(event: str, timeout: int, *tools: str) -> Hook:
        command = f"{COMMAND} copilot {event}"  # its events do not say what they are
        # It denies every call if a hook cannot start, as for a teammate without git-brain.
        bash = f"command -v brain >/dev/null || exit 0; {command}"
        handler = {"type": "command", "bash": bash, "powershell": command, "timeoutSec": timeout}
        return Hook(event, handler, tools)

    edits = ("edit", "create", "apply_patch", "str_replace_editor")
    hooks = [
        hook("sessionStart", _START),
        hook("preToolUse", _BEFORE, *edits, "bash", "powershell"),
        hook("postToolUse", _AFTER),
        hook("agentStop", _END),
        hook("subagentStop", _END),
        hook("sessionEnd", _END),
    ]
    own = JsonSettings(HOOKS_IN["copilot"], hooks, is_grouped=False, heading={"version": 1})
    needs = "Start it at the root, and trust the folder; with `-p`, pass `--trust-folder`."
    return Client("copilot", "Copilot CLI", (own, _SHARED_SERVERS), needs)


def _gemini() -> Client:
    def hook(event: str, seconds: int, *tools: str) -> Hook:
        return _hook(event, f"{COMMAND} gemini", seconds * 1000, *tools)

    hooks = [
        hook("SessionStart", _START),
        hook("BeforeTool", _BEFORE, "^write_file$", "^replace$", "^run_shell_command$"),
        hook("AfterTool", _AFTER),
        hook("AfterAgent", _END),
        hook("SessionEnd", _END),
    ]
    path = HOOKS_IN["gemini"]
    own = JsonSettings(
        path, hooks, servers="mcpServers", server=_STARTS_SERVER, allows_comments=True
    )
    needs = (
        "Start it at the root, and trust the folder. Its shell switches git's hooks off, so a "
        "commit or a push made by a script file is judged only by the required check."
    )
    off = r'"hooksConfig"\s*:\s*\{[^{}]*"enabled"\s*:\s*false'
    return Client("gemini", "Gemini CLI", (own,), needs, off)


def _opencode(root: str) -> Client:
    source = resources.files(__package__).joinpath("opencode.js").read_text("utf-8")
    has_jsonc = os.path.exists(os.path.join(root, "opencode.jsonc"))
    servers = JsonSettings(
        "opencode.jsonc" if has_jsonc else "opencode.json",
        servers="mcp",
        server={"type": "local", "command": ["brain", "mcp"]},
        heading={"$schema": "https://opencode.ai/config.json"},  # or it adds that itself
        allows_comments=True,
    )
    return Client("opencode", "OpenCode", (Plugin(HOOKS_IN["opencode"], source), servers))


def _cursor() -> Client:
    def hook(event: str, timeout: int, *tools: str) -> Hook:
        return Hook(
            event, {"command": f"{IF_INSTALLED}{COMMAND} cursor", "timeout": timeout}, tools
        )

    tools = ("Shell", "Write", "Edit", "StrReplace", "Delete", "ApplyPatch")
    hooks = [
        hook("sessionStart", _START),
        hook("preToolUse", _BEFORE, *tools),
        hook("postToolUse", _AFTER),
        hook("stop", _END),
        hook("sessionEnd", _END),
    ]
    own = JsonSettings(HOOKS_IN["cursor"], hooks, is_grouped=False, heading={"version": 1})
    servers = JsonSettings(".cursor/mcp.json", servers="mcpServers", server=_STARTS_SERVER)
    needs = (
        "Trust the workspace, and switch the git-brain server on. This follows Cursor's "
        "documentation, and has not been tried in Cursor."
    )
    return Client("cursor", "Cursor", (own, servers), needs)
