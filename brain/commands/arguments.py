"""How a field of a command's input is typed on the command line, and what its help says.

The field's type and default say the rest: whether it takes a value, several, or may be left out.
A field with neither mark has no place on the command line.
"""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Option:
    """`--field-name`."""

    help: str = ""
    metavar: str = ""
    short: str = ""
    choices: tuple[str, ...] = ()
    """In any letter case."""
    numbers: range = range(1, 2**63)
    """For an `int`."""
    one_of: str = ""
    """Options that give the same word here exclude each other."""
    repeats: bool = False
    """For a list whose every item has the flag before it."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(schema) | ({"description": as_sentence(self.help)} if self.help else {})


@dataclass(frozen=True)
class Argument(Option):
    """Given by its position."""

    joins_words: bool = False
    """So that a text needs no quotes."""


class Parameter(NamedTuple):
    name: str
    kind: Any
    mark: Option
    is_required: bool

    @property
    def is_positional(self) -> bool:
        return isinstance(self.mark, Argument)

    @property
    def joins_words(self) -> bool:
        return isinstance(self.mark, Argument) and self.mark.joins_words

    @property
    def takes_many(self) -> bool:
        return (self.kind == list[str] and not self.mark.repeats) or self.joins_words

    @property
    def flags(self) -> list[str]:
        return list(filter(None, [self.mark.short, "--" + self.name.replace("_", "-")]))

    @property
    def metavar(self) -> str:
        return self.mark.metavar or "|".join(self.mark.choices) or self.name.upper()


def parameters_of(given: type[Any]) -> Iterator[Parameter]:
    for field in dataclasses.fields(given):
        annotated: Any = field.type
        for mark in getattr(annotated, "__metadata__", ()):
            is_required = field.default is field.default_factory is dataclasses.MISSING
            yield Parameter(field.name, annotated.__origin__, mark, is_required)


def as_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
