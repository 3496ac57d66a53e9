"""The start of a change's diff, so that a human on another machine sees what a yes allows.

It is pushed, and stays in the ledger's history, so secrets go before anything is cut short.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, takewhile

from brain.core import limits
from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.text import counted
from brain.core.withholding import holds_a_private_key, withhold
from brain.decisions.differences import (
    changed_lines,
    filter_notes,
    heading,
    legible,
    not_shown,
    texts,
)
from brain.decisions.model import CUT_SHORT
from brain.git.repository import Repository

_MOST_LINES = 30
_WIDEST_LINE = 240
_FOR_PROSE = (120, 600)
"""A document is approved as a whole, and one of its lines may be a paragraph."""
_LEAD_IN = 40


def excerpt_of(
    repo: Repository, changes: Sequence[Change], is_secret: Callable[[str], bool]
) -> str:
    return excerpt_from(
        [
            line
            for change in changes[:_MOST_LINES]
            for line in _diff(repo, change, is_secret(change.path))
        ],
        len(changes) - _MOST_LINES,
    )


def excerpt_from(lines: Sequence[str], files_left: int = 0, *, is_prose: bool = False) -> str:
    most, widest = _FOR_PROSE if is_prose else (_MOST_LINES, _WIDEST_LINE)
    bounded = (
        line if len(line) <= limits.MESSAGE_BYTES else f"{line[0]}{not_shown('a very long line')}"
        for line in lines[:most]
    )
    whole = legible(withhold("\n".join(bounded)).split("\n"))
    shown = list(_narrowed(whole, widest))
    left_out = [
        counted(count, noun)
        for noun, count in (
            ("long line", sum(len(line) > widest for line in whole)),
            ("more line", len(lines) - most),
            ("more file", files_left),
        )
        if count > 0
    ]
    return "\n".join([*shown, f"{CUT_SHORT}{', '.join(left_out)})"] if left_out else shown)


def _diff(repo: Repository, change: Change, is_secret: bool) -> Iterator[str]:
    yield heading(change)
    if is_secret:
        yield not_shown("it may hold secrets")
        return
    try:
        old, new = texts(repo, change)
    except BadInput as error:
        yield not_shown(error.finding.message)
        return
    if holds_a_private_key(old + new):
        yield not_shown("it holds a private key, and was withheld")
    else:
        yield from filter_notes(repo, change, new)
        yield from changed_lines(old, new, context=1)


def _narrowed(lines: list[str], widest: int) -> Iterator[str]:
    """A long line that replaces another is shown from where the two part."""
    for is_changed, run in groupby(lines, key=lambda line: line.startswith(("+", "-"))):
        block = list(run)
        for line in block:
            start = 1
            if is_changed and len(line) > widest:
                rivals = (other[1:] for other in block if other[0] != line[0])
                same = max((_common_start(line[1:], rival) for rival in rivals), default=0)
                start += max(same - _LEAD_IN, 0)
            end = start + widest - 1
            yield line[:1] + "…" * (start > 1) + line[start:end] + "…" * (len(line) > end)


def _common_start(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))
