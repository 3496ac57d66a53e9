"""Typed facts, and the catalogues in which each module declares its own."""

from collections.abc import Mapping
from typing import Any, NamedTuple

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


class Catalogue(NamedTuple):
    provider: str
    types: tuple[EventType, ...]
