"""Reading a shell script far enough to tell which programs it runs, and where."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

HOOKED = ("commit", "merge", "pull", "push", "rebase", "am", "cherry-pick", "revert")
"""Git's commands that run our hooks."""

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
_WRAPPERS = (
    r"(.*/)?(!|\{|if|then|else|elif|do|while|until|command|builtin|exec|env|sudo|doas|time|timeout"
    r"|nice|nohup|setsid|stdbuf|xargs|watch|find|uvx?|pipx|poetry|pdm|hatch|pipenv|conda)"
)
_PROGRAMS = (
    r"git|(git-)?brain|python[\d.]*|eval|pre-commit|prek|rm|mv|chmod|unlink|cd|pushd|popd|"
    + "|".join(_SHELLS)
)
_GIT_OPTION_WITH_A_VALUE = r"-[Cc]|--(git-dir|work-tree|namespace|config-env|attr-source)"
_HEREDOC = r"(?ms)^([^\n]*?)<<-?\s*(['\"]?)(\w+)\2([^\n]*)\n(.*?)^\s*\3$"
_MOVES = r"\b(cd|pushd|popd)\b"
_REDIRECTS = r"GIT_DIR=|GIT_WORK_TREE=|--git-dir|--work-tree|--chdir|--directory"
_DEEPEST = 5


class ShellCommand(NamedTuple):
    words: Sequence[str]
    lead: Sequence[str]
    """The words before its program: variables, and wrappers such as `env`."""
    program: str = ""
    """Empty unless it is one that matters to git-brain."""
    arguments: Sequence[str] = ()
    folder: str = ""
    """Where it acts, which may not exist yet. Empty if that cannot be told."""


class GitCall(NamedTuple):
    settings: list[str]
    """Git's own options, each joined to its value."""
    command: str
    options: list[str]


def commands_in(script: str, folder: str = os.curdir, depth: int = 0) -> Iterator[ShellCommand]:
    """With those of the scripts that it passes to a shell."""
    script = re.sub(_HEREDOC, _without_data, script.replace("\\\n", ""))
    script = re.sub(r"(?m)^\s*#.*", "", script)
    for inner in _substitutions(script) if depth < _DEEPEST else ():
        yield from commands_in(inner, "" if re.search(_MOVES, script) else folder, depth + 1)
    outside: list[str] = []
    for words, punctuation in _simple_commands(script):
        if words:
            command = _command(words)
            yield command._replace(folder=_acts_in(command, folder))
            if command.program in (*_SHELLS, "eval") and depth < _DEEPEST:
                is_joined = command.program == "eval"
                for inner in [" ".join(command.arguments)] if is_joined else command.arguments:
                    yield from commands_in(inner, folder, depth + 1)
            folder = _after(command, folder)
        for mark in punctuation:  # a subshell's `cd` ends with it
            if mark == "(":
                outside.append(folder)
            elif mark == ")" and outside:
                folder = outside.pop()


def reached_from(folder: str, path: str) -> str:
    """Empty if only the shell could tell."""
    path = os.path.expanduser(path)
    is_plain = path and not re.search(r"[$*?]|^-", path)
    return os.path.join(folder, path) if is_plain and (folder or os.path.isabs(path)) else ""


def git_call(arguments: Sequence[str]) -> GitCall:
    rest, settings = list(arguments), []
    while rest and rest[0].startswith("-"):
        option = rest.pop(0)
        has_value = rest and re.fullmatch(_GIT_OPTION_WITH_A_VALUE, option)
        settings.append(option + rest.pop(0) if has_value else option)
    command, *options = rest or [""]
    return GitCall(settings, command, options)


def brain_arguments(command: ShellCommand) -> Sequence[str]:
    """Returns what it passes to `brain`, `git brain` or `python -m brain`, if it runs one."""
    name, arguments = command.program, command.arguments
    if name == "git" and (call := git_call(arguments)).command == "brain":
        return call.options
    if name.startswith("python") and "brain" in arguments:
        return arguments[arguments.index("brain") + 1 :]
    return arguments if name.endswith("brain") else ()


def _after(command: ShellCommand, folder: str) -> str:
    """The shell's folder once the command has run."""
    if command.program not in ("cd", "pushd", "popd"):
        return folder
    return reached_from(folder, command.arguments[0]) if len(command.arguments) == 1 else ""


def _acts_in(command: ShellCommand, folder: str) -> str:
    settings = git_call(command.arguments).settings if command.program == "git" else []
    if any(re.match(_REDIRECTS, word) for word in (*command.lead, *settings)):
        return ""
    if any(word.startswith("-C") for word in command.lead):  # as in `env -C`
        return ""
    for setting in settings:
        folder = reached_from(folder, setting[2:]) if setting.startswith("-C") else folder
    return folder


def _command(words: Sequence[str]) -> ShellCommand:
    for index, word in enumerate(words):
        name = re.split(r"[/\\]", word)[-1].removesuffix(".exe")
        if re.match(r"\w+=", word) or name == "export":
            continue
        if re.fullmatch(_PROGRAMS, name):
            return ShellCommand(words, words[:index], name, words[index + 1 :])
        if not any(re.fullmatch(_WRAPPERS, w) for w in words[: index + 1]):
            return ShellCommand(words, words[:index])
    return ShellCommand(words, words)


def _without_data(heredoc: re.Match[str]) -> str:
    """A here-document is text, as in a commit's message, unless a shell reads it."""
    line = heredoc[1] + heredoc[4]
    is_code = re.search(rf"(^|[\s|/;&(])({'|'.join(_SHELLS)})(\s+-\w*)*\s*($|[|;&)])", line)
    return f"{line}\n{heredoc[5] if is_code else ''}"


def _substitutions(script: str) -> list[str]:
    """Those inside double quotes. The others are split off like any command."""
    strings = re.findall(r"""(?s)\\.|'[^']*'|"((?:\\.|[^"\\])*)\"""", script)
    unescaped = (re.sub(r"(?s)\\.", " ", text) for text in strings)
    return [
        "".join(inner)
        for text in unescaped
        for inner in re.findall(r"\$\(([^()]*)|`([^`]*)`", text)
    ]


def _simple_commands(script: str) -> Iterator[tuple[list[str], str]]:
    """Yields the words of each, and the punctuation that follows them."""
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();|&`\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = list(lexer)
    except ValueError:  # an unclosed quote, perhaps only in a comment
        tokens = re.findall(r"""[();|&`\n]|[^\s();|&`'"]+""", script)
    words: list[str] = []
    for token in [*tokens, ";"]:
        if re.fullmatch(r"[();|&`\n]+", token):
            yield words, token
            words = []
        else:
            words.append(token)
