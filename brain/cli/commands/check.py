"""check"""

import json
import os
import re
import sys
from argparse import Namespace

from brain.cli import output
from brain.cli.verdicts import github
from brain.cli.verdicts.sarif import sarif
from brain.core import files
from brain.core.errors import BadInput, BrainError, CannotEvaluate
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.policy import Policy
from brain.core.text import counted, shell_words
from brain.gate import history
from brain.gate.pull_request import Verdict, check_pull_request, open_for_check
from brain.git.repository import Repository
from brain.git.upstream import Upstream, trusted_policy
from brain.guardian.layout import checked_name, mission_folder
from brain.tools.mission_guardian import compare, comparison_tables
from brain.tools.missions import standing_json
from brain.tools.report import Block, Report
from brain.tools.vocabulary import vocabulary


def check(args: Namespace) -> Report:
    try:
        verdict = _judge(args)
    except BrainError as error:
        _publish(args, error.findings, github.summary("could not evaluate", error.findings), False)
        raise
    branch, folder = verdict.branch, verdict.base_pack.brain_folder
    missions = [
        standing_json(e, mission_folder(folder, e.facts.mission)) for e in verdict.evaluations
    ]
    is_comparable = verdict.head_pack.rulebook() or not verdict.head_pack.loaded
    compared = compare(verdict.base_pack, verdict.head_pack if is_comparable else verdict.base_pack)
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
    command += f" --mission {shell_words(args.mission)}" if args.mission else ""
    tables = comparison_tables(compared)
    page = github.summary(headline, verdict.findings, missions, tables, command)
    findings = [*verdict.findings, *_publish(args, verdict.findings, page, True)]
    data = {
        "base": branch.judge,
        "head": branch.tip,
        "checked": checked,
        "missions": missions,
        "pack_changes": compared,
    }
    body: list[Block] = [f"T{headline[1:]}", *map(github.gates_table, missions), *tables]
    return Report(data, body, findings, int(not verdict.passes), findings_are_the_result=True)


def _judge(args: Namespace) -> Verdict:
    repo = Repository()
    missions = [checked_name(args.mission, "a mission")] if args.mission else []
    if not (args.base.strip() and args.head.strip()):
        raise BadInput("usage", "--base and --head cannot be empty", "Name a branch or a commit.")
    typed_base, warnings = _choose_base(repo, args)
    workspace, base = open_for_check(repo, typed_base)
    head = history.find_commit(workspace, args.head)
    name = repo.branch() if args.head == "HEAD" else args.head
    verdict = check_pull_request(workspace, base, head, vocabulary, name=name, missions=missions)
    return verdict._replace(findings=[*verdict.findings, *warnings])


def _choose_base(repo: Repository, args: Namespace) -> tuple[str, list[Finding]]:
    """--base comes from the event, and a pull request may have been given another since."""
    if args.pull_request is None:
        return args.base, []
    if not re.fullmatch("[1-9][0-9]{0,9}", args.pull_request):
        raise BadInput(
            "usage",
            f"--pull-request {args.pull_request!r} is no number",
            "Give its number, such as 12.",
        )
    upstream = Upstream(repo, trusted_policy(repo, Policy()))
    tracked = f"refs/remotes/{upstream.remote_name}/"
    try:
        return tracked + _ask_for_base(int(args.pull_request), upstream.branch), []
    except CannotEvaluate as error:
        unknown = f"the present base of pull request {args.pull_request} is unknown ({error})"
        # A first run's event is fresh, and a verdict for the default branch lets nothing slip in.
        is_first_run = os.environ.get("GITHUB_RUN_ATTEMPT", "1") == "1"
        is_default = history.branch_name(args.base, upstream.remote_name) == upstream.branch
        if is_first_run or is_default:
            message = f"{unknown}, so {args.base} was used"
            return args.base, [Finding("base-unknown", WARNING, message, error.finding.hint)]
        hint = f"{error.finding.hint} To start a new run, close and reopen the pull request."
        raise CannotEvaluate("base-unknown", unknown, hint) from None


def _ask_for_base(number: int, default_branch: str) -> str:
    from brain.supervisor.github import GitHub  # here, since it brings in requests
    from brain.supervisor.pulls import present_base

    if (api := GitHub.from_environment()) is None:
        hint = "Set GITHUB_TOKEN and GITHUB_REPOSITORY."
        raise CannotEvaluate("github-failed", "GitHub could not be asked", hint)
    return present_base(api, number, default_branch)


def _publish(args: Namespace, findings: list[Finding], page: str, completed: bool) -> list[Finding]:
    if args.sarif:
        document = json.dumps(sarif(findings, completed=completed), indent=2)
        files.write_atomically(os.path.abspath(args.sarif), document.encode() + b"\n")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for line in github.annotations(findings):
            print(line, file=sys.stderr if "json" in args else sys.stdout, flush=True)
    return output.add_to_job_summary(page)
