"""Where a change lies in a file.

Places are the gaps between lines: 0 is before the first. A change runs from one gap to another, and
an insertion starts and ends at the same. Git's merge conflicts where two changes share a gap, so
changes to neighbouring lines meet.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

WHOLE = 10**9
"""The end of a change that cannot be merged with any other."""
MODE = WHOLE // 2
"""The place of a change of mode, which meets no line but a change of the whole file."""


class Span(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Hunk(NamedTuple):
    start: int
    end: int
    new_start: int
    new_end: int
    digest: int = 0
    """Of the new text."""

    @property
    def identity(self) -> tuple[int, int, int]:
        """The same in two changes of one base, whatever else they do."""
        return (self.start, self.end, self.digest)


def meet(one: Span, other: Span) -> bool:
    return one.start <= other.end and other.start <= one.end


def overlap(one: Span, other: Span) -> bool:
    """Unlike two insertions at one place, or changes to neighbouring lines, which only meet."""
    return WHOLE in (one.end, other.end) or (one.start < other.end and other.start < one.end)


def in_common(one: Sequence[bytes], other: Sequence[bytes]) -> int:
    """How many lines the two begin with."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(one), len(other)))


def without(hunks: Iterable[Hunk], others: Iterable[Hunk]) -> list[Hunk]:
    known = {hunk.identity for hunk in others}
    return [hunk for hunk in hunks if hunk.identity not in known]


def shifted(span: Span, hunks: Sequence[Hunk]) -> tuple[int, int]:
    """Its place after a change. It grows to take in each hunk that it meets."""
    if span.end == WHOLE:
        return (0, WHOLE)
    if span.start == MODE:
        return (MODE, MODE)
    return (_gap_after(span.start, hunks)[0], _gap_after(span.end, hunks)[1])


def joined(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """In order, with those that meet made one."""
    result: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result


def line_numbers(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """First and last, counted from 1. An insertion goes by the line above it."""
    return joined(
        (start + 1, end) if end > start else (max(start, 1), max(start, 1))
        for start, end in spans
        if start != MODE
    )


def _gap_after(gap: int, hunks: Sequence[Hunk]) -> tuple[int, int]:
    offset = 0
    for hunk in hunks:
        if gap < hunk.start:
            break
        if gap <= hunk.end:
            return (hunk.new_start, hunk.new_end)
        offset = hunk.new_end - hunk.end
    return (gap + offset, gap + offset)
