"""Running the git binary, the same way everywhere."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from brain.core.errors import CannotEvaluate
from brain.core.records import EMPTY
from brain.git import children

# Hooks inherit these. Left in, they would point a command at the commit in progress.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_FIXED_BEHAVIOUR = {
    "LC_ALL": "C",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}


class Result(NamedTuple):
    code: int
    out: bytes
    err: str

    @property
    def text(self) -> str:
        return to_text(self.out).removesuffix("\n")


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def detached_environment() -> dict[str, str]:
    """This process's environment, without what ties it to a repository."""
    return {key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES}


class Git:
    def __init__(self, folder: str, environment: Mapping[str, str]) -> None:
        self.folder = folder
        self.environment = {**environment, **_FIXED_BEHAVIOUR}
        self._started: dict[tuple[str, ...], children.Child] = {}

    def __call__(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] = EMPTY) -> Result:
        """Run a command that must succeed."""
        result = self.attempt(*args, stdin=stdin, env=env)
        if result.code:
            raise failure(args[0], result)
        return result

    def attempt(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] = EMPTY,
        timeout: float | None = None,
    ) -> Result:
        if early := self._started.pop(args, None):
            code, out, err = early.output()
            return Result(code, out, to_text(err))
        try:
            code, out, err = children.run(
                self._command(args), {**self.environment, **env}, stdin, timeout
            )
        except FileNotFoundError:
            hint = "Install git 2.38 or later, and put it on PATH."
            raise CannotEvaluate("git-missing", "git was not found", hint) from None
        return Result(code, out, to_text(err))

    def anticipate(self, *args: str, env: Mapping[str, str] = EMPTY) -> None:
        """Start a command that only reads. The next call with these arguments gets its result."""
        self._started[args] = children.Child(self._command(args), {**self.environment, **env})

    def start(self, *args: str) -> children.Child:
        return children.Child(self._command(args), self.environment)

    def _command(self, args: tuple[str, ...]) -> list[str]:
        return ["git", "-C", self.folder, *args]


def failure(command: str, result: Result) -> CannotEvaluate:
    return CannotEvaluate(
        "git-failed",
        f"git {command} failed: {' '.join(result.err.split()) or f'exit {result.code}'}",
        "Mend what git reports, or run `brain doctor`.",
    )
