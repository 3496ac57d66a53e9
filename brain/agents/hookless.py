"""Judging commits and pushes in a client whose shell switches git's hooks off.

The command is given git-brain's hooks, and none of the repository's others, which the client meant
to keep out. Where its outcome is plain beforehand, a refusal does not wait for it to run.
"""

import contextlib
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from brain.agents.events import ClientEvent
from brain.agents.locating import repositories_of, repository_at
from brain.agents.shell.git_calls import HOOKED, GitCall, git_call, options_of
from brain.agents.shell.programs import UNKNOWN, ShellCommand
from brain.agents.shell.scripts import commands_in
from brain.core.errors import BrainError, Refused
from brain.core.findings import ERROR, Finding
from brain.gate.commit import check_commit, workspace_at_head
from brain.git.repository import Repository

_PLAIN_ADD = f"-A|-u|-f|--|--all|--update|--force|(?!-)[^{UNKNOWN}]+"
_PLAIN_COMMIT = {"all", "message", "q", "quiet", "s", "signoff"}
_PLAIN_PUSH = ("-u", "-q", "--set-upstream", "--quiet")


def with_our_hooks(script: str, event: ClientEvent) -> str:
    """As an option of each such git command, so that a user's list of allowed programs holds."""
    if "git" not in script or not (repos := repositories_of(event)):
        return script
    repo = repos[0]  # its hook files find the launcher of whichever clone they run in
    setting = f"core.hooksPath={repo.clone_file('hooks/alone')}"

    def unguarded(text: str) -> int:
        return sum(f"-c{setting}" not in call.settings for call in _hooked(text))

    def guarded(text: str) -> int:
        return sum(f"-c{setting}" in call.settings for call in _hooked(text))

    if not (unguarded(script) and _write_hooks(repo)):
        return script
    # The word may also be part of a message. Reading the result again tells.
    for word in reversed(list(re.finditer(r"\bgit(\.exe)?(?=\s)", script))):
        attempt = f"{script[: word.end()]} -c {shlex.quote(setting)}{script[word.end() :]}"
        script = attempt if guarded(attempt) > guarded(script) else script
    if unguarded(script):
        message = "this client switches git's hooks off, and git-brain cannot put its own back here"
        raise Refused("skips-hooks", message, "Run git as a plain command, outside any quotes.")
    return script


def foresee(script: str) -> list[Finding]:
    """The errors of its first commit or push, if nothing but `git add` comes before."""
    added: list[GitCall] = []
    with contextlib.suppress(BrainError, OSError):  # the hooks say what is wrong
        for command in commands_in(script):
            if (command.program, *command.arguments, *command.overwrites) == (
                "cat",
            ):  # of a message's here-document
                continue
            if not (call := _plain_git(command)):
                break
            if call.command == "add" and all(re.fullmatch(_PLAIN_ADD, w) for w in call.words):
                added.append(call)
                continue
            if call.command in ("commit", "push") and (repo := repository_at(".")):
                is_push = call.command == "push"
                found = _push(repo, call.words) if is_push else _commit(repo, added, call)
                return [finding for finding in found if finding.severity == ERROR]
            break
    return []


def _commit(repo: Repository, added: list[GitCall], call: GitCall) -> list[Finding]:
    """The commit is judged on a copy of the index."""
    options = options_of(call)
    if options.named or not options.given.keys() <= _PLAIN_COMMIT:
        return []
    steps = [each.words for each in added] + [["--update"]] * options.has("all")
    with tempfile.TemporaryDirectory(prefix="brain-") as folder:
        repo.index_environment = {"GIT_INDEX_FILE": shutil.copy2(f"{repo.git_dir}/index", folder)}
        for step in steps:
            repo.git("-C", os.getcwd(), "add", *step, env=repo.index_environment)
        return check_commit(workspace_at_head(repo))[0]


def _push(repo: Repository, options: list[str]) -> list[Finding]:
    from brain.gate.push import PushedRef, check_push

    branch, named = repo.branch(), [word for word in options if word not in _PLAIN_PUSH]
    ref, remote = f"refs/heads/{branch}", repo.setting(f"branch.{branch}.remote")
    if len(named) < 2 and repo.setting(f"branch.{branch}.merge") == ref:
        named = [*(named or [remote]), branch]
    if not branch or named[1:] not in ([branch], ["HEAD"]) or named[0] not in repo.remotes():
        return []
    return check_push(repo, [PushedRef(ref, ref, ref)], named[0])


def _plain_git(command: ShellCommand) -> GitCall | None:
    call = git_call(command.arguments)
    return call if command.program == "git" and not (command.lead or call.settings) else None


def _hooked(script: str) -> Iterator[GitCall]:
    for command in (each for each in commands_in(script) if each.program == "git"):
        call = git_call(command.arguments)
        if call.command in HOOKED and (
            not os.path.isdir(command.folder) or _uses_git_brain(command.folder)
        ):
            yield call


@cache
def _uses_git_brain(folder: str) -> bool:
    return repository_at(folder, offline=True) is not None


def _write_hooks(repo: Repository) -> bool:
    from brain.setup.hooks import installation, launchers, scripts

    if is_installed := launchers.are_installed(repo):
        for hook in installation.HOOKS:
            scripts.add_block(Path(repo.clone_file(f"hooks/alone/{hook}")), hook)
    return is_installed
