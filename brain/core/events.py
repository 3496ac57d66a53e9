"""A fact in the ledger's log."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from brain.core.records import EMPTY


class Event(NamedTuple):
    type: str
    at: float
    by: str
    summary: str
    data: Mapping[str, Any] = EMPTY
