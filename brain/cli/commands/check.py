"""check"""

import json
import os
import sys
from argparse import Namespace

from brain.cli import output
from brain.cli.verdicts import github
from brain.cli.verdicts.sarif import sarif
from brain.core import files
from brain.core.errors import BadInput, BrainError
from brain.core.findings import ERROR, Finding
from brain.core.text import counted
from brain.gate import history
from brain.gate.pull_request import Verdict, check_pull_request, open_for_check
from brain.git.repository import Repository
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
    command += f" --mission {args.mission}" if args.mission else ""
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
    workspace, base = open_for_check(repo, args.base)
    head = history.find_commit(workspace, args.head)
    name = repo.branch() if args.head == "HEAD" else args.head
    return check_pull_request(workspace, base, head, vocabulary, name=name, missions=missions)


def _publish(args: Namespace, findings: list[Finding], page: str, completed: bool) -> list[Finding]:
    if args.sarif:
        document = json.dumps(sarif(findings, completed=completed), indent=2)
        files.write_atomically(os.path.abspath(args.sarif), document.encode() + b"\n")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for line in github.annotations(findings):
            print(line, file=sys.stderr if "json" in args else sys.stdout, flush=True)
    return output.add_to_job_summary(page)
