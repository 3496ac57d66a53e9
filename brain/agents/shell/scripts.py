"""The commands that a script would run, in order. Every branch counts as taken."""

import contextlib
import glob
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from brain.agents.locating import repository_at, roots_around
from brain.agents.shell import programs
from brain.agents.shell.git_calls import git_call, may_be_an_alias, options_of
from brain.agents.shell.programs import SHELLS, UNKNOWN, ShellCommand, reached_from
from brain.agents.shell.words import Expander, source_of
from brain.core.errors import BrainError

_DEEPEST, _MOST_TURNS, _MOST_CALLS = 6, 20, 200
_GLOB = r"[*?[]"
_FROM_THE_CLIENT = r"HOME|TMPDIR|\w+_PROJECT_DIR"


@lru_cache(maxsize=4)
def commands_in(script: str) -> Sequence[ShellCommand]:
    """With those that it passes to a shell, and those behind git's aliases."""
    (shell := _Shell()).read(script)
    return shell.commands


def paths_named(folder: str, word: str) -> list[str]:
    if not (path := reached_from(folder, word)):
        return []
    return (re.search(_GLOB, word) and sorted(glob.glob(path))) or [path]


class _Shell:
    def __init__(self) -> None:
        self.commands: list[ShellCommand] = []
        self._parser = Parser(Language(tree_sitter_bash.language()))
        self._expander = Expander(self._output_of)
        self._functions: dict[str, Node] = {}
        self._exported: Sequence[str] = ()
        self._folders: Sequence[str] = ()
        self._piped = self._printed = UNKNOWN
        self._depth = self._calls = 0
        self._is_in_a_list = False
        given = (each for each in os.environ.items() if re.fullmatch(_FROM_THE_CLIENT, each[0]))
        self._set(**dict(given), PWD=os.path.realpath(os.curdir))

    def read(self, script: str) -> None:
        source = script.replace("\\\n", "").encode(errors="replace")
        self._call(self._parser.parse(source).root_node)

    def _call(self, body: Node) -> None:
        if self._depth < _DEEPEST and self._calls < _MOST_CALLS:
            self._depth, self._calls = self._depth + 1, self._calls + 1
            self._walk(body)
            self._depth -= 1

    def _walk(self, node: Node, redirections: Sequence[Node] = ()) -> None:
        children = node.named_children
        match node.type:
            case "command":
                self._is_in_a_list = bool(node.parent and node.parent.type == "list")
                self._run([*children, *redirections])
                return
            case "redirected_statement" if body := node.child_by_field_name("body"):
                self._walk(body, [*children[1:], *redirections])
                return
            case "redirected_statement":
                redirections = children
            case "list" | "pipeline":
                self._walk_chain(node, redirections)
                return
            case "variable_assignment":
                self._set(**dict([self._assignment(node).split("=", 1)]))
            case "declaration_command":
                self._declare(node)
            case "function_definition":
                self._functions[source_of(children[0])] = children[-1]
            case "for_statement":
                self._loop(node)
            case "subshell" | "command_substitution" | "process_substitution":
                self._output_of(node)
            case _:
                for child in children:
                    self._walk(child)
        if redirections:
            self._run(redirections)

    def _walk_chain(self, node: Node, redirections: Sequence[Node]) -> None:
        """The grammar nests a chain to the left, and gives it its last command's redirections."""
        links = node.named_children
        while links[0].type == node.type:
            links[:1] = links[0].named_children
        for link in links:
            with self._subshell() if node.type == "pipeline" else contextlib.nullcontext():
                self._walk(link, redirections if link is links[-1] else ())
            self._piped = self._printed if node.type == "pipeline" else UNKNOWN
        self._piped = UNKNOWN

    def _loop(self, node: Node) -> None:
        words = (self._expander.words(each) for each in node.children_by_field_name("value"))
        values = [each for word in chain.from_iterable(words) for each in self._globbed(word)]
        for value in values if 0 < len(values) <= _MOST_TURNS else [UNKNOWN]:
            self._set(**{source_of(node.named_children[0]): value})
            self._call(node.named_children[-1])

    def _globbed(self, word: str) -> list[str]:
        return (re.search(_GLOB, word) and paths_named(self._folder, word)) or [word]

    def _declare(self, node: Node) -> None:
        names = []
        for child in node.named_children:
            is_assignment = child.type == "variable_assignment"
            word = self._assignment(child) if is_assignment else self._expander.text(child)
            name, has_value, value = word.partition("=")
            self._set(**{name: value} if has_value else {})
            names.append(name)
        if source_of(node.children[0]) == "export" or "-x" in names:
            known = self._expander.variables
            exported = [f"{name}={known[name]}" for name in names if name in known]
            self._exported = [*self._exported, *exported]
            self.commands.append(ShellCommand(exported, "export", folder=self._folder))

    def _assignment(self, node: Node) -> str:
        name, *values = node.named_children
        return f"{source_of(name)}={''.join(map(self._expander.text, values))}"

    def _run(self, parts: Sequence[Node]) -> None:
        words, overwrites, given, rest = [*self._exported], [], self._piped, []
        for part in (pending := list(parts)):
            children = [each for each in part.named_children if each.type != "file_descriptor"]
            if part.type == "variable_assignment":
                words.append(self._assignment(part))
            elif part.type == "file_redirect":
                # Git takes words after a redirection too, which the grammar gives to that.
                target, *more = [w for each in children for w in self._expander.words(each)] or [""]
                words += more
                if re.match(r"[\d&]?>(?![>&])", source_of(part)):
                    overwrites.append(target)
            elif part.type == "heredoc_redirect":
                pending += part.children_by_field_name("argument")
                pending += part.children_by_field_name("redirect")
                rest += [each for each in children if each.type == "pipeline"]
                rest += part.children_by_field_name("right")
                bodies = (each for each in children if each.type == "heredoc_body")
                given = "".join(map(self._expander.text, bodies))
            elif part.type == "herestring_redirect":
                given = "".join(map(self._expander.text, children))
            else:
                words += self._expander.words(part)
        self._start(programs.identify(words, self._folder)._replace(overwrites=overwrites), given)
        for following in rest:
            self._piped = self._printed
            self._walk(following)

    def _start(self, command: ShellCommand, given: str) -> None:
        self.commands.append(command)
        program, arguments = command.program, command.arguments
        operands = [word for word in arguments if not re.match(r"[-+].|pipefail$", word)]
        if program in self._functions:
            before, self._expander.arguments = self._expander.arguments, arguments
            self._call(self._functions[program])
            self._expander.arguments = before
        elif program in ("cd", "pushd", "popd"):
            self._move(program, operands)
        elif program == "eval":
            self.read(" ".join(arguments))
        elif program in SHELLS and any(re.fullmatch(r"-[a-z]*c[a-z]*", w) for w in arguments):
            self._read_apart("".join(operands[:1]), command, operands[2:])
        elif program in SHELLS and not operands:
            self._read_apart(given, command)
        elif script := _git_s_script(command) or programs.script_given_to_a_wrapper(command):
            self._read_apart(script, command)
        self._printed = _printed_by(command, given)

    def _read_apart(self, script: str, by: ShellCommand, arguments: Sequence[str] = ()) -> None:
        with self._subshell():
            self._exported = [word for word in by.lead if re.match(r"\w+=", word)]
            self._expander.arguments = arguments
            self._set(PWD=by.folder or UNKNOWN)
            self.read(script)

    def _move(self, program: str, operands: Sequence[str]) -> None:
        known, before = self._expander.variables, self._folder or UNKNOWN
        target = operands[0] if operands else known.get("HOME", UNKNOWN)
        if program == "pushd":
            self._folders = [*self._folders, before]
        elif program == "popd":
            *self._folders, target = self._folders or [UNKNOWN]
        elif target == "-":
            target = known.get("OLDPWD", UNKNOWN)
        folder = reached_from(self._folder, target)
        # After `cd missing;` the rest runs where it was. With `&&` or `|| exit` it does not run.
        may_be_there = os.path.isdir(folder or ".") or any(map(_may_make_a_folder, self.commands))
        if may_be_there or self._is_in_a_list:
            self._set(OLDPWD=before, PWD=os.path.normpath(folder) if folder else UNKNOWN)

    def _output_of(self, node: Node) -> str:
        with self._subshell():
            for child in node.named_children:
                self._walk(child)
        return self._printed.rstrip("\n")

    @contextlib.contextmanager
    def _subshell(self) -> Iterator[None]:
        expander = self._expander
        kept = (expander.variables, expander.arguments, self._exported, self._folders)
        yield
        expander.variables, expander.arguments, self._exported, self._folders = kept

    @property
    def _folder(self) -> str:
        return reached_from("", self._expander.variables["PWD"])

    def _set(self, /, **variables: str) -> None:
        self._expander.variables = {**self._expander.variables, **variables}


