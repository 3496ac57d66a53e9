"""Commit messages, through GitPython. Never imported on the commit path."""

from typing import NamedTuple

import git

from brain.core.errors import CannotEvaluate
from brain.git.repository import Repository


class LogEntry(NamedTuple):
    oid: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def read_log(
    repo: Repository, tip: str, *, since: str | None = None, skip: int = 0, limit: int
) -> list[LogEntry]:
    """Newest first. GitPython's command layer, unlike its objects, reads SHA-256 too."""
    try:
        output = git.Git(repo.root).log(
            f"{since}..{tip}" if since else tip,
            "--",
            z=True,
            format="%H%n%B",
            no_show_signature=True,
            encoding="UTF-8",
            skip=skip,
            max_count=limit,
            env=repo.git.environment,
        )
    except git.GitCommandError as error:
        message = f"git log failed: {error.stderr.strip()}"
        raise CannotEvaluate("git-failed", message, "Run `git fsck`.") from None
    return [LogEntry(*entry.split("\n", 1)) for entry in output.split("\0") if entry]
