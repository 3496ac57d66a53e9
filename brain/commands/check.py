"""The pull request check, and how its verdict is published."""

import json
import os
import re
import sys
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from brain.commands.arguments import Option
from brain.commands.mission_guardian import comparison_tables
from brain.commands.registry import Input, command
from brain.commands.support import job_summary, output
from brain.commands.support.report import Block, Report
from brain.commands.support.sarif import sarif
from brain.commands.support.standing import standing_json
from brain.config.in_force import trusted_policy
from brain.config.policy import Policy
from brain.config.upstream import Upstream
from brain.core import files
from brain.core.errors import BadInput, BrainError, CannotEvaluate
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.text import counted, shell_words
from brain.gate import history
from brain.gate.proposal import Branch
from brain.gate.pull_request import Approval, PullRequestVerdict, check_pull_request, open_for_check
from brain.git.repository import Repository
from brain.guardian.comparison import compare
from brain.guardian.layout import checked_name
from brain.guardian.packs import find_pack, pack_in_commit
from brain.workspace.workspace import Workspace


@dataclass
class CheckChange(Input):
    base: Annotated[str, Option("what it would land on", "REF")]
    head: Annotated[str, Option("the change (default HEAD)", "REF")] = "HEAD"
    pull_request: Annotated[str | None, Option("use its present base, from GitHub", "N")] = None
    mission: Annotated[str | None, Option("default: those that its commits name", "ID")] = None
    sarif: Annotated[str | None, Option("also write the findings there, as SARIF", "FILE")] = None
    json: bool = False


@command("check")
def check(given: CheckChange) -> Report:
    """Say whether a change may land, as CI does."""
    try:
        verdict = _judge(given)
    except BrainError as error:
        _publish(
            given, error.findings, job_summary.summary("could not evaluate", error.findings), False
        )
        raise
    branch = verdict.branch
    base_pack = pack_in_commit(branch.repo, branch.judge).valid_pack()
    head_pack = find_pack(branch.files, branch.brain_folder)
    missions = list(map(standing_json, verdict.evaluations))
    is_comparable = head_pack.valid_pack() or not head_pack.loaded
    compared = compare(base_pack, head_pack.valid_pack() if is_comparable else base_pack)
    checked = {
        "commits": len(branch.commits),
        "files": len(branch.changes),
        "scenarios": verdict.scenarios,
    }
    amounts = ", ".join(counted(count, noun[:-1]) for noun, count in checked.items())
    errors = sum(finding.severity == ERROR for finding in verdict.findings)
    outcome = f"may not land ({counted(errors, 'error')})" if errors else "may land"
    headline = f"this change {outcome}. Checked {amounts}."
    command = f"brain check --base {branch.judge} --head {branch.tip}"
    command += f" --mission {shell_words(given.mission)}" if given.mission else ""
    tables = comparison_tables(compared)
    page = job_summary.summary(headline, verdict.findings, missions, tables, command)
    findings = [*verdict.findings, *_publish(given, verdict.findings, page, True)]
    data = {
        "base": branch.judge,
        "head": branch.tip,
        "checked": checked,
        "missions": missions,
        "pack_changes": compared,
    }
    gates = (job_summary.gates_table(standing, verdict.findings) for standing in missions)
    body: list[Block] = [f"T{headline[1:]}", *(table for table in gates if table.rows), *tables]
    return Report(data, body, findings, int(not verdict.passes), findings_are_the_result=True)


def _judge(given: CheckChange) -> PullRequestVerdict:
    repo = Repository()
    missions = [checked_name(given.mission, "a mission")] if given.mission else []
    if not (given.base.strip() and given.head.strip()):
        raise BadInput("usage", "--base and --head cannot be empty", "Name a branch or a commit.")
    typed_base, warnings = _choose_base(repo, given)
    workspace, base = open_for_check(repo, typed_base)
    head = history.find_commit(workspace, given.head)
    name = repo.branch() if given.head == "HEAD" else given.head
    reviews = partial(_ask_for_reviews, workspace, int(given.pull_request or 0))
    verdict = check_pull_request(
        workspace, base, head, name=name, missions=missions, reviews=reviews
    )
    return verdict._replace(findings=[*verdict.findings, *warnings])


def _choose_base(repo: Repository, given: CheckChange) -> tuple[str, list[Finding]]:
    """--base comes from the event, and a pull request may have been given another since."""
    if given.pull_request is None:
        return given.base, []
    if not re.fullmatch("[1-9][0-9]{0,9}", given.pull_request):
        raise BadInput(
            "usage",
            f"--pull-request {given.pull_request!r} is no number",
            "Give its number, such as 12.",
        )
    upstream = Upstream(repo, trusted_policy(repo, Policy()))
    tracked = f"refs/remotes/{upstream.remote_name}/"
    try:
        return tracked + _ask_for_base(int(given.pull_request), upstream.branch), []
    except CannotEvaluate as error:
        unknown = f"the present base of pull request {given.pull_request} is unknown ({error})"
        # A first run's event is fresh, and a verdict for the default branch lets nothing slip in.
        is_first_run = os.environ.get("GITHUB_RUN_ATTEMPT", "1") == "1"
        is_default = history.branch_name(given.base, upstream.remote_name) == upstream.branch
        if is_first_run or is_default:
            message = f"{unknown}, so {given.base} was used"
            return given.base, [Finding("base-unknown", WARNING, message, error.finding.hint)]
        hint = f"{error.finding.hint} To start a new run, close and reopen the pull request."
        raise CannotEvaluate("base-unknown", unknown, hint) from None


def _ask_for_base(number: int, default_branch: str) -> str:
    from brain.github.api import GitHub  # here, since it brings in requests
    from brain.github.pulls import present_base

    if (api := GitHub.from_environment()) is None:
        hint = "Set GITHUB_TOKEN and GITHUB_REPOSITORY."
        raise CannotEvaluate("github-failed", "GitHub could not be asked", hint)
    return present_base(api, number, default_branch)


def _ask_for_reviews(workspace: Workspace, number: int, branch: Branch, policy: Policy) -> Approval:
    from brain.github.api import GitHub  # here, since it brings in requests
    from brain.github.reviews import find_approval, number_of_this_run

    number = number or number_of_this_run()
    return find_approval(GitHub.from_environment(), workspace, number, branch, policy)


def _publish(
    given: CheckChange, findings: list[Finding], page: str, completed: bool
) -> list[Finding]:
    findings = output.fit_to_publish(findings)
    if given.sarif:
        document = json.dumps(sarif(findings, completed=completed), indent=2)
        files.write_atomically(os.path.abspath(given.sarif), document.encode() + b"\n")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for line in job_summary.annotations(findings):
            print(line, file=sys.stderr if given.json else sys.stdout, flush=True)
    return output.add_to_job_summary(page)
