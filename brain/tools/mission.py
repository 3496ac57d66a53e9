"""Listing missions, starting their documents, and asking for the approvals that are due."""

from collections import Counter
from dataclasses import dataclass

from typing_extensions import TypedDict

from brain.claims.model import ROLES, SESSIONS
from brain.claims.workspace import Workspace
from brain.core.errors import BadInput, Refused
from brain.core.findings import ERROR, Finding
from brain.core.text import one_line, shell_words
from brain.decisions.model import CARD, open_decisions
from brain.guardian import scaffolding
from brain.guardian.evaluator import ERROR as BROKEN
from brain.guardian.evaluator import FAIL, Evaluation, with_alternatives
from brain.guardian.layout import checked_name, is_name
from brain.guardian.pack.model import TASK
from brain.guardian.reactions import Reactions
from brain.guardian.tasks import ASSIGNED
from brain.tools import inputs, missions, shapes
from brain.tools.registry import Input, tool
from brain.tools.report import Report, Table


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
    mission: str


@dataclass
class Add(Input):
    document: str
    """One of the pack's, such as task, report or qa."""
    name: str | None = None
    """For a task, its id; for a report or a review, its task's."""
    mission: str | None = None


@dataclass
class Submit(Input):
    mission: str | None = None
    again: bool = False
    """Also ask again what a human turned down, though it has not changed."""


@tool("mission.list", Listed)
def list_all(workspace: Workspace, given: inputs.Nothing) -> Report:
    """List the missions in the work tree."""
    situation, _ = missions.look(workspace, sync=False)
    joined = Counter(session.mission for session in situation.state[SESSIONS].values())
    names = filter(is_name, situation.missions())
    found = [MissionJson(id=name, sessions=joined[name]) for name in names]
    rows = [(mission["id"], str(mission["sessions"])) for mission in found]
    body = Table("", ("Mission", "Sessions"), rows) if rows else "There is no mission."
    return Report(Listed(missions=found), [body])


@tool("mission.new", Scaffolded, writes=True)
def new(workspace: Workspace, given: New) -> Report:
    """Start a mission: write its first documents from the pack's templates."""
    mission = checked_name(given.mission, "a mission")
    situation, _ = missions.look(workspace, sync=False)
    if twins := [name for name in situation.missions() if name.lower() == mission.lower()]:
        hint = f"`brain mission status {shell_words(twins[0])}` shows it."
        raise Refused("already-exists", f"the mission {twins[0]} exists", hint)
    documents = scaffolding.first_documents(situation.rulebook, mission)
    join = f"`brain start --mission {shell_words(mission)} --role`"
    written = scaffolding.write_new(workspace.repo, documents)
    steps = (
        f"Fill it in. Alone, take a task with `brain mission take`; in a team, join with "
        f"{join} and a role ({', '.join(ROLES)}). `brain mission status` says what is next."
    )
    return Report(
        Scaffolded(mission=mission, written=written), [*(f"Wrote {p}" for p in written), steps]
    )


@tool("mission.add", Scaffolded, writes=True)
def add(workspace: Workspace, given: Add) -> Report:
    """Write one more of a mission's documents from its template."""
    situation, findings = missions.look(workspace)
    mission = missions.choose_mission(workspace, situation, given.mission)
    evaluation = situation.evaluate(mission)
    name = checked_name(
        given.name or _implied_name(workspace, evaluation, given.document), "a document"
    )
    digest = evaluation.facts.work.digest
    document = scaffolding.document(situation.rulebook, mission, given.document, name, digest)
    written = scaffolding.write_new(workspace.repo, document)
    return Report(Scaffolded(mission=mission, written=written), [f"Wrote {written[0]}"], findings)


@tool("mission.submit", Submitted, writes=True)
def submit(workspace: Workspace, given: Submit) -> Report:
    """Open the cards that are due, for a human to answer. Asking twice opens nothing more."""
    situation, findings = missions.look(workspace)
    mission = missions.choose_mission(workspace, situation, given.mission)
    evaluation, reactions = situation.evaluate(mission), Reactions()
    reactions.to_gates(situation, mission, again=given.again)
    if evaluation.facts.work == situation.work:
        reactions.to_diff(situation, mission, again=given.again)
    reactions.to_ledger(situation, workspace, again=given.again)
    opened = reactions.record(workspace)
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
    idle = one_line(f"No card is due. {mission} is in {evaluation.mode}.")
    return Report(
        data, body or [idle], [*findings, *reactions.findings, *held_back], int(bool(held_back))
    )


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
