"""Shell commands that are a human's, or that skip git's hooks.

This stops an agent that takes a shortcut. A determined one can write a script, which is what
signatures and the required check are for.
"""

import re
import shlex
from collections.abc import Iterator, Sequence

from brain.core.findings import ERROR, Finding

_HUMAN_STEPS = ("answer", "approve", "revalidate")
_SEALS_WHAT_IS_APPROVED = r"revalidate( --json)? --approved( --json)?( \d?>>? ?[^\s#]*)*"
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
_WRAPPERS = (
    r"(.*/)?(!|\{|if|then|else|elif|do|while|until|command|builtin|exec|env|sudo|doas|time|timeout"
    r"|nice|nohup|setsid|stdbuf|xargs|watch|find|uvx?|pipx|poetry|pdm|hatch|pipenv|conda)"
)
_PROGRAMS = (
    rf"git|(git-)?brain|python[\d.]*|eval|pre-commit|prek|rm|mv|chmod|unlink|{'|'.join(_SHELLS)}"
)
_GIT_OPTIONS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_TAKES_TEXT = ("-m", "-F", "-C", "-c", "-t", "--message", "--file", "--author", "--trailer")
_HOOKED = ("commit", "merge", "pull", "push", "rebase", "am", "cherry-pick", "revert")
_ONLY_READS = ("status", "log", "diff", "show", "ls-files", "rev-parse", "fetch", "clone")
_GUARDED_SETTING = r"(?i)(core\.hookspath|brain\.signers)\b"
_SWITCHES_HOOKS_OFF = (
    r"(?is)HUSKY=0|SKIP=.*brain.*|BRAIN_HOOK_PROBE=.+|GIT_CONFIG_\w+=.*hookspath.*"
)
_HEREDOC = r"(?ms)^([^\n]*?)<<-?\s*(['\"]?)(\w+)\2([^\n]*)\n(.*?)^\s*\3$"
_DEEPEST = 5

_A_HUMAN_S = (
    "Say what you need with `brain ask`, then go on with something else; a human does this."
)
_KEEP_THE_HOOKS = (
    "Run it with the hooks. If one refuses, do the step that it names, or ask a human."
)
_FREES_ANOTHER = Finding(
    "frees-another", ERROR, "this frees another session's claim", "A human confirms it."
)


def check_command(script: str) -> list[Finding]:
    return list(dict.fromkeys(_check_script(script, 0)))


def _check_script(script: str, depth: int) -> Iterator[Finding]:
    script = re.sub(_HEREDOC, _without_data, script.replace("\\\n", ""))
    script = re.sub(r"(?m)^\s*#.*", "", script)
    for inner in _substitutions(script) if depth < _DEEPEST else ():
        yield from _check_script(inner, depth + 1)
    for words in _simple_commands(script):
        yield from _check_words(words, depth)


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


def _simple_commands(script: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();|&`\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        tokens = list(lexer)
    except ValueError:  # an unclosed quote, perhaps only in a comment
        tokens = re.findall(r"""[();|&`\n]|[^\s();|&`'"]+""", script)
    words: list[str] = []
    for token in [*tokens, ";"]:
        if re.fullmatch(r"[();|&`\n]+", token):
            yield words
            words = []
        else:
            words.append(token)


def _check_words(words: Sequence[str], depth: int) -> Iterator[Finding]:
    for index, word in enumerate(words):
        name = re.split(r"[/\\]", word)[-1].removesuffix(".exe")
        reaches_git = words[0] == "export" or any(w.rpartition("/")[2] == "git" for w in words)
        if reaches_git and re.fullmatch(_SWITCHES_HOOKS_OFF, word):
            yield _skips_hooks(word.partition("=")[0])
        elif re.match(r"\w+=", word) or name == "export":
            continue
        elif re.fullmatch(_PROGRAMS, name):
            yield from _check_program(name, words[index + 1 :], depth)
            return
        elif not any(re.fullmatch(_WRAPPERS, w) for w in words[: index + 1]):
            return


def _check_program(name: str, arguments: Sequence[str], depth: int) -> Iterator[Finding]:
    if name == "git":
        yield from _check_git(arguments)
    elif name.endswith("brain"):
        yield from _check_brain(arguments)
    elif name.startswith("python") and "brain" in arguments:
        yield from _check_brain(arguments[arguments.index("brain") + 1 :])
    elif name in (*_SHELLS, "eval") and depth < _DEEPEST:
        scripts = [" ".join(arguments)] if name == "eval" else arguments
        for script in scripts:
            yield from _check_script(script, depth + 1)
    elif name in ("pre-commit", "prek") and "uninstall" in arguments:
        yield _skips_hooks(f"{name} uninstall")
    elif name in ("rm", "mv", "chmod", "unlink") and _disables_hooks(arguments):
        yield _skips_hooks(f"{name} on git's hooks")


def _disables_hooks(arguments: Sequence[str]) -> bool:
    is_enabling = any(re.fullmatch(r"[ugoa]*\+x|7[0-7]{2}", word) for word in arguments)
    return not is_enabling and any(re.search(r"\.git/(hooks|brain)\b", word) for word in arguments)


def _check_brain(arguments: Sequence[str]) -> Iterator[Finding]:
    words = [word for word in arguments if not word.startswith("-") and word != "brain"]
    if not words or {"-h", "--help"} & set(arguments):
        return
    if re.fullmatch(_SEALS_WHAT_IS_APPROVED, " ".join(arguments)):
        return
    if _releases_for_another(words, arguments):
        yield _FREES_ANOTHER
    elif words[0] in _HUMAN_STEPS:
        yield Finding("human-step", ERROR, f"`brain {words[0]}` is a human's step", _A_HUMAN_S)
    elif words[0] == "uninstall" or words[:2] == ["agent", "uninstall"]:
        yield _skips_hooks("uninstalling")


def _releases_for_another(words: Sequence[str], arguments: Sequence[str]) -> bool:
    if words[:2] == ["call", "claims.release"]:
        return "-" in arguments or any("session" in word for word in words[2:])
    return words[0] == "release" and any(re.match("--s", word) for word in arguments)


def _check_git(arguments: Sequence[str]) -> Iterator[Finding]:
    rest, overrides = list(arguments), False
    while rest and rest[0].startswith("-"):
        option = rest.pop(0)
        value = rest.pop(0) if option in _GIT_OPTIONS_WITH_A_VALUE and rest else ""
        overrides |= bool(re.search(_GUARDED_SETTING, option + value))
    command, *options = rest or [""]
    if overrides and command not in _ONLY_READS:
        yield _skips_hooks("overriding that setting")
    if command == "brain":
        yield from _check_brain(options)
    elif command == "config" and _changes_guarded_setting(options):
        yield _skips_hooks("changing that setting")
    elif command in _HOOKED and _has_no_verify(command, options):
        yield _skips_hooks("--no-verify")


def _changes_guarded_setting(options: Sequence[str]) -> bool:
    named = [index for index, word in enumerate(options) if re.match(_GUARDED_SETTING, word)]
    has_value = bool(named) and any(
        not re.match(r"-|\d?>", word) for word in options[named[0] + 1 :][:1]
    )
    return bool(named) and (has_value or any("unset" in word for word in options))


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
        "skips-hooks", ERROR, f"{how} would get round git-brain's checks", _KEEP_THE_HOOKS
    )
