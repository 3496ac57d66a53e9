"""The start of a change's diff, so that a human on another machine sees what a yes allows."""

import difflib
from collections.abc import Iterator, Sequence
from itertools import islice

from brain.core.changes import Change, Version
from brain.core.encoding import decode
from brain.core.errors import BadInput
from brain.core.text import counted, visible
from brain.git.repository import Repository

_MOST_LINES = 30
_WIDEST_LINE = 160


def excerpt_of(repo: Repository, changes: Sequence[Change]) -> str:
    lines = [line for change in changes for line in _diff(repo, change)]
    shown = [
        visible(line[:_WIDEST_LINE]) + "…" * (len(line) > _WIDEST_LINE)
        for line in lines[:_MOST_LINES]
    ]
    if len(lines) > _MOST_LINES:
        shown.append(f"({counted(len(lines) - _MOST_LINES, 'more line')})")
    return "\n".join(shown)


def _diff(repo: Repository, change: Change) -> Iterator[str]:
    yield change.path + (" (added)" if not change.old else " (deleted)" if not change.new else "")
    try:
        old, new = (_lines(repo, change.path, version) for version in (change.old, change.new))
    except BadInput as error:
        yield f"(not shown: {error.finding.message})"
    else:
        yield from islice(difflib.unified_diff(old, new, n=1, lineterm=""), 2, None)


def _lines(repo: Repository, path: str, version: Version | None) -> list[str]:
    if version is None or not version.is_file:
        return [f"{version.mode} {version.oid}"] if version else []
    return decode(repo.objects.read_markdown(version.oid, path)).text.splitlines()
