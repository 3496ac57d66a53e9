"""The kinds of file whose parts can be claimed, as `FILE#TITLE`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from brain.core import limits
from brain.core.encoding import decode_leniently
from brain.core.scopes import markdown
from brain.core.scopes.parts import Outline, Part
from brain.core.text import unix_newlines


class Kind(NamedTuple):
    suffixes: tuple[str, ...]
    key_of: Callable[[str], str]
    """The same for every way to spell a title."""
    find_parts: Callable[[list[str]], list[Part]]


KINDS = (Kind(markdown.MARKDOWN_SUFFIXES, markdown.heading_key, markdown.find_sections),)

_SUFFIXES = "|".join(re.escape(suffix) for kind in KINDS for suffix in kind.suffixes)
_FILE_AND_TITLE = rf"(?is)(.+?(?:{_SUFFIXES}))\s*#+\s*([^/].*|)"


def kind_of(path: str) -> Kind | None:
    return next((kind for kind in KINDS if path.lower().endswith(kind.suffixes)), None)


def split_part(text: str) -> tuple[str, str | None]:
    match = re.fullmatch(_FILE_AND_TITLE, text) if "#" in text else None
    return (match[1], match[2].strip()) if match else (text, None)


def outline_of(data: bytes, path: str) -> Outline:
    limits.check_size(len(data), limits.MARKDOWN_BYTES, "the file", path)
    lines, kind = unix_newlines(decode_leniently(data)).split("\n"), kind_of(path)
    return Outline(lines, kind.find_parts(lines) if kind else [])
