"""The kinds of file whose parts can be claimed, as `FILE#TITLE`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from brain.core import limits
from brain.core.encoding import decode_leniently
from brain.core.scopes import markdown, symbols
from brain.core.scopes.parts import NoOutline, Outline, Part
from brain.core.text import unix_newlines


class Kind(NamedTuple):
    suffixes: tuple[str, ...]
    noun: str
    key_of: Callable[[str], str]
    """The same for every way to spell a title."""
    find_parts: Callable[[list[str], str], list[Part]]
    """From the lines and the path."""


KINDS = (
    Kind(markdown.MARKDOWN_SUFFIXES, "heading", markdown.heading_key, markdown.find_sections),
    Kind(symbols.SOURCE_SUFFIXES, "definition", symbols.name_key, symbols.find_definitions),
)

_SUFFIXES = "|".join(re.escape(suffix) for kind in KINDS for suffix in kind.suffixes)
_FILE_AND_TITLE = rf"(?is)(.+?(?:{_SUFFIXES}))\s*#+\s*([^/].*|)"


def kind_of(path: str) -> Kind | None:
    return next((kind for kind in KINDS if path.lower().endswith(kind.suffixes)), None)


def split_part(text: str) -> tuple[str, str | None]:
    match = re.fullmatch(_FILE_AND_TITLE, text) if "#" in text else None
    return (match[1], match[2].strip()) if match else (text, None)


def outline_of(data: bytes, path: str) -> Outline:
    check_size(len(data), path)
    lines, kind = unix_newlines(decode_leniently(data)).split("\n"), kind_of(path)
    try:
        return Outline(lines, kind.find_parts(lines, path) if kind else [])
    except NoOutline as problem:
        return Outline(lines, problem)


def check_size(size: int, path: str) -> None:
    """Source code that is too large is claimed whole instead."""
    if not path.lower().endswith(symbols.SOURCE_SUFFIXES):
        limits.check_size(size, limits.MARKDOWN_BYTES, "the file", path)
