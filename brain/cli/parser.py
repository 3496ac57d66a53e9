"""argparse, built from the commands' declarations, with our errors and grouped help."""

import argparse
import dataclasses
import re
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Any, NoReturn

from brain.cli import index
from brain.commands.arguments import Parameter, as_sentence, parameters_of
from brain.commands.registry import Command
from brain.core.errors import BadInput
from brain.core.text import did_you_mean
from brain.version import __version__

EXIT_CODES = "exit codes: 0 done, 1 a rule said no, 2 bad usage or input, 3 could not evaluate"
_PURPOSE = "Keep AI coding agents that share a repository out of each other's work."


class Parser(argparse.ArgumentParser):
    flags: Sequence[str] = ()
    """Those of one command. Empty for a parser of several."""

    def __init__(self, **options: Any) -> None:
        super().__init__(epilog=EXIT_CODES, allow_abbrev=False, **options)
        self.set_defaults(parser=self)
        json = "print JSON, failures too"
        self.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help=json)

    def error(self, message: str) -> NoReturn:
        guess = ""
        if unknown := re.match(
            r"argument COMMAND: invalid choice: '?([^' ]*)'? \(choose from (.*)\)", message
        ):
            message = f"there is no command {unknown[1]}"
            guess = did_you_mean(unknown[1], re.findall(r"[\w-]+", unknown[2]))
        raise BadInput("usage", message, f"{guess}See `{self.prog} --help`.")

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """argparse would leave an unknown option to the top parser, which cannot guess at it."""
        for word in takewhile("--".__ne__, args or ()) if self.flags else ():
            if re.fullmatch(r"--\S+", word) and (name := word.partition("=")[0]) not in self.flags:
                hint = f"{did_you_mean(name, self.flags)}See `{self.prog} --help`."
                raise BadInput("usage", f"there is no option {name}", hint)
        return super().parse_known_args(args, namespace)


def build_parser(wanted: str = "") -> Parser:
    """For a `wanted` command that exists, no other is imported."""
    parser = Parser(
        prog="brain",
        usage="%(prog)s COMMAND [--json] [--help]",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"git-brain {__version__}")
    manifest = "print the tools of `brain call`, with their JSON schemas"
    parser.add_argument("--manifest", action="store_true", help=manifest)
    top = parser.add_subparsers(metavar="COMMAND", prog=parser.prog, help=argparse.SUPPRESS)
    summaries = dict(index.GROUPS)
    for word in [wanted] if wanted in index.MODULES else index.MODULES:
        siblings = top
        if summary := index.GROUPS.get(word):
            group = top.add_parser(word, help=summary, description=as_sentence(summary))
            siblings = group.add_subparsers(title="commands", metavar="COMMAND", prog=group.prog)
        for command in index.commands_under(word):
            name, summary = command.words[-1], command.summary
            _declare(
                siblings.add_parser(name, help=summary, description=command.description), command
            )
            summaries.setdefault(word, summary)
    if wanted not in index.MODULES:
        parser.description = "\n\n".join([_PURPOSE, *_overview(summaries)])
    return parser


def input_of(command: Command, typed: argparse.Namespace) -> object:
    values = {f.name: getattr(typed, f.name, None) for f in dataclasses.fields(command.input)}
    values |= {
        p.name: " ".join(values[p.name] or ())
        for p in parameters_of(command.input)
        if p.joins_words
    }
    return command.input(**{name: value for name, value in values.items() if value is not None})


def _declare(parser: Parser, command: Command) -> None:
    parser.set_defaults(chosen_command=command)
    flags, rivals = ["--help", "--json"], {}
    for parameter in parameters_of(command.input):
        if (shared := parameter.mark.one_of) and shared not in rivals:
            rivals[shared] = parser.add_mutually_exclusive_group()
        names = [parameter.name] if parameter.is_positional else parameter.flags
        rivals.get(shared, parser).add_argument(*names, **_settings(parameter))
        flags += [] if parameter.is_positional else parameter.flags
    parser.flags = flags


def _settings(parameter: Parameter) -> dict[str, Any]:
    mark = parameter.mark
    settings: dict[str, Any] = {"help": mark.help or None}
    if parameter.kind is bool:
        return settings | {"action": "store_true"}
    settings["metavar"] = parameter.metavar
    if mark.choices:
        settings |= {"choices": mark.choices, "type": str.lower}
    if parameter.kind in (int, int | None):
        settings["type"] = partial(_number, mark.numbers)
    may_be_absent = parameter.is_positional and not parameter.is_required
    if mark.repeats:
        settings["action"] = "append"
    elif parameter.takes_many:
        settings["nargs"] = "*" if may_be_absent else "+"
    elif may_be_absent:
        settings["nargs"] = "?"
    return settings if parameter.is_positional else settings | {"required": parameter.is_required}


def _number(allowed: range, text: str) -> int:
    if not (text.isdecimal() and len(text) < 100 and min(int(text), 2**63 - 1) in allowed):
        span = "above 0" if allowed.start else f"up to {allowed[-1]:,}"
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number {span}")
    return int(text)


def _overview(summaries: dict[str, str]) -> list[str]:
    return [
        "\n".join([f"{title}:", *(f"  {word:<12}{summaries[word]}" for word in words)])
        for title, words in index.HEADINGS.items()
    ]
