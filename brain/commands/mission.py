"""Listing missions, starting their documents, and asking for the approvals that are due."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated

from typing_extensions import TypedDict

from brain.claims.model import ROLES, SESSIONS
from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, tool
from brain.commands.support import inputs, missions, shapes
from brain.commands.support.report import Report, TextTable
from brain.core.errors import BadInput, Refused
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.text import one_line, shell_words
from brain.decisions.model import CARD, open_decisions
from brain.gate.task_branches import TaskBranch, follow_tasks
from brain.guardian import scaffolding
from brain.guardian.evaluator import ERROR as BROKEN
from brain.guardian.evaluator import FAIL, Evaluation, with_alternatives
from brain.guardian.layout import checked_name, is_name
from brain.guardian.pack.model import TASK
from brain.guardian.reactions import Reactions
from brain.guardian.tasks import ASSIGNED
from brain.workspace.workspace import Workspace


class MissionJson(TypedDict):
    id: str
    sessions: int
    """How many live ones have joined it."""


class Listed(TypedDict):
    missions: list[MissionJson]


class Scaffolded(TypedDict):
    mission: str
    written: list[str]


class Submitted(TypedDict):
    mission: str
    mode: str
    opened: list[str]
    decisions: list[shapes.DecisionJson]
    """All the mission's cards that are open."""


@dataclass
class New(Input):
    mission: Annotated[str, Argument(metavar="ID")]


@dataclass
class Add(Input):
    document: Annotated[str, Argument("one of the pack's, such as task, report or qa")]
    name: Annotated[str | None, Argument("the id of the task that it is, or is about")] = None
    mission: inputs.MissionOption = None


@dataclass
class Submit(Input):
    mission: inputs.MissionArgument = None
    again: Annotated[bool, Option("also ask again what a human turned down")] = False
    ref: Annotated[str | None, Option("ask about that branch, not this one", "BRANCH")] = None


@tool("mission.list", Listed)
def list_all(workspace: Workspace, given: inputs.Nothing) -> Report:
    """List the missions of the work tree and of the default branch."""
    inspector, _ = missions.look(workspace, sync=False)
    joined = Counter(session.mission for session in inspector.state[SESSIONS].values())
    names = filter(is_name, inspector.missions())
    found = [MissionJson(id=name, sessions=joined[name]) for name in names]
    rows = [(mission["id"], str(mission["sessions"])) for mission in found]
    body = TextTable("", ("Mission", "Sessions"), rows) if rows else "There is no mission."
    return Report(Listed(missions=found), [body])


@tool("mission.new", Scaffolded, "mission new", writes=True)
def new(workspace: Workspace, given: New) -> Report:
    """Start a mission: write its first documents from the pack's templates."""
    mission = checked_name(given.mission, "a mission")
    inspector, _ = missions.look(workspace, sync=False)
    if twins := [name for name in inspector.missions() if name.lower() == mission.lower()]:
        hint = f"`brain mission status {shell_words(twins[0])}` shows it."
        raise Refused("already-exists", f"the mission {twins[0]} exists", hint)
    documents = scaffolding.first_documents(inspector.valid_pack, mission)
    written, name = scaffolding.write_new(workspace.repo, documents), shell_words(mission)
    steps = (
        f"Fill it in; `brain mission status {name}` then says what is next. In a team, join with "
        f"`brain start --mission {name} --role` and a role ({', '.join(ROLES)})."
    )
    return Report(
        Scaffolded(mission=mission, written=written), [*(f"Wrote {p}" for p in written), steps]
    )


