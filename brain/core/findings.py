"""What a check has to say: a stable code, the cause, and the next step."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from brain.core.text import one_line

ERROR = "error"
WARNING = "warning"
INFO = "info"

_TAKES_A_PATH = r"`brain (?=(claim|release|revalidate|approve|ask --change) [^-`])"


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


def runnable_from(folder: str, findings: Iterable[Finding]) -> list[Finding]:
    """Hints give paths from the root. Pasted in a subfolder, they would name other files."""
    if not folder:
        return list(findings)
    root = "/".join([".."] * folder.count("/"))
    return [
        f._replace(hint=re.sub(_TAKES_A_PATH, f"`git -C {root} brain ", f.hint)) for f in findings
    ]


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
