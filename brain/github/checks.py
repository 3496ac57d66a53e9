"""What makes the pull request check binding: the workflow, its owners, and two branch rules."""

from collections.abc import Iterator
from urllib.parse import quote

from brain.core.findings import INFO, WARNING, Finding
from brain.core.records import Json, field
from brain.git.worktree import WorkTreeFiles
from brain.github import workflows
from brain.github.api import Cause, GitHub, GitHubError
from brain.github.code_owners import CodeOwners
from brain.github.origins import repository_on_github
from brain.github.workflow_checks import CheckWorkflow, check_workflows
from brain.workspace.workspace import Workspace

_QUEUE = "merge_queue"
_REQUIRE = (
    f"In a ruleset for the default branch, require the status check {workflows.CHECK_JOB}, with "
    "GitHub Actions as its source."
)
_PROTECT = (
    "In a ruleset for the ledger's branch, block force pushes and deletion, and nothing else."
)


def is_on_github(workspace: Workspace) -> bool:
    url = workspace.repo.setting(f"remote.{workspace.upstream.remote_name}.url")
    return bool(repository_on_github(url) or GitHub.from_environment())


def check_github(workspace: Workspace) -> Iterator[Finding]:
    files = WorkTreeFiles(workspace.repo)
    found = [CheckWorkflow(files, path) for path in check_workflows(files)]
    for workflow in found:  # other forges run these too
        yield from workflow.findings()
    if not is_on_github(workspace):
        return
    yield from workflows.unfinished(workspace.repo.root)
    if not any(workflow.sees_pull_requests for workflow in found):
        message = "no workflow checks pull requests, so skipping a hook goes unnoticed"
        hint = f"`brain init` writes {workflows.CHECK_WORKFLOW}, if there is no such file."
        yield Finding("no-check-workflow", WARNING, message, hint)
    if workspace.policy.approvers and not files.exists(workflows.REVIEW_WORKFLOW):
        message = "a review turns the check green only at the supervisor's next scheduled pass"
        hint = f"`brain init` writes {workflows.REVIEW_WORKFLOW}, which wakes it at once."
        yield Finding("no-review-workflow", INFO, message, hint)
    yield from _check_owners(CodeOwners(files), [workflow.path for workflow in found])
    yield from _check_rules(workspace, [each for each in found if each.sees_pull_requests])


def _check_owners(owners: CodeOwners, paths: list[str]) -> Iterator[Finding]:
    if unowned := [path for path in paths if not owners.owns(path)]:
        message = "this workflow has no code owner, and a pull request runs its own copy of it"
    else:
        unowned = [path for path in owners.deciding_files if paths and not owners.owns(path)]
        message = "this path has no code owner, and a file here decides who owns the workflow"
    # To the file in use: a new one in .github/ would hide all of its lines.
    *_, file = owners.deciding_files or [".github/CODEOWNERS"]
    outside = [f"/{path}" for path in owners.deciding_files if not path.startswith(".github/")]
    lines = " and ".join(f"`{pattern} @MAINTAINERS`" for pattern in ("/.github/", *outside))
    hint = f"Add {lines} at the end of {file}, and require their review."
    for path in unowned:
        yield Finding("no-code-owner", WARNING, message, hint, path)


def _check_rules(workspace: Workspace, found: list[CheckWorkflow]) -> Iterator[Finding]:
    if (github := GitHub.from_environment()) is None:
        message = "branch rules were not looked at: that needs GITHUB_TOKEN and GITHUB_REPOSITORY"
        yield Finding("rules-unknown", INFO, message, f"{_REQUIRE} {_PROTECT}")
        yield from _check_queue_trigger(found, has_a_queue=False)
        return
    try:
        default = _rules_of(github, workspace.upstream.branch)
        ledger = _rules_of(github, workspace.policy.ledger_branch)
    except GitHubError as error:
        if error.cause is Cause.PLAN:
            message = f"the repository's plan has no rulesets, so the check does not bind: {error}"
            yield Finding("rules-unavailable", WARNING, message, error.finding.hint)
        else:
            message = f"branch rules were not looked at: {error}"
            yield error.finding._replace(severity=WARNING, message=message)
        return
    required = [
        check
        for rule in default
        for check in field(field(rule, "parameters", dict), "required_status_checks", list)
        if field(check, "context", str) == workflows.CHECK_JOB
    ]
    if not required:
        yield Finding("check-not-required", WARNING, "no ruleset requires the check", _REQUIRE)
    elif not any(field(check, "integration_id", int) > 0 for check in required):
        message = "the rule that requires the check names no app, so any writer can report it green"
        yield Finding("check-from-any-source", WARNING, message, _REQUIRE)
    if not {"non_fast_forward", "deletion"} <= {field(rule, "type", str) for rule in ledger}:
        yield Finding("ledger-unprotected", WARNING, "no ruleset protects the ledger", _PROTECT)
    queues = [field(rule, "parameters", dict) for rule in default if rule.get("type") == _QUEUE]
    if any(field(queue, "merge_method", str).upper() == "SQUASH" for queue in queues):
        message = "the merge queue squashes, which drops the trailers that name a commit's session"
        hint = "In its ruleset, set the merge queue's method to merge commit or rebase."
        yield Finding("queue-squashes", WARNING, message, hint)
    yield from _check_queue_trigger(found, has_a_queue=bool(queues))


def _check_queue_trigger(found: list[CheckWorkflow], *, has_a_queue: bool) -> Iterator[Finding]:
    if found and not any(workflow.sees_merge_queues for workflow in found):
        queue = "the merge queue waits" if has_a_queue else "a merge queue would wait"
        message = f"this does not run on `merge_group`, so {queue} for the check in vain"
        severity, hint = WARNING if has_a_queue else INFO, "Under `on:`, add `merge_group:`."
        yield Finding("no-merge-group", severity, message, hint, found[0].path)


def _rules_of(github: GitHub, branch: str) -> list[Json]:
    return list(github.listing(f"rules/branches/{quote(branch)}", needs="metadata: read"))
