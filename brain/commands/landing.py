"""Landing branches on their target, and bringing the target into a branch."""

import os
import signal
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, command
from brain.commands.support import cut_off, output
from brain.commands.support.report import Block, Report, failure_report
from brain.config.in_force import trusted_policy
from brain.coordination import syncing
from brain.core.errors import BadInput, BrainError, Refused, Unreachable
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.text import listed, one_line, shell_words
from brain.git import adding, graph
from brain.git.repository import Repository
from brain.landing import submissions, turns
from brain.landing.catching_up import CatchUp
from brain.landing.clearing import clear_ended_jobs
from brain.landing.lander import Lander
from brain.landing.outcome import Outcome
from brain.landing.submissions import Submission
from brain.landing.uncommitted import KEPT
from brain.workspace.workspace import Workspace


@dataclass
class Land(Input):
    branches: Annotated[list[str], Argument("default: the current one", "BRANCH")] = field(
        default_factory=list
    )
    ready: Annotated[bool, Option("all of this clone's ready work")] = False
    dry_run: Annotated[bool, Option("build and test, and change nothing")] = False


@command("land", writes=True)
def land(given: Land) -> Report:
    """Test branches together on their target, and push those that pass."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up
    workspace, outcome = _open(), Outcome()
    with turns.alone_in_the_clone(workspace.repo, _say):
        if given.dry_run:
            workspace.ledger.fetch()
        else:
            syncing.sync_if_reachable(workspace)
        batch = _choose(workspace, given)
        if not batch:
            said = "No work of this clone is ready. `brain status` says how each stands."
            return _report(outcome, given)._replace(body=[said])
        outcome.findings += _uncommitted(workspace, batch)
        try:
            for target in dict.fromkeys(each.target for each in batch):
                own = [each for each in batch if each.target == target]
                Lander(workspace, own, outcome, _say, is_dry_run=given.dry_run).land()
        except (BrainError, OSError) as error:
            return _with_failure(_report(outcome, given), error)
    if not given.dry_run:
        clear_ended_jobs(workspace)
    return _report(outcome, given)


@dataclass
class CatchingUp(Input):
    branch: Annotated[str | None, Argument("other work to build on; default: the target")] = None


@command("catch-up", writes=True)
def catch_up(given: CatchingUp) -> Report:
    """Bring the target into this branch, and keep uncommitted changes."""
    workspace = _open()
    repo = workspace.repo
    findings = cut_off.reworded(repo, syncing.sync_if_reachable(workspace))
    findings = [each for each in findings if each.code != "lines-conflict"]  # it is about to mend
    if not workspace.ledger.outage:
        submissions.fetch_branches(workspace)
    catching_up = CatchUp(workspace)
    source = submissions.find(workspace, given.branch) if given.branch is not None else None
    branch, name = catching_up.branch, source.name if source else catching_up.branch.target
    if source and workspace.upstream.is_landing_branch(source.name):
        tip = submissions.tip_of_target(workspace, source.name)  # the local one may be far behind
        source = source._replace(tip=tip)
    try:
        catching_up.bring_in(source)
    except Refused as conflict:
        return failure_report(conflict)._replace(body=_combined(catching_up.places))
    head, name = str(repo.head()), f"the remote's {name}" if name == branch.name else name
    body: list[Block] = [f"Moved its own commits onto {each}." for each in catching_up.moved_onto]
    body.append(f"{branch.name} {'had' if head == branch.tip else 'now has'} all of {name}.")
    pushed = workspace.upstream.tip_of(branch.work.remote_branch)
    if catching_up.moved_onto and pushed and not graph.is_ancestor(repo, pushed, head):
        body.append("Its next push needs `git push --force-with-lease`.")
    if catching_up.unstaged:
        message = f"what was staged of {listed(catching_up.unstaged)} does not fit the new commits"
        index = shell_words(f"{KEPT}^2")
        hint = f"The files have all your changes. `git show {index}` has what was staged."
        findings.append(Finding("unstaged", WARNING, message, hint))
    data = {"branch": branch.name, "head": head, "combined": catching_up.places}
    syncing.record_new_work(workspace)
    return Report(data, [*body, *_combined(catching_up.places)], findings)


def _open() -> Workspace:
    own = Workspace.open()
    return Workspace(own.repo, trusted_policy(own.repo, own.policy))


def _say(progress: str) -> None:
    output.say(one_line(progress), stream=sys.stderr)


def _choose(workspace: Workspace, given: Land) -> list[Submission]:
    if any(not name.strip() for name in given.branches):
        raise BadInput("usage", "a branch's name cannot be empty", "Name one, or leave it out.")
    try:
        submissions.fetch_branches(workspace)
    except Unreachable as error:
        hint = "Nothing was pushed. Check the connection, then run `brain land` again."
        raise Unreachable(error.finding.code, error.finding.message, hint) from None
    names = given.branches or ([] if given.ready else [submissions.current_branch(workspace)])
    chosen = [submissions.find(workspace, name) for name in names]
    chosen += submissions.ready(workspace) if given.ready else []
    return submissions.in_order(workspace, list({each.name: each for each in chosen}.values()))


def _uncommitted(workspace: Workspace, batch: list[Submission]) -> list[Finding]:
    repo, findings = workspace.repo, []
    listed_folders = repo.git("for-each-ref", "--format=%(refname) %(worktreepath)", "refs/heads/")
    folders = dict(line.partition(" ")[::2] for line in listed_folders.text.split("\n"))
    for branch in (each for each in batch if each.is_local):
        folder = folders.get(f"refs/heads/{branch.name}", "")
        if os.path.isdir(folder) and (changed := adding.changed_paths(Repository(folder))):
            message = f"{branch.name} has uncommitted changes, which do not land: {listed(changed)}"
            findings.append(Finding("uncommitted", WARNING, message))
    return findings


def _report(outcome: Outcome, given: Land) -> Report:
    names = [step.branch.name for step in outcome.landed]
    data = {
        "landed": [] if given.dry_run else names,
        "would_land": names if given.dry_run else [],
        "had_landed": [each.name for each in outcome.had_landed],
        "pending": [
            {"branch": each.branch.name, "url": each.url, "reason": each.waits_for}
            for each in outcome.pending
        ],
        "failed": [
            {
                "branch": each.branch.name,
                "reason": each.reason,
                "breaks_with": list(each.breaks_with),
                "output": each.output,
            }
            for each in outcome.rejections
        ],
        "combined": [place for step in outcome.landed for place in step.places],
        "test_runs": outcome.test_runs,
    }
    verb = "would not land" if given.dry_run else "did not land"
    findings = [
        Finding(each.code, ERROR, f"{each.branch.name} {verb}, since {each.reason}", each.step)
        for each in outcome.rejections
    ]
    body = _body(outcome, given)
    return Report(data, body, [*outcome.findings, *findings], int(bool(findings)))


def _body(outcome: Outcome, given: Land) -> list[Block]:
    body: list[Block] = []
    for branch, _, places in outcome.landed:
        body.append(
            f"{branch.name} {'would land' if given.dry_run else 'landed'} on {branch.target}."
        )
        body += _combined(places)
    body += (f"{each.name} has nothing that {each.target} lacks." for each in outcome.had_landed)
    for branch, url, waits_for, step in outcome.pending:
        body.append(f"{branch.name} has passed, and waits in {url}: {waits_for}. {step}")
    for each in (each for each in outcome.rejections if each.output):
        body += _quoted_output(f"With {each.branch.name}, the output ends:", each.output)
    return body


def _with_failure(report: Report, error: Exception) -> Report:
    failure, printed = failure_report(error), getattr(error, "output", "")
    body = [*report.body, *(_quoted_output("The output ends:", printed) if printed else ())]
    data = {**report.data, **failure.data, "output": printed}
    return Report(data, body, [*failure.findings, *report.findings], failure.exit_code)


def _quoted_output(heading: str, text: str) -> list[Block]:
    return [heading, *(f"  > {line}" for line in text.split("\n"))]


def _combined(places: Sequence[str]) -> list[Block]:
    return [f"  Both changes were kept at {one_line(place)}" for place in places]
