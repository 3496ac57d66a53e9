"""Testing a commit in a scratch worktree that has exactly that tree, and nothing left over."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from types import TracebackType
from typing import NamedTuple, Self

from brain.config.policy import Policy
from brain.core import files, times
from brain.core.errors import CannotEvaluate
from brain.core.withholding import withhold
from brain.git.process import Git, detached_environment
from brain.git.repository import Repository
from brain.landing.shell import Ended, run_command

_PREFIX = "brain-landing-"
_IN_USE = "landing/worktree"
"""A file that names it, so that the next landing can remove what a killed one has left."""
_CANNOT_START = (126, 127)
_MOST_LINES, _MOST_CHARACTERS = 25, 1000
_LEAST_ROOM = 1024 * 1024
_BETWEEN_REPORTS = 30.0


class Result(NamedTuple):
    problem: str = ""
    output: str = ""
    has_run: bool = True
    """Whether the tests started, and ended by themselves."""

    @property
    def has_passed(self) -> bool:
        return not self.problem


class Tester:
    """Its user holds the clone's landing lock, and sets `policy` to the target's."""

    def __init__(
        self, repo: Repository, say: Callable[[str], None], meanwhile: Callable[[], None]
    ) -> None:
        self._repo, self._say, self._meanwhile = repo, say, meanwhile
        self._results: dict[str, Result] = {}
        self._folder = ""
        self._quiet = repo.git.configured_with(
            {**repo.without_hooks(), "core.sparseCheckout": "false", "submodule.recurse": "false"}
        )
        self.policy = Policy()

    def __enter__(self) -> Self:
        self._remove_worktree()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._remove_worktree()

    @property
    def runs(self) -> int:
        return len(self._results)

    def has_passed(self, commit: str) -> bool:
        return commit in self._results and self._results[commit].has_passed

    def run(self, commit: str, label: str) -> Result:
        if commit not in self._results:
            self._say(f"Testing {label}")
            try:
                result = self._results[commit] = self._run(commit)
            except CannotEvaluate as error:
                self._refuse_a_full_disk(str(error))
                raise
            self._say(f"  {result.problem or 'the tests pass'}")
        return self._results[commit]

    def _run(self, commit: str) -> Result:
        git, policy = self._worktree(commit), self.policy
        git("checkout", "--quiet", "--force", "--detach", commit, env=self._quiet)
        git("clean", "--quiet", "-ffdx", env=self._quiet)
        if policy.worktree_setup:
            if (ended := self._shell(policy.worktree_setup)).code != 0:
                return self._failure("`worktrees.setup`", ended)._replace(has_run=False)
            git("reset", "--quiet", "--hard", commit, env=self._quiet)  # as it may update a lock
        ended = self._shell(policy.landing_test)
        return Result() if ended.code == 0 else self._failure("`landing.test`", ended)

    def _shell(self, command: str) -> Ended:
        started = reported = time.monotonic()

        def meanwhile() -> None:
            nonlocal reported
            self._meanwhile()
            if (now := time.monotonic()) > reported + _BETWEEN_REPORTS:
                self._say(f"  still running, after {times.format_duration(now - started)}")
                reported = now

        return run_command(command, self._folder, self.policy.landing_timeout, meanwhile)

    def _refuse_a_full_disk(self, said: str) -> None:
        """That is no branch's fault."""
        folder = tempfile.gettempdir()
        if shutil.disk_usage(folder).free < _LEAST_ROOM or "No space left on device" in said:
            message = f"the disk ran out of space while a candidate was tested in {folder}"
            hint = "Free some space, or set TMPDIR to a folder that has room. Then try again."
            raise CannotEvaluate("disk-full", message, hint)

    def _failure(self, what: str, ended: Ended) -> Result:
        self._refuse_a_full_disk(ended.output)
        output = _end_of(ended.output.replace(f"{self._folder}/", ""))
        if ended.code is None:
            limit = times.format_duration(self.policy.landing_timeout)
            return Result(f"{what} does not end within `landing.timeout` ({limit})", output, False)
        if ended.code in _CANNOT_START:
            return Result(f"{what} cannot start (exit {ended.code})", output, False)
        return Result(f"{what} fails (exit {ended.code})", output)

    def _worktree(self, commit: str) -> Git:
        """It lies outside the clone, since tools look for settings in the folders above theirs."""
        if not self._folder:
            name = os.path.basename(self._repo.common_dir.removesuffix("/.git"))
            self._folder = os.path.join(os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX)), name)
            files.write_atomically(self._repo.clone_file(_IN_USE), os.fsencode(self._folder))
            options = ("--quiet", "--detach", "--no-checkout", self._folder, commit)
            self._repo.git("worktree", "add", *options, env=self._quiet)
        own = {"GIT_CEILING_DIRECTORIES": os.path.dirname(self._folder)}  # whatever the tests did
        return Git(self._folder, detached_environment() | own)

    def _remove_worktree(self) -> None:
        folder = files.read_line(note := self._repo.clone_file(_IN_USE)) or self._folder
        if os.path.basename(around := os.path.dirname(folder)).startswith(_PREFIX):
            shutil.rmtree(around, ignore_errors=True)
            self._repo.git.attempt("worktree", "remove", "--force", "--force", folder)
        files.remove(note)
        self._folder = ""


def _end_of(output: str) -> str:
    """It is filtered before it is cut, since half of a secret would not be recognised."""
    lines = withhold(output[-20 * _MOST_CHARACTERS :]).rstrip().split("\n")[-_MOST_LINES:]
    return "\n".join(lines)[-_MOST_CHARACTERS:]
