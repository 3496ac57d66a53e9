"""A human's answers. They are no tools, so no agent is offered them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated

from brain.claims.rules import questions
from brain.commands.arguments import Argument, Option
from brain.commands.decisions import RefOption, decision_in, decision_report, not_lifted
from brain.commands.registry import Input, command
from brain.commands.support import inputs, shapes
from brain.commands.support.changes import about_change
from brain.commands.support.report import Report
from brain.context.sealed import secrecy_in
from brain.coordination import syncing
from brain.core import times
from brain.core.findings import WARNING
from brain.core.text import listed, one_line, quoted
from brain.decisions import rules as decision_rules
from brain.decisions.commands import SEAL_IT
from brain.decisions.differences import in_full
from brain.decisions.model import ANSWERED, YES, Signature, changes_in, seals_in
from brain.decisions.signatures import sign_answer
from brain.workspace.workspace import Workspace


@dataclass
class Show(Input):
    id: Annotated[str, Argument()]
    no_sync: inputs.NoSync = False


@command("show")
def show(given: Show) -> Report:
    """Show an open decision, with the whole of its change."""
    workspace = Workspace.open()
    findings = [] if given.no_sync else syncing.sync_if_reachable(workspace)
    decision = decision_rules.find_open(workspace.ledger.read(), given.id)
    is_secret = secrecy_in(workspace.repo, workspace.upstream.tip() or workspace.repo.head())
    lines = [
        line
        for change in changes_in(decision)
        for line in in_full(workspace.repo, change, is_secret(change.path))
    ]
    whole = "\n".join(lines) or decision.excerpt
    data = {"id": decision.id, "decision": shapes.decision_json(decision), "diff": whole}
    return Report(data, shapes.decision_lines(decision._replace(excerpt=whole)), findings)


@dataclass
class GiveAnswer(Input):
    id: Annotated[str, Argument()]
    answer: Annotated[
        str, Argument("yes, no or defer (OUI, NON, DEFER); or an option, or its number")
    ]
    note: Annotated[str, Option("words for whoever asked", "TEXT")] = ""


@command("answer", writes=True)
def answer(given: GiveAnswer) -> Report:
    """Answer a decision (a human's step)."""
    workspace = Workspace.open()
    by, signature = _human(workspace), Signature()
    note = inputs.text(given.note, "the note")
    workspace.fetch_default_branch()  # a stale list of signers would waste the answer
    if signers := workspace.signers:
        syncing.sync(workspace)
        asked = decision_rules.find_open(workspace.ledger.read(), given.id)
        choice = decision_rules.choose(asked, given.answer)
        signature = sign_answer(workspace.repo, signers, asked, choice, by, note)
    outcome = workspace.write(questions.answer.call(given.id, given.answer, by, signature, note))
    decision = decision_in(outcome)
    said = f"Answered {decision.answer} to {quoted(decision.question)}"
    if decision.state != ANSWERED:
        again, expiry = times.utc(decision.deferred_until), times.utc(decision.expires_at)
        said = f"Deferred {decision.id}: asked again at {again}, open until {expiry}."
    sealed = seals_in(decision.about) if decision.answer == YES else ()
    return decision_report(outcome, [said, *_sealing(sealed)])


@dataclass
class Approve(Input):
    paths: Annotated[list[str], Argument(metavar="PATH")]
    ref: RefOption = None


@command("approve", writes=True)
def approve(given: Approve) -> Report:
    """Allow a staged change (a human's step)."""
    workspace = Workspace.open()
    question, obstacles = about_change(workspace, given.paths, given.ref, "")
    by = _human(workspace)
    signature = sign_answer(workspace.repo, workspace.signers, question, YES, by)
    outcome = workspace.write(questions.approve.call(question, by, signature))
    what = f"change to {listed(question.about['changes'])}"
    what += questions.whose_claim(question.about)
    source = f"on {given.ref}" if given.ref else "as staged"
    said = one_line(f"Approved the {what}, {source}. Any further edit needs a new yes.")
    warnings = (not_lifted(finding)._replace(severity=WARNING) for finding in obstacles)
    return decision_report(outcome.noting(*warnings), [said, *_sealing(seals_in(question.about))])


def _sealing(paths: Collection[str]) -> list[str]:
    where = f"That vouches for {listed(paths, 20)}. Where the change is checked out:"
    return [one_line(f"{where} {SEAL_IT}")] if paths else []


def _human(workspace: Workspace) -> str:
    return workspace.repo.setting("user.name") or workspace.caller().instance
