"""agent install, agent uninstall, mcp, ui, completion"""

import importlib.util
import os
import shutil
from argparse import Namespace

from brain.agent import settings
from brain.cli import output
from brain.cli.commands.sources import workspace_if_any
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.core.text import shell_words
from brain.git.repository import Repository
from brain.setup.hooks.installation import ensure_guarded
from brain.tools.report import Report, Verbatim

_PARAGRAPH = """\
This repository uses git-brain. Before a larger change, run `brain claim` with its paths and an
`--intent`; if it is refused, do the step that it names. Read `brain inbox` between steps, and run
`brain end` when you finish. Never skip git's hooks. `brain answer`, `approve` and `revalidate` are
for humans: ask with `brain ask`."""


def install(args: Namespace) -> Report:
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
        findings.append(_missing_extra("mcp").finding._replace(severity=WARNING))
    body = [f"Updated {path}" for path in written] or ["Claude Code is set up already."]
    body += ["", "For agents that have no hooks, you could add this to AGENTS.md:", "", _PARAGRAPH]
    return Report({"written": written, "paragraph": _PARAGRAPH}, body, findings)


def uninstall(args: Namespace) -> Report:
    written = settings.uninstall(Repository())
    body = [f"Removed git-brain from {path}" for path in written] or [
        "There was nothing to remove."
    ]
    return Report({"written": written}, body)


def hook(args: Namespace) -> None:
    from brain.agent.hook import main

    raise SystemExit(main())


def mcp(args: Namespace) -> None:
    if importlib.util.find_spec("mcp") is None:
        raise _missing_extra("mcp")
    if workspace_if_any() is None and os.path.isdir(
        project := os.environ.get("CLAUDE_PROJECT_DIR", "")
    ):
        os.chdir(project)

    from brain.agent.mcp_server import serve

    serve()


def ui(args: Namespace) -> None:
    if importlib.util.find_spec("flask") is None:
        raise _missing_extra("ui")
    Repository()

    from brain.web.server import serve

    def announce(url: str) -> None:
        report = Report({"url": url}, [f"Open {url}", "Ctrl-C stops it."])
        if "json" in args:
            output.print_json(report, indent=None)
        else:
            output.print_text(report)

    serve(args.port, announce)


def completion(args: Namespace) -> Report:
    import argcomplete

    script = argcomplete.shellcode(["brain"], shell=args.shell)
    return Report({"script": script}, [Verbatim(script)])


def _missing_extra(extra: str) -> BadInput:
    install = f"pip install {shell_words(f'git-brain[{extra}]')}"
    return BadInput("extra-missing", f"`brain {shell_words(extra)}` needs an extra: {install}")
