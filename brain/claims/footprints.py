"""The lines behind a shared claim, and whose come first where two sessions' meet."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from brain.claims.work import work_key
from brain.core.lines import WHOLE, Hunk, Span, joined, meet, overlap, shifted
from brain.core.times import MINUTE

RESERVATION = 10 * MINUTE
UNRECORDED = 0
"""In place of a turn."""


class Lines(NamedTuple):
    """A range of the base, from gap to gap. Those of one footprint may overlap."""

    start: int
    end: int
    turn: int = UNRECORDED
    """Its place in the ledger's order. The lower has precedence."""
    commit: str = ""
    """The one that gave it its present content. Empty while it is uncommitted."""
    until: float = 0.0
    """Set while it is only reserved, for an edit that is about to be made."""

    def after(self, hunks: Sequence[Hunk]) -> "Lines":
        start, end = shifted(self, hunks)
        return self._replace(start=start, end=end)

    def lies_in(self, part: Span) -> bool:
        """Unlike two changes, a change and a part of the file may be neighbours."""
        return self.start < part.end and part.start < self.end

    def within(self, span: Span) -> "Lines":
        return self._replace(start=max(self.start, span.start), end=min(self.end, span.end))


class Footprint(NamedTuple):
    """What one branch changes in one file. It holds none of the file's content."""

    path: str
    clone: str
    branch: str
    worktree: str = ""
    base: str = ""
    """The default branch's blob that the ranges count in. Empty for a new file."""
    length: int = 0
    """In lines, if the change takes the whole file."""
    lines: tuple[Lines, ...] = ()
    renamed_to: str = ""
    """If its commits rename the file. That takes all of it, but merges with other lines."""
    moved: tuple[Lines, ...] = ()
    """The lines that it then changes, under the new name."""
    renamed_from: str = ""
    """In the footprint of that new name, which has those lines too."""

    @property
    def work(self) -> str:
        return work_key(self.clone, self.branch, self.worktree)

    @property
    def key(self) -> tuple[str, str]:
        return (self.path, self.work)

    @property
    def is_whole(self) -> bool:
        return any(each.end == WHOLE for each in self.lines)

    def without_its_rename(self, base: str) -> "Footprint":
        turn = min((each.turn for each in self.lines), default=0)
        lines = tuple(each._replace(turn=turn) for each in self.moved)
        return self._replace(base=base, lines=lines, moved=(), renamed_from="")

    def keeping(self, is_kept: Callable[[Lines], object]) -> "Footprint":
        return self._replace(lines=tuple(filter(is_kept, self.lines)))


class Collision(NamedTuple):
    theirs: Lines
    place: Lines
    """As far as they meet mine."""
    my_turn: int
    is_beside: bool = False
    """They meet, and have no line in common."""

    @property
    def is_lost(self) -> bool:
        return self.my_turn == UNRECORDED or self.my_turn > self.theirs.turn


def collide(
    changed: Iterable[Span], mine: Sequence[Lines], theirs: Sequence[Lines]
) -> list[Collision]:
    """All on one base. `changed` says where my change is, and `mine` only since when."""
    found = []
    for span, lines in ((span, lines) for span in changed for lines in theirs if meet(span, lines)):
        place = lines.within(span)
        # To have changed some lines first gives no precedence in renaming or deleting their file.
        own = (
            each for each in mine if meet(each, place) and (each.end == WHOLE or place.end < WHOLE)
        )
        my_turn = min((each.turn for each in own), default=UNRECORDED)
        found.append(Collision(lines, place, my_turn, not overlap(span, lines)))
    return found


def goes_first(collisions: Sequence[Collision]) -> bool:
    """Where each came first somewhere, the very first of them lands first, or neither could."""
    lost = [c.theirs.turn for c in collisions if c.is_lost]
    won = [c.my_turn for c in collisions if not c.is_lost]
    is_recorded = all(c.my_turn != UNRECORDED for c in collisions)
    return not lost or (is_recorded and bool(won) and min(won) < min(lost))


def with_turns(
    ranges: Iterable[Lines], earlier: Sequence[Lines], next_turn: Callable[[], int]
) -> tuple[Lines, ...]:
    """A range keeps its turn as far as it was there before. What it has gained comes last."""
    result = []
    for lines in ranges:
        kept: list[Lines] = []
        for old in sorted((e for e in earlier if meet(e, lines)), key=lambda each: each.turn):
            if not _cover(kept, piece := lines.within(old)._replace(turn=old.turn)):
                kept.append(piece)
        if not _cover(kept, lines):
            kept.append(lines._replace(turn=next_turn()))
        result += kept
    return tuple(result)


def _cover(pieces: Iterable[Lines], span: Span) -> bool:
    spans = joined((piece.start, piece.end) for piece in pieces)
    return any(start <= span.start and span.end <= end for start, end in spans)
