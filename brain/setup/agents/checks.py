"""Which clients are guarded here, and what each still needs."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence

from brain.config.agent_hooks import CLAUDE_LOCAL, hooks_lost
from brain.core import files
from brain.core.encoding import decode_leniently
from brain.core.findings import INFO, WARNING, Finding
from brain.core.text import listed, shell_words
from brain.gate.rules.agent_hooks import hooks_in
from brain.git.repository import Repository
from brain.setup.agents import installation
from brain.setup.agents.clients import Client, all_clients

_NOT_ON_PATH = Finding(
    "not-on-path",
    WARNING,
    "`brain` is not on PATH, so clients' hooks do nothing and edits are not checked",
    "Install it with pipx or uv tool.",
)


def guarded_clients(repo: Repository) -> list[Client]:
    return [c for c in all_clients(repo.root).values() if installation.is_installed(repo, c)]


def describe_clients(repo: Repository) -> str:
    if titles := [client.title for client in guarded_clients(repo)]:
        return f"guarded: {listed(titles, len(titles))}"
    return "none is guarded before its edits; see `brain agent install --help`"


def check_agents(repo: Repository) -> Iterator[Finding]:
    guarded = guarded_clients(repo)
    for client in all_clients(repo.root).values():
        hint = f"Run `brain agent install {shell_words(client.name)}`."
        missing = installation.incomplete(repo, client) if client in guarded else []
        if missing == [CLAUDE_LOCAL]:
            # The main worktree's serves the others too.
            main = os.path.join(os.path.dirname(repo.common_dir), CLAUDE_LOCAL)
            if repo.git_dir == repo.common_dir or not os.path.exists(main):
                message = f"in this clone, {client.title} is guarded only if it starts at the root"
                yield Finding("agent-incomplete", INFO, message, hint)
        elif missing:
            message = f"what {client.title} needs is missing or outdated in {listed(missing)}"
            yield Finding("agent-incomplete", WARNING, message, hint)
        elif client not in guarded and _has_lost_its_hooks(repo, client, guarded):
            yield hooks_lost(client.name)
        elif client not in guarded and os.path.isdir(os.path.join(repo.root, f".{client.name}")):
            message = f"{client.title} has settings here, but is not stopped before an edit"
            yield Finding("agent-unguarded", INFO, message, hint)
    yield from still_needed(repo, guarded)


def still_needed(repo: Repository, clients: Sequence[Client]) -> Iterator[Finding]:
    for client in clients:
        yield Finding("agent-guarded", INFO, f"{client.title} is set up", client.needs)
        for path in (each.path for each in client.settings):
            yield from _obstacles(repo, client, path)
    if clients and shutil.which("brain") is None:
        yield _NOT_ON_PATH


def _has_lost_its_hooks(repo: Repository, client: Client, guarded: list[Client]) -> bool:
    """`uninstall` would have taken the rest of what was installed with them."""
    hooks, *rest = client.settings
    explained = {each.path for other in guarded for each in other.settings}
    # A server may have been entered by hand, and the file that Copilot shares is Claude Code's.
    if client.name == "copilot" or not os.path.exists(os.path.join(repo.root, hooks.path)):
        rest = []
    return (
        installation.was_installed(repo, client)
        or hooks_in(repo, repo.objects.file(repo.head(), hooks.path)) > 0
        or any(installation.has_ours(repo, each) for each in rest if each.path not in explained)
    )


def _obstacles(repo: Repository, client: Client, path: str) -> Iterator[Finding]:
    text = decode_leniently(files.read_bytes(os.path.join(repo.root, path)) or b"")
    if client.off_switch and (switch := re.search(client.off_switch, text)):
        message = f"{client.title} runs no hooks, because of {' '.join(switch[0].split())}"
        yield Finding("agent-hooks-off", WARNING, message, "Remove that setting.", path)
    if text and path != CLAUDE_LOCAL and repo.is_ignored(path):
        message = "git ignores this file, so it guards no other worktree or clone"
        # It may be ignored because it holds a token, so nobody is told to commit it.
        hint = f"Run `brain agent install {shell_words(client.name)}` in each of them."
        yield Finding("agent-settings-ignored", WARNING, message, hint, path)
