"""What a check has to say: a stable code, the cause, and the next step."""

from collections.abc import Iterable
from typing import NamedTuple

from brain.core.text import one_line

ERROR = "error"
WARNING = "warning"
INFO = "info"


class Finding(NamedTuple):
    code: str
    severity: str
    message: str
    hint: str = ""
    path: str | None = None
    line: int | None = None

    @property
    def headline(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return one_line(f"{place}: {self.message}" if place else self.message)


def has_error(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == ERROR for finding in findings)


def labelled_lines(findings: Iterable[Finding]) -> list[tuple[str, str]]:
    """(label, text) pairs to print. Neighbours with the same hint share it."""
    listed = list(findings)
    lines = []
    for index, finding in enumerate(listed, start=1):
        lines.append((finding.severity, finding.headline))
        if finding.hint and (index == len(listed) or listed[index].hint != finding.hint):
            lines.append(("  next", one_line(finding.hint)))
    return lines
