"""Shell commands that are a human's, or that skip git's hooks.

This stops an agent that takes a shortcut. A determined one can write a script, which is what
signatures and the required check are for.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from brain.agents.shell import (
    HOOKED,
    ShellCommand,
    brain_arguments,
    commands_in,
    git_call,
    reached_from,
)
from brain.core.findings import ERROR, Finding

_HUMAN_STEPS = ("answer", "approve", "revalidate", "run", "resume")
_SEALS_WHAT_IS_APPROVED = r"revalidate( --json)? --approved( --json)?( \d?>>? ?[^\s#]*)*"
_SEALS_NOTHING = r"revalidate( (?!-- )[^\s#<>]+)* --dry-run( .*)?"
_TAKES_TEXT = ("-m", "-F", "-C", "-c", "-t", "--message", "--file", "--author", "--trailer")
_ONLY_READS = ("status", "log", "diff", "show", "ls-files", "rev-parse", "fetch", "clone")
_GUARDED_SETTING = r"(?i)(core\.hookspath|brain\.signers)\b"
_SWITCHES_HOOKS_OFF = (
    r"(?is)HUSKY=0|SKIP=.*brain.*|BRAIN_HOOK_PROBE=.+|GIT_CONFIG_\w+=.*hookspath.*"
)

_HOOK_FILES = r"\.git/(hooks|brain)\b"
_SKIPS_HOOKS = "skips-hooks"

_A_HUMAN_S = (
    "Say what you need with `brain ask`, then go on with something else; a human does this."
)
_KEEP_THE_HOOKS = (
    "Run it with the hooks. If one refuses, do the step that it names, or ask a human."
)
_FREES_ANOTHER = Finding(
    "frees-another", ERROR, "this frees another session's claim", "A human confirms it."
)


def check_command(script: str, is_guarded: Callable[[str], bool] = lambda _: True) -> list[Finding]:
    """Hooks may be skipped in a folder that is not guarded. An unknown folder is passed as ""."""
    findings, makes_a_repository = [], False
    for command in commands_in(script):
        if command.program == "git" and git_call(command.arguments).command in ("init", "clone"):
            makes_a_repository = True
        for finding in _check(command):
            folders = _affected_by(command, is_after_init=makes_a_repository)
            if finding.code != _SKIPS_HOOKS or any(map(is_guarded, folders)):
                findings.append(finding)
    return list(dict.fromkeys(findings))


def _affected_by(command: ShellCommand, *, is_after_init: bool) -> list[str]:
    """A folder that is not there yet is taken for the new repository, if the script makes one."""
    if command.words[0] == "export" or {"--global", "--system"} & set(command.arguments):
        return [""]
    folders = [command.folder]
    if command.program != "git" and _disables_hooks(command.arguments):
        found = (re.search(f"(.*){_HOOK_FILES}", word) for word in command.arguments)
        folders = [reached_from(command.folder, each[1] or os.curdir) for each in found if each]
    known = [folder for folder in folders if os.path.isdir(folder)]
    return known if is_after_init or known == folders else [*known, ""]


def _check(command: ShellCommand) -> Iterator[Finding]:
    name, arguments = command.program, command.arguments
    if command.words[0] == "export" or any(w.rpartition("/")[2] == "git" for w in command.words):
        switches = (word for word in command.lead if re.fullmatch(_SWITCHES_HOOKS_OFF, word))
        yield from (_skips_hooks(word.partition("=")[0]) for word in switches)
    if name == "git":
        yield from _check_git(arguments)
    elif name in ("pre-commit", "prek") and "uninstall" in arguments:
        yield _skips_hooks(f"{name} uninstall")
    elif name in ("rm", "mv", "chmod", "unlink") and _disables_hooks(arguments):
        yield _skips_hooks(f"{name} on git's hooks")
    yield from _check_brain(brain_arguments(command))


def _disables_hooks(arguments: Sequence[str]) -> bool:
    is_enabling = any(re.fullmatch(r"[ugoa]*\+x|7[0-7]{2}", word) for word in arguments)
    return not is_enabling and any(re.search(_HOOK_FILES, word) for word in arguments)


def _check_brain(arguments: Sequence[str]) -> Iterator[Finding]:
    words = [word for word in arguments if not word.startswith("-") and word != "brain"]
    if not words or {"-h", "--help"} & set(arguments):
        return
    if re.fullmatch(f"{_SEALS_WHAT_IS_APPROVED}|{_SEALS_NOTHING}", " ".join(arguments)):
        return
    if _releases_for_another(words, arguments):
        yield _FREES_ANOTHER
    elif words[0] in _HUMAN_STEPS:
        yield Finding("human-step", ERROR, f"`brain {words[0]}` is a human's step", _A_HUMAN_S)
    elif words[:2] == ["task", "cancel"]:
        yield Finding("human-step", ERROR, "cancelling a task is a human's step", _A_HUMAN_S)
    elif words[0] == "ui" and any(word.startswith("--a") for word in arguments):
        yield Finding("human-step", ERROR, "answering on the page is a human's step", _A_HUMAN_S)
    elif words[0] == "uninstall" or words[:2] == ["agent", "uninstall"]:
        yield _skips_hooks("uninstalling")


def _releases_for_another(words: Sequence[str], arguments: Sequence[str]) -> bool:
    if words[:2] == ["call", "claims.release"]:
        return "-" in arguments or any("session" in word for word in words[2:])
    return words[0] == "release" and any(re.match("--s", word) for word in arguments)


def _check_git(arguments: Sequence[str]) -> Iterator[Finding]:
    settings, command, options = git_call(arguments)
    overrides = any(re.search(_GUARDED_SETTING, setting) for setting in settings)
    if overrides and command not in _ONLY_READS:
        yield _skips_hooks("overriding that setting")
    if command == "config" and _changes_guarded_setting(options):
        yield _skips_hooks("changing that setting")
    elif command in HOOKED and _has_no_verify(command, options):
        yield _skips_hooks("--no-verify")


def _changes_guarded_setting(options: Sequence[str]) -> bool:
    for word, following in pairwise([*options, "--"]):
        if re.match(_GUARDED_SETTING, word):
            has_value = not re.match(r"-|\d?>", following)
            return has_value or any("unset" in option for option in options)
    return False


def _has_no_verify(command: str, options: Sequence[str]) -> bool:
    is_text = False
    for word in options:
        if word == "--" and not is_text:
            break
        # Git takes any unambiguous abbreviation, and -n among other letters of `commit`.
        is_long = len(word) >= len("--no-veri") and "--no-verify".startswith(word)
        is_short = command == "commit" and re.match(r"-[aeiopqsvz]*n", word)
        if not is_text and (is_long or is_short):
            return True
        is_text = not is_text and bool(re.fullmatch(r"-[a-z]*[mF]", word) or word in _TAKES_TEXT)
    return False


def _skips_hooks(how: str) -> Finding:
    return Finding(
        _SKIPS_HOOKS, ERROR, f"{how} would get round git-brain's checks", _KEEP_THE_HOOKS
    )
