"""Keeping both of two changes to a text, where they meet but have no line in common.

The earlier change comes first, and each is kept whole. Git's own union first takes out the lines
that two insertions share, such as a decorator or a closing brace, and so breaks one of them.

Lines stay with the code that they belong to: a decorator with what follows it, and indented lines
with what is above them. That comes before the order.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from brain.core.lines import Hunk, overlap

_IMPORT = (
    rb"\s*(import\s|from\s+\S+\s+import\s|(pub )?use\s.*;|#\s*include\s|export\s.*\sfrom\s)"
    rb".*?(?<![\s({,\\])\s*"
)
"""One that is complete on its line. Two insertions that are otherwise different may share it."""
_DECORATORS = (b"@", b"#[")


class Side(NamedTuple):
    lines: Sequence[bytes]
    hunks: Sequence[Hunk]
    """Against the common base."""


class Combination(NamedTuple):
    lines: list[bytes]
    places: list[int]
    """The line at which each pair of changes begins, counted from 1."""


class _Piece(NamedTuple):
    start: int
    end: int
    rank: int
    lines: list[bytes]


def combine(base: Sequence[bytes], earlier: Side, later: Side) -> Combination | None:
    """None if the two change a line in different ways. Every line must have its line break."""
    pieces = sorted(
        _Piece(hunk.start, hunk.end, rank, list(side.lines[hunk.new_start : hunk.new_end]))
        for rank, side in enumerate((earlier, later))
        for hunk in side.hunks
    )
    kept: list[_Piece] = []
    lines: list[bytes] = []
    places, begun = [], 0
    for piece in pieces:
        last = kept[-1] if kept else None
        if last is None or last.end < piece.start:
            lines += base[last.end if last else 0 : piece.start]
            begun = len(lines)
        elif (last.start, last.end, last.lines) == (piece.start, piece.end, piece.lines):
            continue
        elif overlap(last, piece) or _loses_its_place(base, last, piece):
            return None
        else:
            places.append(begun + 1)
            del lines[len(lines) - len(last.lines) :]
            first, second = _each_once(last, piece)
            lines += first
            piece = piece._replace(lines=second)
        kept.append(piece)
        lines += piece.lines
    rest = base[kept[-1].end if kept else 0 :]
    return Combination([*lines, *rest], sorted(set(places)))


def _each_once(first: _Piece, second: _Piece) -> tuple[list[bytes], list[bytes]]:
    """What is left of two changes that meet. A replacement holds an insertion only at its edge."""
    one, other = first.lines, second.lines
    if first.start == first.end and second.start == second.end:
        if _contains(one, other):
            return one, []
        if _contains(other, one):
            return [], other
    elif first.start == first.end and other[: len(one)] == one:
        return [], other
    elif second.start == second.end and one[-len(other) :] == other:
        return one, []
    if all(re.fullmatch(_IMPORT, line) for line in (*one, *other) if line.strip()):
        return one, [line for line in other if line not in one or not line.strip()]
    is_one_place = first.start == second.end
    if is_one_place and (_leads_on(other), -_depth(other)) < (_leads_on(one), -_depth(one)):
        return other, one
    return one, other


def _loses_its_place(base: Sequence[bytes], first: _Piece, second: _Piece) -> bool:
    """Whether an insertion belongs to code that the other change deletes."""
    if not first.lines and second.start == second.end:
        deleted = [_depth([line]) for line in base[first.start : first.end] if line.strip()]
        return bool(deleted) and _depth(second.lines) > min(deleted)
    return not second.lines and first.start == first.end and _leads_on(first.lines)


def _leads_on(lines: list[bytes]) -> bool:
    return lines[-1].lstrip().startswith(_DECORATORS)


def _depth(lines: list[bytes]) -> int:
    """How far the first line with any text is indented."""
    return next((len(line) - len(line.lstrip()) for line in lines if line.strip()), 0)


def _contains(lines: list[bytes], run: list[bytes]) -> bool:
    return b"".join([b"\n", *run]) in b"".join([b"\n", *lines])
