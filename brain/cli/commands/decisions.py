"""ask, answer, approve"""

from argparse import Namespace

from brain.claims import syncing
from brain.claims.rules.questions import change_question
from brain.claims.wording import listed
from brain.claims.workspace import Workspace
from brain.cli import shapes
from brain.cli.commands import inputs
from brain.cli.report import Report
from brain.core import clock
from brain.core.errors import BadInput
from brain.core.records import from_json
from brain.core.text import one_line, quoted, shell_words
from brain.decisions.docket import Question
from brain.decisions.excerpts import excerpt_of
from brain.decisions.model import ANSWERED, Decision
from brain.gate.invariants import Classifier
from brain.gate.proposal import Branch, Proposal, StagedCommit
from brain.ledger.operations import Outcome


def ask(args: Namespace) -> Report:
    workspace = Workspace.open()
    context, impact = (
        inputs.text(args.context, "the context"),
        inputs.text(args.impact, "the impact"),
    )
    if args.change:
        reason = inputs.text(args.question or "", "the question") or context
        question = _about_change(workspace, args.change, args.ref, reason)
    elif args.question is None or args.ref:
        hint = "Run `brain ask 'QUESTION'`, or `brain ask --change PATH [--ref REF]`."
        raise BadInput("usage", "give a question, or --change with the paths to allow", hint)
    else:
        text = inputs.text(args.question, "the question", required=True)
        question = Question(args.kind, text, context=context, impact=impact)
    outcome = workspace.write("ask", question=question)
    decision = _decision(outcome)
    body = [*shapes.decision_lines(decision), "The answer will come to `brain inbox`."]
    return _report(outcome, body)


def answer(args: Namespace) -> Report:
    workspace = Workspace.open()
    outcome = workspace.write("answer", decision_id=args.id, word=args.answer, by=_human(workspace))
    decision = _decision(outcome)
    if decision.state == ANSWERED:
        return _report(outcome, [f"Answered {decision.answer} to {quoted(decision.question)}"])
    again, expiry = clock.utc(decision.deferred_until), clock.utc(decision.expires_at)
    return _report(
        outcome, [f"Deferred {decision.id}: asked again at {again}, open until {expiry}."]
    )


def approve(args: Namespace) -> Report:
    workspace = Workspace.open()
    question = _about_change(workspace, args.paths, args.ref, "")
    outcome = workspace.write("approve", question=question, by=_human(workspace))
    what = f"change to {listed(question.about['changes'])}"
    source = f"on {args.ref}" if args.ref else "as staged"
    return _report(
        outcome, [one_line(f"Approved the {what}, {source}. Any further edit needs a new yes.")]
    )


def _about_change(workspace: Workspace, paths: list[str], ref: str | None, reason: str) -> Question:
    scopes = inputs.scopes(workspace, paths)
    proposal = _proposal(workspace, ref)
    for typed, scope in zip(paths, scopes, strict=True):
        if not any(scope.covers(change.path) for change in proposal.changes):
            where = f"on {ref}, compared with {workspace.upstream.branch}" if ref else "staged"
            hint = f"Stage it with `git add {shell_words(typed)}`, or name its branch with --ref."
            raise BadInput(
                "no-change",
                f"there is no change to {scope.text} {where}",
                "Check the path and the branch." if ref else hint,
            )
    changes = [c for c in proposal.changes if any(scope.covers(c.path) for scope in scopes)]
    classifier = Classifier(workspace.repo, workspace.policy, proposal.judge, proposal.default_tips)
    place = f"{workspace.repo.branch() or 'a detached HEAD'}, in {workspace.caller().instance}"
    source = f"The change is on {ref}." if ref else f"The change is staged on {place}."
    return change_question(
        {change.path: change.blobs for change in changes},
        [change.path for change in changes if classifier.why_invariant(change)],
        f"{reason} {source}".strip(),
        excerpt_of(workspace.repo, changes),
    )


def _proposal(workspace: Workspace, ref: str | None) -> Proposal:
    repo, upstream = workspace.repo, workspace.upstream
    if ref is None:
        return StagedCommit(
            repo, workspace.identity.session, upstream.tip_seen_by_user(), lands=False
        )
    tip = repo.objects.commit(ref) or repo.objects.commit(
        f"refs/remotes/{upstream.remote_name}/{ref}"
    )
    if tip is None:
        raise BadInput(
            "unknown-ref", f"this clone has no commit {ref}", "Fetch it, then try again."
        )
    syncing.fetch_default_branch(workspace)
    return Branch(repo, tip, upstream.tip(), ref, lands=False)


def _human(workspace: Workspace) -> str:
    return workspace.repo.setting("user.name") or workspace.caller().instance


def _decision(outcome: Outcome) -> Decision:
    return from_json(Decision, outcome.data["decision"])


def _report(outcome: Outcome, body: list[str]) -> Report:
    decision = shapes.decision_json(_decision(outcome))
    return Report({"id": decision["id"], "decision": decision}, body, outcome.findings)
