"""Named parts of a file, whatever kind they are: their text, and how they nest."""

from collections.abc import Collection
from typing import NamedTuple

from brain.core.scopes import globs


class Part(NamedTuple):
    title: str
    key: str
    start: int
    end: int
    legible: str = ""
    """For a title that is not UTF-8, a glob of the keys that it may have."""

    def has_key(self, key: str) -> bool:
        return key == self.key or bool(self.legible and globs.matches(self.legible, key))


class NoOutline(Exception):
    """With why a file's parts cannot be found, and what would help."""


class Outline:
    def __init__(self, lines: list[str], parts: list[Part] | NoOutline) -> None:
        """If they cannot be found, any part is all of the file."""
        self._lines = lines
        self.problem = parts if isinstance(parts, NoOutline) else None
        self.parts = parts if isinstance(parts, list) else [Part("", "", 0, len(lines), "*")]

    def text_of(self, key: str) -> tuple[str, ...]:
        """Every part with this title: a claim on a repeated title covers them all."""
        return tuple(self._text(s.start, s.end) for s in self.parts if s.has_key(key))

    def relatives_of(self, key: str) -> tuple[str, ...]:
        """The titles of the parts that contain this one or lie inside it."""
        own = [part for part in self.parts if part.has_key(key)]
        related = {
            other.key
            for other in self.parts
            for part in own
            if other.start < part.end and part.start < other.end
        }
        return tuple(sorted(related - {key}))

    def differs_only_in(self, other: "Outline", keys: Collection[str]) -> bool:
        """Whether `other` is this file with nothing but those parts rewritten."""
        mine, theirs = self._around(keys), other._around(keys)
        if [piece for piece in mine if piece] == [piece for piece in theirs if piece]:
            return True
        # A renamed title no longer has its key, but leaves the text around it in place.
        text = other._text(0, len(other._lines))
        if len(mine) == 1 or not text.startswith(mine[0]):
            return False
        position = len(mine[0])
        for piece in mine[1:-1]:
            if (found := text.find(piece, position)) < 0:
                return False
            position = found + len(piece)
        return text[position:].endswith(mine[-1])

    def innermost_changes(self, before: "Outline") -> list[Part]:
        """A part that has others inside would claim them all, for an edit to its opening lines."""
        return [
            part
            for part in self.parts
            if part.key and before.text_of(part.key) != self.text_of(part.key)
            if not any(part.start < inner.start < part.end for inner in self.parts)
        ]

    def _around(self, keys: Collection[str]) -> list[str]:
        pieces, position = [], 0
        for part in self.parts:
            if part.start >= position and any(map(part.has_key, keys)):
                pieces.append(self._text(position, part.start))
                position = part.end
        return [*pieces, self._text(position, len(self._lines))]

    def _text(self, start: int, end: int) -> str:
        # Blank lines at the end belong to whoever adds the next part.
        return "\n".join(self._lines[start:end]).rstrip()