@tool("mission.add", Scaffolded, "mission add", writes=True)
def add(workspace: Workspace, given: Add) -> Report:
    """Write one more of a mission's documents from its template."""
    inspector, findings = missions.look(workspace)
    mission = missions.choose_mission(workspace, inspector, given.mission)
    evaluation = inspector.evaluate(mission)
    name = checked_name(
        given.name or _implied_name(workspace, evaluation, given.document), "a document"
    )
    digest = evaluation.facts.work.digest
    # A new review of the same task stands beside those of earlier versions.
    earlier = [each for each in evaluation.documents(given.document) if each.task == name]
    is_again = earlier and all(
        each.field("reviewed") not in ("", "TODO", digest) for each in earlier
    )
    stem = f"{name}-{len(earlier) + 1}" if is_again else name
    document = scaffolding.document(
        inspector.valid_pack, mission, given.document, name, digest, stem
    )
    written = scaffolding.write_new(workspace.repo, document, _another(given.document))
    fields = inspector.pack.documents[given.document].fields
    if {TASK, "reviewed"} & {*fields} and not digest:
        elsewhere = follow_tasks(workspace, inspector, mission).get(name)
        findings += _misplaced(written[0], elsewhere, is_review="reviewed" in fields)
    return Report(Scaffolded(mission=mission, written=written), [f"Wrote {written[0]}"], findings)


@tool("mission.submit", Submitted, "mission submit", writes=True)
def submit(workspace: Workspace, given: Submit) -> Report:
    """Open the cards that are due, for a human to answer. Asking twice opens nothing more."""
    inspector, findings = missions.look(workspace, ref=given.ref)
    mission = missions.choose_mission(workspace, inspector, given.mission)
    evaluation, reactions = inspector.evaluate(mission), Reactions()
    reactions.to_gates(inspector, mission, again=given.again)
    if evaluation.facts.work == inspector.work:
        reactions.to_diff(inspector, mission, again=given.again)
    reactions.to_ledger(inspector, workspace, again=given.again)
    opened = reactions.record(workspace, given.ref or "")
    cards = [
        decision
        for decision in open_decisions(workspace.ledger.read())
        if decision.kind == CARD and decision.about.get("mission") == mission
    ]
    held_back = [] if cards else _held_back(evaluation)
    data = Submitted(
        mission=mission,
        mode=evaluation.mode,
        opened=[decision.id for decision in opened],
        decisions=list(map(shapes.decision_json, cards)),
    )
    body = [line for card in cards for line in shapes.decision_lines(card)]
    idle = one_line(f"No card is due. {mission} is at the stage {evaluation.mode}.")
    return Report(
        data, body or [idle], [*findings, *reactions.findings, *held_back], int(bool(held_back))
    )


def _another(kind: str) -> str:
    return f"Edit it, or put a new name after `brain mission add {shell_words(kind)}`."


def _misplaced(path: str, work: TaskBranch | None, *, is_review: bool) -> list[Finding]:
    """For a document about a task, in a checkout that has none of its work."""
    going = f"run `git switch {shell_words(work.branch.name)}`" if work else ""
    hint = f"Delete the file, {going or 'check out its branch'}, and run this again."
    if is_review:
        message = "this checkout has no change to review"
        return [Finding("nothing-to-review", WARNING, message, hint, path)]
    message = "the task's work is on another branch, and this would count it as done without that"
    return [Finding("work-elsewhere", WARNING, message, hint, path)] if work else []


def _implied_name(workspace: Workspace, evaluation: Evaluation, kind: str) -> str:
    """For a document about a task: the session's task, or else the branch's."""
    document = evaluation.pack.documents.get(kind)
    if document is None or TASK not in document.fields:
        return evaluation.facts.mission
    session = workspace.identity.session
    own = [task for task in evaluation.tasks if (task.state, task.session) == (ASSIGNED, session)]
    if len(tasks := own or evaluation.current_tasks) == 1:
        return tasks[0].id
    hint = f"Check out its branch, or name the task after `brain mission add {shell_words(kind)}`."
    raise BadInput("usage", f"it is not clear which task this {kind} is for", hint)


def _held_back(evaluation: Evaluation) -> list[Finding]:
    """Why a card that the mission needs was not asked."""
    needed = with_alternatives(evaluation.pack, evaluation.blockers)
    if not any(evaluation.pack.gates[name].card for name in needed):
        return []
    verdicts = {name: evaluation.gate(name) for name in evaluation.blockers}
    return [
        Finding(f"gate-{v.state}", ERROR, f"{name}: {'; '.join(v.evidence)}", v.next)
        for name, v in verdicts.items()
        if v.state in (FAIL, BROKEN)
    ]
