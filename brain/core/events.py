"""Typed facts, and the catalogues in which each module declares its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from brain.core.changes import Change
from brain.core.records import EMPTY

TEXT, NUMBER, BOOLEAN, TEXTS = "text", "number", "boolean", "list"


class Event(NamedTuple):
    type: str
    at: float
    by: str
    summary: str
    data: Mapping[str, Any] = EMPTY


class EventType(NamedTuple):
    name: str
    summary: str
    fields: Mapping[str, str] = EMPTY
    """The kind of each field of its `data`: TEXT, NUMBER, BOOLEAN or TEXTS."""


Producer = Callable[
    [Sequence[Change], Callable[[str], bytes]], Iterable[tuple[str, Mapping[str, Any]]]
]
"""From a diff and a reader of its resulting files, to (type, data) pairs."""


class Catalogue(NamedTuple):
    provider: str
    types: tuple[EventType, ...]
    produce: Producer | None = None
    """For events of a diff. Those of the ledger are logged by its rules."""


def _changed_files(
    changes: Sequence[Change], read: Callable[[str], bytes]
) -> Iterable[tuple[str, Mapping[str, Any]]]:
    return (("file.changed", {"path": change.path, "change": change.kind}) for change in changes)


FILES = Catalogue(
    "files",
    (
        EventType(
            "file.changed", "A file is added, modified or deleted", {"path": TEXT, "change": TEXT}
        ),
    ),
    _changed_files,
)
