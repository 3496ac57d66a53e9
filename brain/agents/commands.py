"""Setting an agent client up, and serving it."""

import importlib.util
import os
import shutil

from brain.agents.claude import settings
from brain.agents.claude.hook import main
from brain.commands.registry import command
from brain.commands.support import inputs
from brain.commands.support.report import Report
from brain.commands.support.sources import missing_extra, workspace_if_any
from brain.core.findings import WARNING, Finding
from brain.git.repository import Repository
from brain.setup.hooks.installation import ensure_guarded

_PARAGRAPH = """\
This repository uses git-brain. Before a larger change, run `brain claim` with its paths and an
`--intent`; if it is refused, do the step that it names. Read `brain inbox` between steps, and run
`brain end` when you finish. Never skip git's hooks. `brain answer`, `approve` and `revalidate` are
for humans: ask with `brain ask`."""


@command("agent install")
def install(given: inputs.Nothing) -> Report:
    """Add our hooks and MCP server to this project's settings."""
    repo = Repository()
    written = settings.install(repo)
    findings = ensure_guarded(repo)
    if shutil.which("brain") is None:
        message = (
            "`brain` is not on PATH, and Claude Code lets an edit through if a hook cannot start"
        )
        findings.append(
            Finding("not-on-path", WARNING, message, "Install it with pipx or uv tool.")
        )
    if importlib.util.find_spec("mcp") is None:
        findings.append(missing_extra("mcp").finding._replace(severity=WARNING))
    body = [f"Updated {path}" for path in written] or ["Claude Code is set up already."]
    body += ["", "For agents that have no hooks, you could add this to AGENTS.md:", "", _PARAGRAPH]
    return Report({"written": written, "paragraph": _PARAGRAPH}, body, findings)


@command("agent uninstall")
def uninstall(given: inputs.Nothing) -> Report:
    """Take our hooks and MCP server out again."""
    written = settings.uninstall(Repository())
    body = [f"Removed git-brain from {path}" for path in written] or [
        "There was nothing to remove."
    ]
    return Report({"written": written}, body)


@command("agent hook")
def hook(given: inputs.Nothing) -> None:
    """Answer one of Claude Code's events, read from standard input."""
    raise SystemExit(main())


@command("mcp")
def mcp(given: inputs.Nothing) -> None:
    """Serve the tools over MCP, on standard input and output."""
    if importlib.util.find_spec("mcp") is None:
        raise missing_extra("mcp")
    if workspace_if_any() is None and os.path.isdir(
        project := os.environ.get("CLAUDE_PROJECT_DIR", "")
    ):
        os.chdir(project)

    from brain.agents.mcp_server import serve  # an optional extra

    serve()
