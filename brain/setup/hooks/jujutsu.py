"""Jujutsu shares a git repository without running its hooks."""

import json
import os
import subprocess

from brain.core.findings import WARNING, Finding
from brain.core.text import shell_words
from brain.git.repository import Repository
from brain.workspace.identity import Identity


def warnings(repo: Repository) -> list[Finding]:
    if not os.path.isdir(os.path.join(repo.root, ".jj")):
        return []
    message = (
        "jj runs no git hook: its commits and pushes are neither checked nor labelled with their "
        "session. Only the pull request check holds, and it refuses unlabelled work in a claim"
    )
    hint = "Run `brain start`, then `brain doctor` for the command that has jj label your commits."
    session = Identity(repo).session
    if session and session in _trailers(repo):
        message = "jj runs no git hook, so only the pull request check judges what it pushes"
        hint = "It labels your commits. Before you push, run `brain renew`, which records them."
    elif session:
        # A string of jj's template language, inside one of TOML.
        template = json.dumps(json.dumps(f"Brain-Session: {session}", ensure_ascii=False))
        hint = (
            "Have jj label your commits, and again for each new session: "
            f"`jj config set --repo templates.commit_trailers {shell_words(template)}`. "
            "Before you push, run `brain renew`, which records your work."
        )
    return [Finding("jj-runs-no-hooks", WARNING, message, hint)]


def _trailers(repo: Repository) -> str:
    command = ("jj", "--ignore-working-copy", "config", "get", "templates.commit_trailers")
    try:
        return subprocess.run(command, cwd=repo.root, capture_output=True, text=True).stdout
    except OSError:
        return ""
