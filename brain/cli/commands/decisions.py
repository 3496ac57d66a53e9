"""answer, approve: a human's steps, and so not in the registry of tools."""

from argparse import Namespace

from brain.claims import syncing
from brain.claims.workspace import Workspace
from brain.core import clock
from brain.core.text import listed, one_line, quoted
from brain.decisions import docket
from brain.decisions.model import ANSWERED, YES, Signature
from brain.decisions.signatures import sign_answer
from brain.tools.decisions import about_change, decision_in, decision_report
from brain.tools.report import Report


def answer(args: Namespace) -> Report:
    workspace = Workspace.open()
    by, signature = _human(workspace), Signature()
    syncing.fetch_default_branch(workspace)  # a stale list of signers would waste the answer
    if signers := workspace.signers:
        syncing.sync(workspace)
        asked = docket.find_open(workspace.ledger.read(), args.id)
        choice = docket.choose(asked, args.answer)
        signature = sign_answer(workspace.repo, signers, asked, choice, by)
    outcome = workspace.write(
        "answer", decision_id=args.id, word=args.answer, by=by, signature=signature
    )
    decision = decision_in(outcome)
    said = f"Answered {decision.answer} to {quoted(decision.question)}"
    if decision.state != ANSWERED:
        again, expiry = clock.utc(decision.deferred_until), clock.utc(decision.expires_at)
        said = f"Deferred {decision.id}: asked again at {again}, open until {expiry}."
    return decision_report(outcome, [said])


def approve(args: Namespace) -> Report:
    workspace = Workspace.open()
    question, by = about_change(workspace, args.paths, args.ref, ""), _human(workspace)
    syncing.fetch_default_branch(workspace)
    signature = sign_answer(workspace.repo, workspace.signers, question, YES, by)
    outcome = workspace.write("approve", question=question, by=by, signature=signature)
    what = f"change to {listed(question.about['changes'])}"
    source = f"on {args.ref}" if args.ref else "as staged"
    said = one_line(f"Approved the {what}, {source}. Any further edit needs a new yes.")
    return decision_report(outcome, [said])


def _human(workspace: Workspace) -> str:
    return workspace.repo.setting("user.name") or workspace.caller().instance
