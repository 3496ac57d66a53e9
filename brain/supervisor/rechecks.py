"""A check's verdict holds as of its run. Once it would differ, the run is started again.

Verdicts are worked out here, and GitHub is asked only about a pull request that has changed.
"""

import contextlib
import json
import random
from typing import NamedTuple

from brain.claims.teamwork import MARKS
from brain.config.policy import Policy
from brain.core.errors import BrainError, CannotEvaluate
from brain.core.findings import WARNING, Finding
from brain.core.records import Json, field, from_json, to_json
from brain.gate import history
from brain.gate.proposal import Branch
from brain.gate.pull_request import Approval, check_pull_request
from brain.git.files import CommitFiles
from brain.github.api import Cause, GitHub, GitHubError
from brain.github.pulls import PullRequest, base_to_judge, open_pull_requests
from brain.github.reviews import approval_by, approving
from brain.github.workflow_checks import check_workflows
from brain.ledger.lock import locked
from brain.supervisor import rules
from brain.supervisor.model import RECHECKED, SEEN
from brain.workspace.workspace import Workspace

_GREEN = ("success", "skipped", "neutral")  # all of these satisfy a required check
_NEW_RUN = "Close and reopen the pull request, or push to it: either starts a new run."
_SPOT_CHECKS = 2
"""A run that someone starts again by hand changes nothing in the list of pull requests."""


class _Seen(NamedTuple):
    """A pull request whose check needed nothing."""

    pull: PullRequest
    passes: bool
    approving: tuple[str, ...] | None = None
    """None if its verdict did not depend on reviews."""


class Recheck(NamedTuple):
    number: int
    run: int
    passes: bool


class Rechecker:
    def __init__(self, workspace: Workspace, github: GitHub) -> None:
        self._workspace = workspace
        self._github = github
        self._workflows = check_workflows(CommitFiles(workspace.repo, workspace.upstream.tip()))
        self._bases: dict[str, str | None] = {}
        self.findings: list[Finding] = []
        self.pull_requests = self._open_pull_requests()

    def run(self, *, dry_run: bool) -> list[Recheck]:
        """Once for each change of verdict: a run may be red for reasons of its own."""
        if self.pull_requests is None:
            return []
        marks = self._workspace.ledger.read()[MARKS].items()
        before = {key: mark.value for key, mark in marks if key.startswith(RECHECKED)}
        numbers = [pull.number for pull in self.pull_requests]
        keys = (f"{kind}{number}" for kind in (RECHECKED, SEEN) for number in numbers)
        after = {key: before[key] for key in keys if key in before}
        for number in random.sample(numbers, min(len(numbers), _SPOT_CHECKS)):
            after.pop(f"{SEEN}{number}", None)
        done = []
        default = self._workspace.upstream.branch
        for pull in self.pull_requests:
            if base_to_judge(pull, self.pull_requests, default) != pull.base:
                continue  # it shares its result with a pull request for the default branch
            try:
                done += self._recheck(pull, after, dry_run)
            except BrainError as error:
                message = f"pull request {pull.number} was not checked again: {error}"
                self.findings.append(
                    error.finding._replace(severity=WARNING, message=message, path=None)
                )
                if isinstance(error, GitHubError) and error.is_outage:
                    break
        if after != before and not dry_run:
            self._workspace.write(rules.record_rechecks.call(after))
        return done

    def _open_pull_requests(self) -> list[PullRequest] | None:
        try:
            pulls = open_pull_requests(self._github) if self._workflows else []
            if pulls and (remote := self._workspace.upstream.remote()):
                with locked(self._workspace.repo):
                    remote.fetch_commits(pull.head for pull in pulls)
        except BrainError as error:
            self.findings.append(error.finding._replace(severity=WARNING))
            return None
        return pulls

    def _recheck(self, pull: PullRequest, marks: dict[str, str], dry_run: bool) -> list[Recheck]:
        key, seen_key = f"{RECHECKED}{pull.number}", f"{SEEN}{pull.number}"
        earlier = _seen_before(pull, marks.pop(seen_key, ""))
        seen = self._judge(pull, earlier.approving if earlier else None)
        last = {} if seen == earlier else self._last_run(pull)
        passes, run = seen.passes, field(last, "id", int)
        if last and not last.get("conclusion"):
            return []  # it is still running
        if last.get("conclusion") not in (*_GREEN, "failure"):
            pass
        elif passes == (last["conclusion"] in _GREEN):
            marks.pop(key, None)
        elif marks.get(key) != (attempt := f"{run} {'pass' if passes else 'fail'} {pull.base}"):
            if not dry_run:
                self._start_again(run)
            marks[key] = attempt
            return [Recheck(pull.number, run, passes)]
        elif not passes:
            message = (
                f"pull request {pull.number} may not land on {pull.base}, but its check is green "
                "even after a re-run, which repeats the first run's workflow and event"
            )
            hint = f"{_NEW_RUN} Then run `brain doctor`, which looks at the workflow."
            self.findings.append(Finding("check-stale", WARNING, message, hint))
            return []
        marks[seen_key] = json.dumps(to_json(seen))
        return []

    def _last_run(self, pull: PullRequest) -> Json:
        listed = self._github.listing(
            "actions/runs",
            "workflow_runs",
            needs="actions: write",
            head_sha=pull.head,
            event="pull_request",
        )
        runs = [
            run for run in listed if field(run, "path", str).partition("@")[0] in self._workflows
        ]
        return max(runs, key=lambda run: field(run, "id", int), default={})

    def _start_again(self, run: int) -> None:
        try:
            self._github.post(f"actions/runs/{run}/rerun", needs="actions: write")
        except GitHubError as error:
            if error.cause not in (Cause.OTHER, Cause.NOT_FOUND):
                raise
            # The run has just been listed, so it is that run which GitHub will not repeat.
            hint = f"GitHub repeats a run only for 30 days, and 50 times. {_NEW_RUN}"
            raise CannotEvaluate(error.finding.code, error.finding.message, hint) from None

    def _judge(self, pull: PullRequest, logins: tuple[str, ...] | None) -> _Seen:
        workspace, remote = self._workspace, self._workspace.upstream.remote()
        if pull.base not in self._bases:
            with locked(workspace.repo):
                self._bases[pull.base] = remote.fetch(pull.base) if remote else None
        base = history.find_commit(workspace, self._bases[pull.base] or pull.base)
        head = history.find_commit(workspace, pull.head)

        def reviews(branch: Branch, policy: Policy) -> Approval:
            nonlocal logins
            logins = tuple(approving(self._github, pull)) if logins is None else logins
            return approval_by(logins, workspace, pull, branch, policy) or Approval()

        passes = check_pull_request(workspace, base, head, reviews=reviews).passes
        return _Seen(pull, passes, logins)


def _seen_before(pull: PullRequest, mark: str) -> _Seen | None:
    """None once it has had a push, a review or any other update."""
    with contextlib.suppress(ValueError):
        seen = from_json(_Seen, json.loads(mark))
        return seen if seen.pull == pull else None
    return None
