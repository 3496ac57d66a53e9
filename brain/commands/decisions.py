"""Asking a human. Answering is no tool."""

from dataclasses import dataclass, field
from typing import Annotated

from typing_extensions import TypedDict

from brain.claims.rules import questions
from brain.claims.rules.questions import change_question
from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, tool
from brain.commands.support import inputs, shapes
from brain.commands.support.report import Report
from brain.config.policy import SIGNERS_FILE
from brain.context.invariants import Classifier
from brain.core.errors import BadInput
from brain.core.records import from_json
from brain.core.text import shell_words
from brain.decisions.excerpts import excerpt_of
from brain.decisions.model import QUESTION_KINDS, Decision
from brain.decisions.rules import Question
from brain.gate.history import find_commit
from brain.gate.proposal import Branch, Proposal, StagedCommit
from brain.guardian.digests import change_digest, work_in
from brain.ledger.operations import Outcome
from brain.signatures.signers import Signers
from brain.workspace.workspace import Workspace

RefOption = Annotated[str | None, Option("this branch's change, instead of the staged one")]


class Asked(TypedDict):
    id: str
    decision: shapes.DecisionJson


@dataclass
class Ask(Input):
    question: Annotated[str | None, Argument()] = None
    change: Annotated[list[str], Option("ask to allow their staged change", "PATH")] = field(
        default_factory=list
    )
    ref: RefOption = None
    kind: Annotated[
        str, Option(f"one of {', '.join(QUESTION_KINDS)}", "KIND", choices=QUESTION_KINDS)
    ] = QUESTION_KINDS[0]
    context: Annotated[str, Option("what led to the question", "TEXT")] = ""
    impact: Annotated[str, Option("what depends on the answer", "TEXT")] = ""


@tool("decisions.ask", Asked, "ask", writes=True)
def ask(workspace: Workspace, given: Ask) -> Report:
    """Ask a human a question, or to allow a change. The answer comes to the inbox."""
    context = inputs.text(given.context, "the context")
    impact = inputs.text(given.impact, "the impact")
    if given.change:
        reason = inputs.text(given.question or "", "the question") or context
        question = about_change(workspace, given.change, given.ref, reason)
    elif given.question is None or given.ref:
        hint = "Put the question in quotes. --ref only goes with --change."
        raise BadInput("usage", "give a question, or --change with the paths to allow", hint)
    else:
        kind = inputs.choice(given.kind.lower(), QUESTION_KINDS, "kind of question")
        text = inputs.text(given.question, "the question", required=True)
        question = Question(kind, text, context=context, impact=impact)
    outcome = workspace.write(questions.ask.call(question))
    body = [*shapes.decision_lines(decision_in(outcome)), "The answer will come to `brain inbox`."]
    return decision_report(outcome, body)


def decision_in(outcome: Outcome) -> Decision:
    return from_json(Decision, outcome.data["decision"])


def decision_report(outcome: Outcome, body: list[str]) -> Report:
    decision = shapes.decision_json(decision_in(outcome))
    return Report(Asked(id=decision["id"], decision=decision), body, outcome.findings)


def about_change(workspace: Workspace, paths: list[str], ref: str | None, reason: str) -> Question:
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
    for change in changes:
        if change.new and change.path == classifier.brain_folders[0] + SIGNERS_FILE:
            listed = Signers(proposal.files.read_markdown(change.path), change.path)
            if problems := list(listed.problems(change.path)):
                raise BadInput.of(problems[:3])
    place = f"{workspace.repo.branch() or 'a detached HEAD'}, in {workspace.caller().instance}"
    source = f"The change is on {ref}." if ref else f"The change is staged on {place}."
    return change_question(
        {change.path: change.blobs for change in changes},
        [change.path for change in changes if classifier.why_invariant(change)],
        f"{reason} {source}".strip(),
        excerpt_of(workspace.repo, changes),
        change_digest(work_in(proposal.changes, classifier.brain_folders[0])) if ref else "",
    )


def _proposal(workspace: Workspace, ref: str | None) -> Proposal:
    repo, upstream = workspace.repo, workspace.upstream
    if ref is None:
        return StagedCommit(
            repo, workspace.identity.session, upstream.tip_seen_by_user(), lands=False
        )
    tip = find_commit(workspace, ref)
    workspace.fetch_default_branch()
    return Branch(repo, tip, upstream.tip(), ref, lands=False)
