"""Approving reviews of a pull request, as a yes to its change. It only reads."""

import contextlib
import json
import os
import re
from collections.abc import Collection

from brain.config.policy import Policy
from brain.core import files
from brain.core.errors import BrainError
from brain.core.findings import INFO, WARNING, Finding
from brain.core.records import field
from brain.core.text import listed
from brain.gate import history
from brain.gate.proposal import Branch
from brain.gate.pull_request import Approval
from brain.git import merges
from brain.github.api import GitHub
from brain.github.pulls import NEEDS, PullRequest, open_pull_requests, read_pull_request
from brain.workspace.workspace import Workspace

_NO_VERDICT = ("COMMENTED", "PENDING", "COMMENT", "REQUEST_REVIEW")
"""They leave a reviewer's earlier verdict standing. The last two are Gitea's."""
_NUMBER_IN_REF = r"refs/pull/(\d+)/|gh-readonly-queue/.+/pr-(\d+)-[0-9a-f]+$"


def find_approval(
    github: GitHub | None, workspace: Workspace, number: int, branch: Branch, policy: Policy
) -> Approval:
    """Without a `number`, those pull requests count whose head is the branch's tip."""
    if github is None:
        message = "reviews were not looked at: that needs GITHUB_TOKEN and GITHUB_REPOSITORY"
        return Approval(findings=[Finding("reviews-unknown", INFO, message)])
    try:
        pulls = [read_pull_request(github, number)] if number else open_pull_requests(github)
        for pull in (each for each in pulls if number or each.head == branch.tip):
            if approval := approval_by(approving(github, pull), workspace, pull, branch, policy):
                return approval
    except BrainError as error:
        message = f"the reviews could not be read, so none counts: {error}"
        return Approval(findings=[Finding("reviews-unknown", WARNING, message, error.finding.hint)])
    return Approval()


def approving(github: GitHub, pull: PullRequest) -> list[str]:
    """Anyone but its author. Reviews come oldest first, and each reviewer's last verdict stands."""
    last = {
        field(field(review, "user", dict), "login", str).lower(): review
        for review in github.listing(f"pulls/{pull.number}/reviews", needs=NEEDS)
        if field(review, "state", str).upper() not in _NO_VERDICT
    }
    return [
        login
        for login, review in last.items()
        if pull.author and login != pull.author.lower() and not review.get("dismissed")
        if (field(review, "state", str).upper(), review.get("commit_id")) == ("APPROVED", pull.head)
    ]


def number_of_this_run() -> int:
    """In a workflow. A merge queue's event names its pull request only in a branch."""
    event: object = None
    with contextlib.suppress(OSError, ValueError):
        event = json.loads(files.read_bytes(os.environ.get("GITHUB_EVENT_PATH", "")) or b"")
    ref = field(field(event, "merge_group", dict), "head_ref", str)
    match = re.search(_NUMBER_IN_REF, ref or os.environ.get("GITHUB_REF", ""))
    in_ref = int(match[1] or match[2]) if match else 0
    return field(field(event, "pull_request", dict), "number", int) or in_ref


def approval_by(
    reviewers: Collection[str],
    workspace: Workspace,
    pull: PullRequest,
    branch: Branch,
    policy: Policy,
) -> Approval | None:
    """A merge queue's commit is not the one reviewed, and counts where it is git's merge of it."""
    logins = [login for login in policy.approvers if login in reviewers]
    if len(logins) < policy.approvals:
        return None
    repo, changes = workspace.repo, branch.changes
    if pull.head != branch.tip:
        merged = merges.merge(repo, str(branch.judge), history.find_commit(workspace, pull.head))
        changes = [
            change
            for change in changes
            if change.path not in merged.conflicts
            and repo.objects.file(merged.tree, change.path) == change.new
        ]
    message = f"{listed(logins)} approved {pull.head[:10]} in pull request {pull.number}"
    return Approval(frozenset(changes), [Finding("approved-by-review", INFO, message)])
