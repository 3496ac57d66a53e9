"""One record serves every question to a human."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from brain.core.changes import REGULAR, Change, Version
from brain.core.records import EMPTY, Json, field, from_json
from brain.ledger.state import State, Table

YES, NO, DEFER = "yes", "no", "defer"
OPEN, ANSWERED, EXPIRED, WITHDRAWN = "open", "answered", "expired", "withdrawn"

CHANGE, CARD, RELEASE, TASK = "change", "card", "release", "task"
QUESTION_KINDS = ("question", "architecture", "cost", "third-party", "unknown-pattern")

CUT_SHORT, NOT_SHOWN = "(cut short: ", "(not shown: "
"""In an excerpt, before what it leaves out."""


class Signature(NamedTuple):
    text: str = ""
    at: float = 0.0
    seal: str = ""
    """Of the seals that the yes allows, for `revalidate --approved` to copy."""


class Decision(NamedTuple):
    id: str
    kind: str
    question: str
    digest: str
    """Of what it is about. While one is open, asking the same thing again opens no other."""
    asked_by: str
    asked_at: float
    expires_at: float
    context: str = ""
    impact: str = ""
    excerpt: str = ""
    """The start of the diff, for a question about a change."""
    options: tuple[str, ...] = (YES, NO, DEFER)
    about: Mapping[str, Any] = EMPTY
    deferred_until: float = 0.0
    state: str = OPEN
    answer: str = ""
    answered_by: str = ""
    closed_at: float = 0.0
    signature: Signature = Signature()
    note: str = ""
    versions: Mapping[str, Any] = EMPTY
    """For a card: where git has what it is about. See `versions_of`."""
    asked_again: Mapping[str, float] = EMPTY
    """Who else asked it while it was open, or asked once more, and when."""

    @property
    def askers(self) -> dict[str, float]:
        return {self.asked_by: self.asked_at, **self.asked_again}


class WantedSeal(NamedTuple):
    """In `about["seals"]`, by the entry's path."""

    hash: str
    tier: int
    date: str = ""
    blob: str = ""
    """With `date`, for a native entry: what it is once its hash is written in."""


class PathHistory(NamedTuple):
    """The answered decisions about changing one path, or about one card, oldest first."""

    decisions: tuple[str, ...]


OPEN_DECISIONS = Table("live/decisions", Decision)
CLOSED_DECISIONS = Table("archive/decisions", Decision)
DECISIONS_BY_PATH = Table("archive/approvals", PathHistory)


def card_key(mission: str, card: str) -> str:
    """In DECISIONS_BY_PATH, where no path starts with a slash."""
    return f"/{mission}/{card}"


def open_decisions(state: State) -> list[Decision]:
    """Oldest first."""
    return sorted(state[OPEN_DECISIONS].values(), key=lambda d: (d.asked_at, d.id))


def seals_in(about: Mapping[str, Any]) -> dict[str, WantedSeal]:
    with contextlib.suppress(ValueError):
        stored = sorted(field(dict(about), "seals", dict).items())
        return {path: from_json(WantedSeal, seal) for path, seal in stored}
    return {}


def versions_of(changes: Iterable[Change]) -> Json:
    """By path, the old and the new blob, and their modes. A change's question has it in `about`."""
    by_path = {change.path: change for change in changes}
    return {
        "changes": {path: change.blobs for path, change in by_path.items()},
        "modes": {p: [v.mode if v else "" for v in (c.old, c.new)] for p, c in by_path.items()},
    }


def changes_in(decision: Decision) -> list[Change]:
    stored = dict(decision.about if decision.kind == CHANGE else decision.versions)
    changes = []
    for path, blobs in field(stored, "changes", dict).items():
        modes = modes_in(stored, path) or [REGULAR, REGULAR]
        old, new = (Version(m, oid) if oid else None for m, oid in zip(modes, blobs, strict=True))
        changes.append(Change(path, old, new))
    return changes


def modes_in(about: Mapping[str, Any], path: str) -> list[str]:
    """The old and the new. Empty for a question from before they were recorded."""
    return field(field(dict(about), "modes", dict), path, list)


def claims_crossed(about: Mapping[str, Any], path: str) -> list[str]:
    """The ids that a question about a change has named."""
    return field(field(dict(about), "crosses", dict), path, list)
