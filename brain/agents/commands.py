"""Setting an agent client up, and serving it."""

import contextlib
import os
from dataclasses import dataclass, field
from typing import Annotated

from brain.agents.hook import main
from brain.agents.locating import repository_at
from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, command
from brain.commands.support import inputs
from brain.commands.support.report import Report, Verbatim
from brain.commands.support.sources import missing_extra
from brain.config.agent_hooks import CLAUDE_LOCAL, HOOKS_IN
from brain.config.in_force import working_policy
from brain.context.work_tree import WorkTreeEntries
from brain.core.errors import BadInput, BrainError
from brain.core.findings import INFO, WARNING, Finding
from brain.core.records import Json
from brain.core.text import listed, shell_words
from brain.git.repository import Repository
from brain.github import workflows
from brain.github.origins import ActionSource
from brain.setup.agents import cloud, installation
from brain.setup.agents.checks import guarded_clients, still_needed
from brain.setup.agents.clients import Client, all_clients, has_mcp
from brain.setup.hooks.installation import ensure_guarded
from brain.workspace.workspace import Workspace

_PARAGRAPH = """\
This repository uses git-brain. Before a larger change, run `brain claim` with its paths and an
`--intent`; if it is refused, do the step that it names. Read `brain inbox` between steps, and run
`brain end` when you finish. Never skip git's hooks. `brain answer`, `approve` and `revalidate` are
for humans: ask with `brain ask`."""
_ABOUT_THE_CLOUD = (
    "Cloud agents install git-brain once these files are on the default branch. One that may push "
    "only its own branch cannot claim or ask: that branch is its claim."
)


@dataclass
class Clients(Input):
    clients: Annotated[
        list[str], Argument(f"of {', '.join(HOOKS_IN)}; by default, claude", "CLIENT")
    ] = field(default_factory=list)


@dataclass
class Install(Clients):
    cloud: Annotated[bool, Option("also have each one's cloud agent install git-brain")] = False
    source: Annotated[
        str, Option("where those get it, if this install does not say", "OWNER/REPO@REF")
    ] = ""


@dataclass
class HookCall(Input):
    client: Annotated[str, Argument("whose event it is; by default, Claude Code's")] = ""
    event: Annotated[str, Argument("its name, for a client that does not send one")] = ""


@command("agent install")
def install(given: Install) -> Report:
    """Add our hooks and MCP server to this project's settings for those clients."""
    repo = Repository()
    script = cloud.script(_source(given.source)) if given.cloud or given.source else ""
    changed = installation.install(repo, clients := _named(repo, given), script)
    findings = ensure_guarded(repo)
    findings += [finding for finding in still_needed(repo, clients) if finding.severity != INFO]
    findings += _need_a_seal(repo, changed)
    if not has_mcp():
        findings.append(missing_extra("mcp").finding._replace(severity=WARNING))
    updated = [f"Updated {path}" for path in changed]
    body: list[str | Verbatim] = [*(updated or ["Nothing needed changing."])]
    if CLAUDE_LOCAL in changed and repo.is_ignored(CLAUDE_LOCAL):
        body.append(f"{CLAUDE_LOCAL} is for this clone alone, and git ignores it.")
    body += ["", *(f"{client.title}: {client.needs or 'ready.'}" for client in clients)]
    body += ["", _ABOUT_THE_CLOUD] if script else []
    if script and any(client.name == "codex" for client in clients):
        body += [
            "",
            "Codex's cloud has no such file. Add this to its setup script:",
            Verbatim(script),
        ]
    body += ["", "For agents that have no hooks, you could add this to AGENTS.md:", "", _PARAGRAPH]
    return Report(_files(repo, changed) | {"paragraph": _PARAGRAPH}, body, findings)


@command("agent uninstall")
def uninstall(given: Clients) -> Report:
    """Take our hooks and MCP server out again."""
    repo = Repository()
    changed = installation.uninstall(repo, _named(repo, given))
    body = [f"Removed git-brain from {path}" for path in changed]
    body = body or ["There was nothing to remove."]
    if others := guarded_clients(repo):
        body.append(f"Still set up: {', '.join(client.name for client in others)}.")
    return Report(_files(repo, changed), body, _need_a_seal(repo, changed))


@command("agent hook")
def hook(given: HookCall) -> None:
    """Answer one of a client's events, read from standard input."""
    raise SystemExit(main(given.client, given.event))


@command("mcp")
def mcp(given: inputs.Nothing) -> None:
    """Serve the tools over MCP, on standard input and output."""
    if not has_mcp():
        raise missing_extra("mcp")
    with contextlib.suppress(BrainError):  # each call says what is wrong
        if os.path.isdir(project := os.environ.get("CLAUDE_PROJECT_DIR", "")):
            os.chdir(os.curdir if repository_at(os.curdir) else project)

    from brain.agents.mcp_server import serve  # an optional extra

    serve()


def _named(repo: Repository, given: Clients) -> list[Client]:
    known = all_clients(repo.root)
    typed = [name for word in given.clients for name in word.lower().split(",") if name]
    return [known[inputs.choice(n, known, "client")] for n in dict.fromkeys(typed or ["claude"])]


def _source(typed: str) -> ActionSource:
    if (
        source := workflows.parse_source(typed, "--source")
        if typed
        else workflows.installed_source()
    ):
        return source
    message = "this install does not say where git-brain is on GitHub, so no cloud agent can get it"
    raise BadInput("usage", message, "Name its repository and a tag with --source OWNER/REPO@REF.")


def _need_a_seal(repo: Repository, changed: list[str]) -> list[Finding]:
    paths = [path for path in changed if not repo.is_ignored(path)]
    try:
        work_tree = WorkTreeEntries(workspace := Workspace(repo, working_policy(repo)))
        entries = list(map(work_tree.verifier.inspect, filter(work_tree.files.exists, paths)))
    except BrainError:  # the commit says what is wrong
        return []
    is_required = workspace.policy.require_seal
    due = [e.path for e in entries if not e.is_verified and (e.is_enforced or is_required)]
    message = f"this change needs a new seal before it can be committed: {listed(due, len(due))}"
    hint = f"A human runs `brain revalidate {shell_words(*due)}`."
    return [Finding("needs-seal", WARNING, message, hint)] if due else []


def _files(repo: Repository, changed: list[str]) -> Json:
    """`written` are those to commit. An ignored file is never among them."""
    local = [path for path in changed if path == CLAUDE_LOCAL or repo.is_ignored(path)]
    return {"written": [path for path in changed if path not in local], "local": local}
