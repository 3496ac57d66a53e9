"""A git command's words, read as git reads them: abbreviated, bundled and in any order."""

import re
from collections.abc import Sequence
from typing import NamedTuple

HOOKED = ("commit", "merge", "pull", "push", "rebase", "am", "cherry-pick", "revert")
"""Git's commands that run our hooks."""

_OWN_OPTION_WITH_A_VALUE = r"-[Cc]|--(git-dir|work-tree|namespace|config-env|attr-source)"
_PATHS = "pathspec-from-file="
_STRATEGY = "no-verify s/strategy= X/strategy-option= S/gpg-sign? abort skip continue quit"
_AUTOSTASH = f"{_STRATEGY} autostash no-autostash"
# Those that matter here, and those whose value could be taken for something else.
# After `=` comes a value, and after `?` a value only if it is attached.
_OPTIONS = {
    "add": f"A/all u/update n/dry-run f/force N/intent-to-add chmod= {_PATHS}",
    "am": "n/no-verify abort skip continue",
    "apply": "R/reverse cached check",
    "branch": "d/delete D f/force m/move M c/copy C r/remotes u/set-upstream-to=",
    "checkout": f"b= B= orphan= f/force d/detach t/track? p/patch {_PATHS}",
    "checkout-index": "a/all f/force prefix=",
    "cherry-pick": f"m/mainline= {_STRATEGY}",
    "clean": "n/dry-run f/force d x X e/exclude=",
    "commit": "a/all n/no-verify amend o/only i/include dry-run m/message= F/file= t/template= "
    "C/reuse-message= c/reedit-message= author= date= trailer= fixup= squash= cleanup= "
    f"S/gpg-sign? u/untracked-files? {_PATHS}",
    "config": "f/file= t/type= unset unset-all remove-section rename-section get get-all "
    "get-regexp global system",
    "fetch": "f/force",
    "merge": f"m/message= F/file= {_AUTOSTASH}",
    "mv": "n/dry-run f/force",
    "pull": f"r/rebase? no-rebase ff-only {_AUTOSTASH}",
    "push": "no-verify o/push-option= f/force d/delete n/dry-run",
    "read-tree": "u reset",
    "rebase": f"onto= x/exec= root edit-todo show-current-patch {_AUTOSTASH}",
    "reflog": "all n/dry-run expire= expire-unreachable=",
    "reset": f"hard merge keep soft mixed {_PATHS}",
    "restore": f"s/source= S/staged W/worktree p/patch {_PATHS}",
    "revert": f"m/mainline= {_STRATEGY}",
    "rm": f"f/force cached n/dry-run {_PATHS}",
    "stash": f"m/message= u/include-untracked a/all S/staged {_PATHS}",
    "switch": "f/force discard-changes c/create= C/force-create= orphan= d/detach t/track?",
    "symbolic-ref": "m=",
    "update-ref": "m= d stdin",
    "worktree": "b= B= f/force d/detach reason=",
}


class GitCall(NamedTuple):
    settings: list[str]
    """Git's own options, each joined to its value."""
    command: str
    words: list[str]


class Options(NamedTuple):
    pairs: list[tuple[str, str]]
    """Each option's long name, if it has one, and its value."""
    operands: list[str]
    paths: list[str] | None
    """What follows `--`."""

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.pairs)

    @property
    def given(self) -> dict[str, str]:
        return dict(self.pairs)

    @property
    def named(self) -> list[str]:
        return [*self.operands, *(self.paths or ())]


def git_call(arguments: Sequence[str]) -> GitCall:
    rest, settings = list(arguments), []
    while rest and rest[0].startswith("-"):
        option = rest.pop(0)
        has_value = rest and re.fullmatch(_OWN_OPTION_WITH_A_VALUE, option)
        settings.append(option + rest.pop(0) if has_value else option)
    command, *words = rest or [""]
    return GitCall(settings, command, words)


def options_of(call: GitCall) -> Options:
    known: dict[str, tuple[str, str]] = {}
    for option in f"{_OPTIONS.get(call.command, '')} h/help".split():
        *_, name = spellings = option.rstrip("=?").split("/")
        known |= dict.fromkeys(spellings, (name, option[-1]))
    given: list[tuple[str, str]] = []
    operands: list[str] = []
    words = iter(call.words)
    for word in words:
        if word == "--":
            return Options(given, operands, list(words))
        if word.startswith("--"):
            typed, is_attached, value = word[2:].partition("=")
            longer = (known[each] for each in known if each.startswith(typed))
            name, kind = known.get(typed) or next(longer, (typed, ""))
            given.append((name, next(words, "") if kind == "=" and not is_attached else value))
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                name, kind = known.get(letter, (letter, ""))
                given.append((name, word[end:] or (next(words, "") if kind == "=" else "")))
                if kind in ("=", "?"):
                    break
        else:
            operands.append(word)
    return Options(given, operands, None)


def may_be_an_alias(command: str) -> bool:
    """Git lets no alias stand for one of its own commands."""
    return command not in (*_OPTIONS, "status", "diff", "log", "show", "rev-parse", "brain", "")
