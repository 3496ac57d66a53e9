"""What an operation has to say, before it is rendered for a person or a program."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from brain.core.errors import explain
from brain.core.findings import Finding
from brain.core.records import EMPTY, Json


class TextTable(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


class Verbatim(NamedTuple):
    """Text for a program or a clipboard. Only a terminal gets it without its controls."""

    text: str


class Labelled(NamedTuple):
    """A line whose label is coloured like a state, on a terminal."""

    label: str
    text: str
    state: str


Block = str | TextTable | Verbatim | Labelled


class Report(NamedTuple):
    data: Mapping[str, Any] = EMPTY
    body: Sequence[Block] = ()
    findings: Sequence[Finding] = ()
    exit_code: int = 0
    findings_are_the_result: bool = False
    """Then they go to standard output, not to standard error."""

    def as_json(self) -> Json:
        findings = [finding._asdict() for finding in self.findings]
        return {"ok": self.exit_code == 0, **self.data, "findings": findings}


def failure_report(error: Exception) -> Report:
    if os.environ.get("BRAIN_DEBUG"):
        raise error
    failure = explain(error)
    return Report({"error": failure.finding._asdict()}, (), failure.findings, failure.exit_code)
