"""Which program a command's words come down to, whatever starts it.

Wrappers are too many to list, so any program counts as one unless it is known to take text.
"""

import os
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from brain.agents.shell.git_calls import git_call

UNKNOWN = "\uffff"
"""Stands in a word for what only the shell will know."""
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
HOOK_MANAGERS = ("pre-commit", "pre_commit", "prek", "lefthook")

_ANYWHERE = ("git", "brain", "git-brain", *HOOK_MANAGERS, *SHELLS)
_PLAIN_WRAPPERS = r"command|builtin|exec|env|sudo|doas|time|timeout|nice|nohup|xargs|rtk|-.*|\d+\w?"
_TAKES_TEXT_OR_RUNS_ELSEWHERE = (
    r"echo|printf|[ef]?grep|rg|ag|man|tldr|which|type|cat|ls|head|tail|less|sed|awk|jq|gh|glab|curl"
    r"|cd|pushd|touch|mkdir|rm|mv|cp|ln|chmod|unlink|truncate|tee|apt(-get)?|brew|ssh|docker|podman"
    r"|kubectl"
)
_RUNS_A_STRING = ("su", "runuser", "script", "flock", "nix-shell", "env", "mise", "npx", "watch")
_ELSEWHERE = r"GIT_DIR=|GIT_WORK_TREE=|--git-dir|--work-tree"


class ShellCommand(NamedTuple):
    lead: Sequence[str]
    """The words before its program: variables, and wrappers such as `env`."""
    program: str
    arguments: Sequence[str] = ()
    folder: str = ""
    """Where it acts, which may not exist yet. Empty if that cannot be told."""
    overwrites: Sequence[str] = ()
    """The files that its redirections empty."""


def identify(words: Sequence[str], folder: str) -> ShellCommand:
    names = [re.split(r"[/\\]|^-m", word)[-1].lower().removesuffix(".exe") for word in words]
    places = [place for place, word in enumerate(words) if not re.match(r"\w+=", word)]
    place = next((n for n in places if not re.fullmatch(_PLAIN_WRAPPERS, words[n])), len(words))
    for later in (n for n in places if n >= place):
        if re.fullmatch(_TAKES_TEXT_OR_RUNS_ELSEWHERE, names[later]):
            break
        # The first `git` of `sudo -u git git commit` is a user.
        if names[later] in _ANYWHERE and names[later + 1 : later + 2] not in (["git"], ["--"]):
            place = later
            break
    lead, arguments = words[:place], list(words[place + 1 :])
    if {"xargs", "find"} & set(names[:place]):
        arguments = [word.replace("{}", UNKNOWN) for word in arguments] + [UNKNOWN]
    command = ShellCommand(lead, "".join(names[place : place + 1]), arguments)
    return command._replace(folder=_acts_in(command, folder))


def script_given_to_a_wrapper(command: ShellCommand) -> str:
    words = [*command.lead, command.program, *command.arguments]
    if not set(_RUNS_A_STRING) & {*command.lead, command.program} or command.program in _ANYWHERE:
        return ""
    if command.program == "watch":
        return words[-1]
    options = ("-c", "-S", "--run", "--command", "--call")
    return next((word for option, word in pairwise(words) if option in options), "")


def reached_from(folder: str, path: str) -> str:
    """Empty if only the shell could tell."""
    is_plain = path and UNKNOWN not in path
    return os.path.join(folder, path) if is_plain and (folder or os.path.isabs(path)) else ""


def brain_arguments(command: ShellCommand) -> Sequence[str]:
    """Returns what it passes to `brain`, `git brain` or `python -m brain`, if it runs one."""
    if command.program == "git" and (call := git_call(command.arguments)).command == "brain":
        return call.words
    return command.arguments if command.program in ("brain", "git-brain") else ()


def makes_a_checkout(command: ShellCommand) -> bool:
    call = git_call(command.arguments)
    is_worktree = (call.command, *call.words[:1]) == ("worktree", "add")
    return command.program == "git" and (call.command in ("init", "clone") or is_worktree)


def _acts_in(command: ShellCommand, folder: str) -> str:
    settings = git_call(command.arguments).settings if command.program == "git" else []
    if any(re.match(_ELSEWHERE, word) for word in (*command.lead, *settings)):
        return ""
    for word, following in pairwise([*command.lead, ""]):
        if option := re.fullmatch(r"(?:-C|--(?:chdir|directory|cd)=?)(.*)", word):
            folder = reached_from(folder, option[1] or following)
    for setting in settings:
        folder = reached_from(folder, setting[2:] or ".") if setting.startswith("-C") else folder
    return folder
