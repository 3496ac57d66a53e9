"""The sections of a Markdown document. A section runs to the next heading of its rank or above."""

import re
from collections.abc import Collection
from typing import NamedTuple

from brain.core import globs, limits
from brain.core.encoding import STRAY_BYTES, decode_leniently
from brain.core.frontmatter import locate_front_matter
from brain.core.scopes import heading_key
from brain.core.text import unix_newlines


class Section(NamedTuple):
    title: str
    key: str
    start: int
    end: int

    def has_key(self, key: str) -> bool:
        """In a heading that is not UTF-8, whatever is not ASCII may be any letters."""
        if key == self.key or "\ufffd" not in self.title:
            return key == self.key
        letters = re.sub(r"[^\w+#\ufffd]|_", "", self.title)
        legible = map(heading_key, re.split(r"[^\0-\x7f]+", letters))
        return globs.matches(globs.compile_glob("*".join(legible)), key)


class Outline:
    def __init__(self, data: bytes, path: str) -> None:
        limits.check_size(len(data), limits.MARKDOWN_BYTES, "the file", path)
        self._lines = unix_newlines(decode_leniently(data)).split("\n")
        self.sections = _find_sections(self._lines)

    def text_of(self, key: str) -> tuple[str, ...]:
        """Every section with this heading: a claim on a repeated heading covers them all."""
        return tuple(self._text(s.start, s.end) for s in self.sections if s.has_key(key))

    def relatives_of(self, key: str) -> tuple[str, ...]:
        """The headings of the sections that contain this one or lie inside it."""
        own = [section for section in self.sections if section.has_key(key)]
        related = {
            other.key
            for other in self.sections
            for section in own
            if other.start < section.end and section.start < other.end
        }
        return tuple(sorted(related - {key}))

    def differs_only_in(self, other: "Outline", keys: Collection[str]) -> bool:
        """Whether `other` is this document with nothing but those sections rewritten."""
        mine, theirs = self._around(keys), other._around(keys)
        if [piece for piece in mine if piece] == [piece for piece in theirs if piece]:
            return True
        # A renamed heading no longer has its key, but leaves the text around it in place.
        text = other._text(0, len(other._lines))
        if len(mine) == 1 or not text.startswith(mine[0]):
            return False
        position = len(mine[0])
        for piece in mine[1:-1]:
            if (found := text.find(piece, position)) < 0:
                return False
            position = found + len(piece)
        return text[position:].endswith(mine[-1])

    def _around(self, keys: Collection[str]) -> list[str]:
        pieces, position = [], 0
        for section in self.sections:
            if section.start >= position and any(map(section.has_key, keys)):
                pieces.append(self._text(position, section.start))
                position = section.end
        return [*pieces, self._text(position, len(self._lines))]

    def _text(self, start: int, end: int) -> str:
        # Blank lines at the end belong to whoever adds the next section.
        return "\n".join(self._lines[start:end]).rstrip()


def _find_sections(lines: list[str]) -> list[Section]:
    from markdown_it import MarkdownIt

    # Left in, the closing `---` of front matter would underline a heading.
    span = locate_front_matter(lines)
    skipped = span[1] + 1 if span else 0
    tokens = MarkdownIt("commonmark").enable("table").parse("\n".join(lines[skipped:]))
    sections: list[Section] = []
    unfinished: list[tuple[str, int]] = []
    for index, token in enumerate(tokens):
        if token.type != "heading_open" or token.level or token.map is None:
            continue
        start = token.map[0] + skipped
        while unfinished and unfinished[-1][0] >= token.tag:
            finished = unfinished.pop()[1]
            sections[finished] = sections[finished]._replace(end=start)
        words = tokens[index + 1].children or []
        title = "".join(word.content for word in words if word.type != "html_inline").strip()
        title = re.sub(f"[{STRAY_BYTES}]", "\ufffd", title)
        unfinished.append((token.tag, len(sections)))
        sections.append(Section(title, heading_key(title), start, len(lines)))
    return sections