def _may_make_a_folder(command: ShellCommand) -> bool:
    return command.program not in ("cd", "pushd", "popd", "echo", "export", "set", "")


def _printed_by(command: ShellCommand, given: str) -> str:
    """For the few commands whose output commonly becomes part of another."""
    arguments = [word for word in command.arguments if not re.fullmatch(r"-[neP]", word)]
    match [*command.lead[-2:], command.program, *arguments]:
        case ["command", "-v", name] | ["which", name] | ["type", "-p", name]:
            return name
        case [*_, "git", "rev-parse", "--show-toplevel"] if command.folder:
            return next(roots_around(command.folder), UNKNOWN)
        case [*_, "git", "branch", "--show-current"] | [
            *_,
            "git",
            "rev-parse",
            "--abbrev-ref",
            "HEAD",
        ] if command.folder:
            with contextlib.suppress(BrainError):
                repo = repository_at(command.folder, offline=True)
                return (repo and repo.branch()) or UNKNOWN
    if command.program in ("echo", "printf"):
        return " ".join(word for word in arguments if "%s" not in word).replace("\\n", "\n")
    known = {"pwd": command.folder, "cat": given}
    return (not arguments and known.get(command.program)) or UNKNOWN


def _git_s_script(command: ShellCommand) -> str:
    """What git runs for an alias, or between the steps of a rebase."""
    if command.program != "git":
        return ""
    call = git_call(command.arguments)
    if call.command == "rebase":
        return options_of(call).given.get("exec", "")
    if not may_be_an_alias(call.command):
        return ""
    key = f"alias.{call.command.lower()}"
    settings = [each[2:] for each in call.settings if each.startswith("-c")]
    meanings = [each.partition("=")[2] for each in settings if each.lower().startswith(f"{key}=")]
    with contextlib.suppress(BrainError):
        if not meanings and (repo := repository_at(command.folder or ".", offline=True)):
            meanings = [repo.setting(key)]
    if not (meanings and meanings[-1]):
        return ""
    # Settings given to git reach each git that it starts.
    git = shlex.join(["command", "git", *(word for each in settings for word in ("-c", each))])
    script = meanings[-1][1:] if meanings[-1].startswith("!") else f"git {meanings[-1]}"
    script = re.sub(r"(?<![\w/.-])git(?= )", lambda _: git, script)
    return f"{script} {shlex.join(call.words)}"
