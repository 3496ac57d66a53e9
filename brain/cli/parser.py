"""argparse, with our errors, grouped help, and handlers that are imported only when run."""

import argparse
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NoReturn

from brain.core.errors import BadInput
from brain.core.text import did_you_mean

EXIT_CODES = "exit codes: 0 done, 1 a rule said no, 2 bad usage or input, 3 could not evaluate"


class Parser(argparse.ArgumentParser):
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
        known = self._option_string_actions
        for word in () if self._subparsers else takewhile("--".__ne__, args or ()):
            if re.fullmatch(r"--\S+", word) and (name := word.partition("=")[0]) not in known:
                hint = f"{did_you_mean(name, known)}See `{self.prog} --help`."
                raise BadInput("usage", f"there is no option {name}", hint)
        return super().parse_known_args(args, namespace)

    def add_json(self) -> None:
        self.add_argument(
            "--json",
            action="store_true",
            default=argparse.SUPPRESS,
            help="print JSON, failures too",
        )


class Joined(argparse.Action):
    """So that a query needs no quotes."""

    def __call__(self, _: object, namespace: object, words: Any, option: object = None) -> None:
        setattr(namespace, self.dest, " ".join(words))


class Commands:
    def __init__(self, parser: Parser, *, listed: bool = True) -> None:
        self._subparsers = parser.add_subparsers(
            title="commands",
            metavar="COMMAND",
            prog=parser.prog,
            help=None if listed else argparse.SUPPRESS,
        )
        self._summaries: dict[str, str] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._summaries

    def add(self, name: str, handler: str, summary: str) -> Parser:
        parser = self._subparsers.add_parser(
            name,
            help=summary,
            description=summary[0].upper() + summary[1:] + ".",
            epilog=EXIT_CODES,
            allow_abbrev=False,
        )
        parser.set_defaults(handler=handler)
        parser.add_json()
        self._summaries[name] = summary
        return parser

    def add_tool(self, name: str, tool: str, summary: str) -> Parser:
        """Its options are named like the fields of the tool's input."""
        parser = self.add(name, "tools.run", summary)
        parser.set_defaults(tool=tool)
        return parser

    def group(self, name: str, summary: str) -> "Commands":
        parser = self.add(name, "tools.need_command", summary)
        parser.set_defaults(group=parser)
        return Commands(parser)

    def overview(self, headings: Sequence[tuple[str, str]]) -> str:
        """Each heading comes with the names of its commands."""
        blocks = (
            [f"{title}:", *(f"  {name:<12}{self._summaries[name]}" for name in names.split())]
            for title, names in headings
        )
        return "\n\n".join(map("\n".join, blocks))
