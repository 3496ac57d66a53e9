"""Shell commands that are a human's, or that skip git's hooks.

This stops an agent that takes a shortcut. A determined one can write a script, which is what
signatures and the required check are for.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from brain.agents.shell.git_calls import HOOKED, GitCall, git_call, options_of
from brain.agents.shell.programs import (
    HOOK_MANAGERS,
    UNKNOWN,
    ShellCommand,
    brain_arguments,
    makes_a_checkout,
    reached_from,
)
from brain.agents.shell.scripts import commands_in
from brain.core.findings import ERROR, Finding

_HUMAN_STEPS = ("answer", "approve", "revalidate", "run", "resume")
_SEALS_WHAT_IS_APPROVED = r"revalidate( --json)? --approved( --json)?"
_SEALS_NOTHING = r"revalidate( (?!-- )\S+)* --dry-run( .*)?"
_OUR_HOOKS = "pre-(commit|merge-commit|push)|(prepare-)?commit-msg|post-(commit|merge|rewrite)"
_GUARDED_SETTING = rf"(?i:core\.hookspath|brain\.signers|hook\.(git-brain-)?({_OUR_HOOKS}))\b"
_SWITCHES_HOOKS_OFF = (
    r"(?is)HUSKY=0|LEFTHOOK=(0|false)|(SKIP|PREK_SKIP|LEFTHOOK_EXCLUDE)=.*brain.*"
    rf"|BRAIN_HOOK_PROBE=.+|GIT_CONFIG_\w+=.*{_GUARDED_SETTING}.*"
)
_HOOK_FILE = rf"(?is)(.*)\.git/(hooks(/({_OUR_HOOKS}|.*\.legacy|.*[*{UNKNOWN}]))?|brain(/.*)?)"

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
    findings: list[Finding] = []
    is_after_init = False
    for command in commands_in(script):
        is_after_init |= makes_a_checkout(command) and "worktree" not in command.arguments
        findings += _check_brain(brain_arguments(command))
        for how, folder in _ways_round_the_hooks(command):
            is_there = os.path.isdir(folder or "")
            is_the_new_repository = is_after_init and folder is not None and not is_there
            if not is_the_new_repository and is_guarded(folder if folder and is_there else ""):
                findings.append(_skips_hooks(how))
    return list(dict.fromkeys(findings))


def _ways_round_the_hooks(command: ShellCommand) -> Iterator[tuple[str, str | None]]:
    """Each with the folder that it holds for, or None if it holds for all."""
    program, call = command.program, git_call(command.arguments)
    if program == "export" or (program == "git" and call.command in HOOKED):
        for word in (each for each in command.lead if re.fullmatch(_SWITCHES_HOOKS_OFF, each)):
            yield word.partition("=")[0], None if program == "export" else command.folder
    if program == "git":
        is_everywhere = options_of(call).has("global", "system")
        yield from ((how, None if is_everywhere else command.folder) for how in _git_s_ways(call))
    elif program in HOOK_MANAGERS and "uninstall" in command.arguments:
        yield f"{program} uninstall", command.folder
    elif re.match("(agent )?uninstall", " ".join(_step(brain_arguments(command)))):
        yield "uninstalling", command.folder
    for word in _files_disabled(command):
        path = reached_from(command.folder, word)
        if found := re.fullmatch(_HOOK_FILE, os.path.realpath(path) if path else word):
            yield "changing git's hook files", reached_from(command.folder, found[1] or ".")


def _git_s_ways(call: GitCall) -> Iterator[str]:
    options = options_of(call)
    if call.command in HOOKED and any(re.search(_GUARDED_SETTING, s) for s in call.settings):
        yield "overriding that setting"
    if call.command in HOOKED and options.has("no-verify"):
        yield "--no-verify"
    if call.command == "config" and not options.has("get", "get-all", "get-regexp"):
        operands = options.named
        is_removal = options.has("unset", "unset-all", "remove-section") or "unset" in operands[:1]
        keys = operands if is_removal or "remove-section" in operands else operands[:-1]
        if any(re.match(_GUARDED_SETTING, key) for key in keys):
            yield "changing that setting"


def _files_disabled(command: ShellCommand) -> list[str]:
    program, arguments = command.program, command.arguments
    operands = [word for word in arguments if not word.startswith("-")]
    if program == "chmod" and any(re.fullmatch(r"[ugoa]*\+r?w?x|0?7[0-7]{2}", w) for w in operands):
        operands = []
    elif program in ("cp", "ln"):
        operands = [word for word in operands[-1:] if not re.search("hooks/?$", word)]
    elif program not in ("rm", "mv", "chmod", "unlink", "truncate"):
        is_in_place = program == "sed" and any(re.match("-i|--in", word) for word in arguments)
        operands = operands if is_in_place or (program == "tee" and "-a" not in arguments) else []
    return [*operands, *command.overwrites]


def _step(arguments: Sequence[str]) -> list[str]:
    words = [word for word in arguments if not word.startswith("-") and word != "brain"]
    return [] if {"-h", "--help"} & set(arguments) else words


def _check_brain(arguments: Sequence[str]) -> Iterator[Finding]:
    if not (words := _step(arguments)):
        return
    if re.fullmatch(f"{_SEALS_WHAT_IS_APPROVED}|{_SEALS_NOTHING}", " ".join(arguments)):
        return
    if _releases_for_another(words, arguments):
        yield _FREES_ANOTHER
    elif words[0] in _HUMAN_STEPS:
        yield Finding("human-step", ERROR, f"`brain {words[0]}` is a human's step", _A_HUMAN_S)
    elif words[:2] in (["task", "cancel"], ["task", "close"]):
        yield Finding("human-step", ERROR, "ending a task is a human's step", _A_HUMAN_S)
    elif words[0] == "ui" and any(word.startswith("--a") for word in arguments):
        yield Finding("human-step", ERROR, "answering on the page is a human's step", _A_HUMAN_S)


def _releases_for_another(words: Sequence[str], arguments: Sequence[str]) -> bool:
    if words[:2] == ["call", "claims.release"]:
        return "-" in arguments or any(re.search(f"session|{UNKNOWN}", w) for w in words[2:])
    return words[0] == "release" and any(re.match("--s", word) for word in arguments)


def _skips_hooks(how: str) -> Finding:
    message = f"{how} would get round git-brain's checks"
    return Finding("skips-hooks", ERROR, message, _KEEP_THE_HOOKS)
