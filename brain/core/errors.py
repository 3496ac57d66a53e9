"""Expected failures. The class gives the exit code; the findings give the cause and next step."""

import errno
from collections.abc import Sequence
from typing import Self

from brain.core.findings import ERROR, Finding


class BrainError(Exception):
    exit_code = 3
    output = ""
    """The end of what one of the project's own commands printed, if that is the cause."""

    def __init__(
        self,
        code: str,
        message: str,
        hint: str = "",
        *,
        path: str | None = None,
        line: int | None = None,
    ) -> None:
        self.findings = [Finding(code, ERROR, message, hint, path, line)]
        super().__init__(self.finding.headline)

    @classmethod
    def of(cls, findings: Sequence[Finding]) -> Self:
        first = findings[0]
        error = cls(first.code, first.message, first.hint, path=first.path, line=first.line)
        error.findings = list(findings)
        return error

    @property
    def finding(self) -> Finding:
        return self.findings[0]


class Refused(BrainError):
    """A rule said no."""

    exit_code = 1


class BadInput(BrainError):
    """The command line or a file is wrong."""

    exit_code = 2


class CannotEvaluate(BrainError):
    """State could not be read or written. Never a pass."""


class Unreachable(CannotEvaluate):
    """The remote did not answer. Unlike a refusal, this may pass by itself."""


class Denied(CannotEvaluate):
    """The remote answered no, for permissions or policy. Retrying will not help."""


class ObjectMissing(CannotEvaluate):
    """This clone lacks an object: it is damaged, or partial and kept from fetching."""

    @classmethod
    def because(cls, problem: str) -> Self:
        hint = "In a partial clone, run `brain sync`. Otherwise run `git fetch`, then `git fsck`."
        return cls("object-missing", problem, hint)


class ReadOnly(CannotEvaluate):
    """This process may read the git folder but not write there, as in an agent's sandbox."""


def is_read_only(error: OSError) -> bool:
    return error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)


def explain(error: Exception) -> BrainError:
    """Any failure as one of ours, so that no front shows a traceback."""
    if isinstance(error, BrainError):
        return error
    if isinstance(error, OSError):
        hint = "Check the path and the free disk space, then try again."
        if is_read_only(error):
            hint = "Check its permissions; in a sandbox, allow access there. Then try again."
        return CannotEvaluate(
            "system-error",
            error.strerror or str(error),
            hint,
            path=str(error.filename) if error.filename else None,
        )
    return CannotEvaluate(
        "internal-error",
        f"git-brain failed unexpectedly ({type(error).__name__}: {error})",
        "Run it again with BRAIN_DEBUG=1 and report the traceback.",
    )
