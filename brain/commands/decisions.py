"""Asking a human. Answering is no tool."""

from dataclasses import dataclass, field
from typing import Annotated

from typing_extensions import TypedDict

from brain.claims.rules import questions
from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, tool
from brain.commands.support import inputs, shapes
from brain.commands.support.changes import about_change
from brain.commands.support.report import Report
from brain.coordination import syncing
from brain.coordination.claiming import tentative_session
from brain.core import times
from brain.core.errors import BadInput, Refused
from brain.core.findings import ERROR, Finding
from brain.core.records import from_json
from brain.core.text import unaccented
from brain.core.withholding import withhold
from brain.decisions.approvals import counts
from brain.decisions.model import (
    ANSWERED,
    CHANGE,
    CLOSED_DECISIONS,
    DEFER,
    NO,
    OPEN,
    QUESTION_KINDS,
    YES,
    Decision,
)
from brain.decisions.rules import Question, outcome_of
from brain.ledger.operations import Outcome
from brain.workspace.workspace import Workspace

_MOST_OPTIONS, _LONGEST_OPTION = 20, 200
_STAYS_HERE = "This clone has no remote. Unless a human works in it, ask in your own answer too."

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
    option: Annotated[
        list[str], Option("an answer to offer; give it for each", "TEXT", repeats=True)
    ] = field(default_factory=list)
    wait: Annotated[str | None, Option("wait this long for the answer", "TIME")] = None


@tool("decisions.ask", Asked, "ask", writes=True)
def ask(workspace: Workspace, given: Ask) -> Report:
    """Ask a human a question, or to allow a change. The answer comes to the inbox."""
    context = inputs.text(given.context, "the context")
    impact = inputs.text(given.impact, "the impact")
    patience = 0.0 if given.wait is None else times.parse_duration(given.wait)
    if given.change and given.option:
        raise BadInput("usage", "a change takes a yes or a no", "Leave out --option.")
    if given.change:
        reason = inputs.text(given.question or "", "the question") or context
        question, obstacles = about_change(workspace, given.change, given.ref, reason)
        if obstacles:
            raise Refused.of([not_lifted(finding) for finding in obstacles])
    elif given.question is None or given.ref:
        hint = "Put the question in quotes. --ref only goes with --change."
        raise BadInput("usage", "give a question, or --change with the paths to allow", hint)
    else:
        kind = inputs.choice(given.kind.lower(), QUESTION_KINDS, "kind of question")
        text = inputs.text(given.question, "the question", required=True)
        question = Question(
            kind, text, context=context, impact=impact, options=_options(given.option)
        )
    with tentative_session(workspace, ""):  # the answer is addressed to it
        outcome = workspace.write(questions.ask.call(question))
    if patience:
        return _wait_for(workspace, decision_in(outcome), patience)
    body = [*shapes.decision_lines(decision_in(outcome)), "The answer will come to `brain inbox`."]
    body += [] if workspace.upstream.remote_name else [_STAYS_HERE]
    return decision_report(outcome, body)


def not_lifted(obstacle: Finding) -> Finding:
    return obstacle._replace(message=f"{obstacle.message}. A yes does not change that")


def decision_in(outcome: Outcome) -> Decision:
    return from_json(Decision, outcome.data["decision"])


def decision_report(outcome: Outcome, body: list[str]) -> Report:
    decision = shapes.decision_json(decision_in(outcome))
    return Report(Asked(id=decision["id"], decision=decision), body, outcome.findings)


def _options(typed: list[str]) -> tuple[str, ...]:
    """A single one can still be turned down."""
    texts = (withhold(inputs.text(each, "an option", required=True)) for each in typed)
    options = [" ".join(text.split()) for text in texts]
    options += [] if len(options) > 1 else [NO] if options else [YES, NO]
    options += [] if DEFER in options else [DEFER]
    if len(set(map(unaccented, options))) < len(options):
        raise BadInput("usage", "two options read the same", "Give each once; `defer` is added.")
    if len(options) > _MOST_OPTIONS or max(map(len, options)) > _LONGEST_OPTION:
        message = f"there are at most {_MOST_OPTIONS} options, of {_LONGEST_OPTION} characters each"
        raise BadInput("too-large", message, "Put the details in --context.")
    return tuple(options)


def _wait_for(workspace: Workspace, asked: Decision, patience: float) -> Report:
    """Giving up leaves the question open."""
    decision = asked
    for _ in syncing.polling(workspace, patience):
        state = workspace.ledger.read()
        decision = state[CLOSED_DECISIONS].get(asked.id) or decision
        if decision.state != OPEN:
            break
    workspace.fetch_default_branch()  # it says whose signature counts
    data = Asked(id=decision.id, decision=shapes.decision_json(decision))
    if decision.state == OPEN:
        hint = "It stays open. Work on something else: the answer will come to `brain inbox`."
        problem = Finding("unanswered", ERROR, f"{decision.id} has no answer yet", hint)
    elif decision.state != ANSWERED:
        message = f"{decision.id} {outcome_of(decision)}"
        problem = Finding("decision-closed", ERROR, message, "Ask again if it still matters.")
    elif not counts(decision, workspace.signers):
        message = f"the answer to {decision.id} is not signed by a listed key"
        problem = Finding("answer-unsigned", ERROR, message, "Do not act on it. Ask again.")
        return Report(Asked(id=asked.id, decision=shapes.decision_json(asked)), [], [problem], 1)
    else:
        is_refused = (decision.kind, decision.answer) == (CHANGE, NO)
        return Report(data, [questions.announcements(decision)[0]], exit_code=int(is_refused))
    return Report(data, shapes.decision_lines(decision), [problem], exit_code=1)
