"""A human's answers. They are no tools, so no agent is offered them."""

from dataclasses import dataclass
from typing import Annotated

from brain.claims.rules import questions
from brain.commands.arguments import Argument
from brain.commands.decisions import RefOption, about_change, decision_in, decision_report
from brain.commands.registry import Input, command
from brain.commands.support.report import Report
from brain.coordination import syncing
from brain.core import times
from brain.core.text import listed, one_line, quoted
from brain.decisions import rules as decision_rules
from brain.decisions.model import ANSWERED, YES, Signature
from brain.decisions.signatures import sign_answer
from brain.workspace.workspace import Workspace


@dataclass
class Answer(Input):
    id: Annotated[str, Argument()]
    answer: Annotated[str, Argument("yes, no or defer (OUI, NON, DEFER)")]


@command("answer", writes=True)
def answer(given: Answer) -> Report:
    """Answer a decision (a human's step)."""
    workspace = Workspace.open()
    by, signature = _human(workspace), Signature()
    workspace.fetch_default_branch()  # a stale list of signers would waste the answer
    if signers := workspace.signers:
        syncing.sync(workspace)
        asked = decision_rules.find_open(workspace.ledger.read(), given.id)
        choice = decision_rules.choose(asked, given.answer)
        signature = sign_answer(workspace.repo, signers, asked, choice, by)
    outcome = workspace.write(questions.answer.call(given.id, given.answer, by, signature))
    decision = decision_in(outcome)
    said = f"Answered {decision.answer} to {quoted(decision.question)}"
    if decision.state != ANSWERED:
        again, expiry = times.utc(decision.deferred_until), times.utc(decision.expires_at)
        said = f"Deferred {decision.id}: asked again at {again}, open until {expiry}."
    return decision_report(outcome, [said])


@dataclass
class Approve(Input):
    paths: Annotated[list[str], Argument(metavar="PATH")]
    ref: RefOption = None


@command("approve", writes=True)
def approve(given: Approve) -> Report:
    """Allow a staged change (a human's step)."""
    workspace = Workspace.open()
    question, by = about_change(workspace, given.paths, given.ref, ""), _human(workspace)
    workspace.fetch_default_branch()
    signature = sign_answer(workspace.repo, workspace.signers, question, YES, by)
    outcome = workspace.write(questions.approve.call(question, by, signature))
    what = f"change to {listed(question.about['changes'])}"
    source = f"on {given.ref}" if given.ref else "as staged"
    said = one_line(f"Approved the {what}, {source}. Any further edit needs a new yes.")
    return decision_report(outcome, [said])


def _human(workspace: Workspace) -> str:
    return workspace.repo.setting("user.name") or workspace.caller().instance
