"""What makes the pull request check binding: the workflow, its owners, and two branch rules."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from brain.claims.workspace import Workspace
from brain.core.encoding import decode_leniently
from brain.core.findings import INFO, WARNING, Finding
from brain.core.records import field
from brain.core.scopes import Scope
from brain.git.files import Files
from brain.git.worktree import WorkTreeFiles
from brain.setup import workflows
from brain.supervisor.github import GitHub, GitHubError
from brain.supervisor.rechecks import check_workflows

_OWNERS_FILES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_REQUIRE = f"In a ruleset for the default branch, require the status check {workflows.CHECK_JOB}."
_PROTECT = (
    "In a ruleset for the ledger's branch, block force pushes and deletion, and nothing else."
)


def is_on_github(workspace: Workspace) -> bool:
    url = workspace.repo.setting(f"remote.{workspace.upstream.remote_name}.url")
    return bool(re.search(r"(^|[/@])github\.com[/:]", url) or GitHub.from_environment())


def check_github(workspace: Workspace) -> Iterator[Finding]:
    if not is_on_github(workspace):
        return
    files = WorkTreeFiles(workspace.repo)
    yield from workflows.unfinished(workspace.repo.root)
    if not (paths := check_workflows(files)):
        message = "no workflow checks pull requests, so skipping a hook goes unnoticed"
        yield Finding("no-check-workflow", WARNING, message, "`brain init` writes one.")
    for path in (path for path in paths if not _has_owner(files, path)):
        message = "this workflow has no code owner, and a pull request runs its own copy of it"
        hint = "Add `/.github/ @MAINTAINERS` to .github/CODEOWNERS, and require their review."
        yield Finding("no-code-owner", WARNING, message, hint, path)
    yield from _check_rules(workspace)


def _has_owner(files: Files, path: str) -> bool:
    """The last line that matches decides, and may name nobody."""
    owners_file = next(filter(files.is_file, _OWNERS_FILES), None)
    lines = decode_leniently(files.read(owners_file)).splitlines() if owners_file else []
    has_owner = False
    for pattern, *owners in filter(None, (line.partition("#")[0].split() for line in lines)):
        anchored = pattern.lstrip("/") if "/" in pattern.rstrip("/") else f"**/{pattern}"
        if Scope.parse(anchored).covers(path):
            has_owner = bool(owners)
    return has_owner


def _check_rules(workspace: Workspace) -> Iterator[Finding]:
    if (github := GitHub.from_environment()) is None:
        message = "branch rules were not looked at: that needs GITHUB_TOKEN and GITHUB_REPOSITORY"
        yield Finding("rules-unknown", INFO, message, f"{_REQUIRE} {_PROTECT}")
        return
    branches = (workspace.upstream.branch, workspace.policy.ledger_branch)
    try:
        default, ledger = (
            list(github.listing(f"rules/branches/{quote(name)}")) for name in branches
        )
    except GitHubError as error:
        yield error.finding._replace(severity=WARNING, hint=f"Check by hand. {_REQUIRE} {_PROTECT}")
        return
    required = [
        field(check, "context", str)
        for rule in default
        for check in field(field(rule, "parameters", dict), "required_status_checks", list)
    ]
    if workflows.CHECK_JOB not in required:
        yield Finding("check-not-required", WARNING, "no ruleset requires the check", _REQUIRE)
    if not {"non_fast_forward", "deletion"} <= {field(rule, "type", str) for rule in ledger}:
        yield Finding("ledger-unprotected", WARNING, "no ruleset protects the ledger", _PROTECT)
