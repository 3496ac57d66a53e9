"""What a check has to say: a stable code, the cause, and the next step."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from brain.core.text import listed, one_line

ERROR = "error"
WARNING = "warning"
INFO = "info"

_MOST_OF_A_SWEEP = 5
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


def labelled_lines(findings: Iterable[Finding], most: int | None = None) -> list[tuple[str, str]]:
    """(label, text) pairs to print. Neighbours with the same hint share it.

    Among those, one line serves all the paths that it is true of. `most` limits the lines.
    """
    lines: list[tuple[str, str]] = []
    left_out = 0
    for hint, neighbours in groupby(findings, key=lambda finding: finding.hint):
        merged = _merged(list(neighbours))
        is_sweep = hint and len({finding.path for finding in merged}) > _MOST_OF_A_SWEEP
        room = _MOST_OF_A_SWEEP if most and is_sweep else len(merged)
        room = min(room, most - len(lines)) if most else room
        shown = merged[: max(room, 0)]
        left_out += len(merged) - len(shown)
        lines += [(finding.severity, finding.headline) for finding in shown]
        lines += [("  next", one_line(hint))] if hint and shown else []
    return lines + ([("...", f"and {left_out:,} more")] if left_out else [])


def _merged(findings: list[Finding]) -> list[Finding]:
    alike: dict[Finding, list[Finding]] = {}
    for finding in findings:
        key = finding._replace(path="") if finding.path and finding.hint else finding
        alike.setdefault(key, []).append(finding)
    return [
        first._replace(path=paths, line=None) if first.path and paths != first.path else first
        for first, paths in (
            (same[0], listed(str(f.path) for f in same)) for same in alike.values()
        )
    ]
