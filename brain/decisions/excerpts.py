"""The start of a change's diff, so that a human on another machine sees what a yes allows."""

import difflib
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from brain.core.changes import Change, Version
from brain.core.encoding import decode
from brain.core.errors import BadInput
from brain.core.text import counted, visible
from brain.git.repository import Repository

_MOST_LINES = 30
_WIDEST_LINE = 160
_FOR_PROSE = (120, 600)
"""A document is approved as a whole, and one of its lines may be a paragraph."""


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
    shown = [visible(line[:widest]) + ("…" if len(line) > widest else "") for line in lines[:most]]
    if len(lines) > most:
        shown.append(f"({counted(len(lines) - most, 'more line')})")
    if files_left > 0:
        shown.append(f"(and {counted(files_left, 'more file')})")
    return "\n".join(shown)


def _diff(repo: Repository, change: Change, is_secret: bool) -> Iterator[str]:
    yield change.path + (" (added)" if not change.old else " (deleted)" if not change.new else "")
    if is_secret:
        yield "(not shown: it may hold secrets)"
        return
    try:
        old, new = (_lines(repo, change.path, version) for version in (change.old, change.new))
    except BadInput as error:
        yield f"(not shown: {error.finding.message})"
    else:
        yield from islice(difflib.unified_diff(old, new, n=1, lineterm=""), 2, None)


def _lines(repo: Repository, path: str, version: Version | None) -> list[str]:
    if version is None or not version.is_file:
        return [f"{version.mode} {version.oid}"] if version else []
    text = decode(repo.objects.read_markdown(version.oid, path)).text
    if "PRIVATE KEY-----" in text:  # the excerpt is pushed, and stays in the ledger's history
        raise BadInput("private-key", "it holds a private key")
    return text.splitlines()
