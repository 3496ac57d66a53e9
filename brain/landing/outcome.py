"""What a landing has come to so far. It is reported even if the landing then fails."""

from dataclasses import dataclass, field
from typing import NamedTuple

from brain.core.findings import Finding
from brain.landing.candidates import Rejection, Step
from brain.landing.submissions import Submission


class Pending(NamedTuple):
    branch: Submission
    url: str
    waits_for: str
    step: str = ""


@dataclass
class Outcome:
    landed: list[Step] = field(default_factory=list)
    """In a dry run, those that would."""
    had_landed: list[Submission] = field(default_factory=list)
    pending: list[Pending] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    test_runs: int = 0
