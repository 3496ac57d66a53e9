"""What the guardian's tools share: finding the mission, and showing its evaluation."""

from typing import NamedTuple

from typing_extensions import TypedDict

from brain.claims.model import SESSIONS, SOLO
from brain.coordination import syncing
from brain.core.errors import BadInput
from brain.core.findings import Finding
from brain.core.text import listed
from brain.gate import mission_views
from brain.git import graph
from brain.guardian.evaluator import Evaluation
from brain.guardian.inspector import MissionInspector
from brain.guardian.packs import ValidPack, governing_pack
from brain.guardian.tasks import Task
from brain.workspace.workspace import Workspace


class GateJson(TypedDict):
    id: str
    kind: str
    state: str
    evidence: list[str]
    next: str


class StepJson(TypedDict):
    to: str
    gates: list[str]


class ModeJson(TypedDict):
    id: str
    state: str
    """`passed`, `current` or `ahead`."""
    final: bool
    transitions: list[StepJson]


class DocumentJson(TypedDict):
    document: str
    path: str
    fields: list[str]
    sections: list[str]


class TaskJson(TypedDict):
    id: str
    state: str
    path: str
    scopes: list[str]
    waits_for: list[str]


class MissionStatus(TypedDict):
    mission: str
    pack: str
    mode: str
    flowmap: list[ModeJson]
    gates: list[GateJson]
    merge: list[str]
    blockers: list[str]
    next_documents: list[DocumentJson]
    tasks: list[TaskJson]
    change_digest: str | None


class Outlook(NamedTuple):
    inspector: MissionInspector
    findings: list[Finding]


def valid_pack_of(workspace: Workspace) -> ValidPack:
    return governing_pack(workspace).require()


def look(workspace: Workspace, *, sync: bool = True) -> Outlook:
    """The work tree's situation, with the answers and the reports that have come in."""
    findings = syncing.sync_if_reachable(workspace) if sync else []
    if sync:
        workspace.fetch_default_branch()
    return Outlook(mission_views.of_work_tree(workspace, valid_pack_of(workspace)), findings)


def role_of(workspace: Workspace) -> str:
    session = workspace.ledger.read()[SESSIONS].get(workspace.identity.session)
    return (session and session.role) or SOLO


def implied_missions(workspace: Workspace, inspector: MissionInspector) -> list[str]:
    """The session's; else those that the branch's commits name; else the last commit's."""
    if own := inspector.mission_of(workspace.identity.session):
        return [own]
    last = graph.describe(workspace.repo, list(filter(None, [inspector.line.tip])))
    return inspector.named_missions or [commit.mission for commit in last if commit.mission]


def choose_mission(workspace: Workspace, inspector: MissionInspector, typed: str | None) -> str:
    implied = [typed] if typed else implied_missions(workspace, inspector)
    if len(implied) == 1:
        return implied[0]
    known = listed(implied or inspector.missions(), 20)
    hint = f"Give its ID ({known}), or join it by giving that to `brain start --mission`."
    problem = "this branch names several missions" if implied else "no mission is named here"
    raise BadInput("no-mission", problem, hint if known else "`brain mission new` starts one.")


def standing_json(evaluation: Evaluation, folder: str) -> MissionStatus:
    """`folder` is the mission's."""
    pack = evaluation.pack
    kinds = dict.fromkeys(
        k for name in evaluation.blockers for k in evaluation.gate(name).documents
    )
    return MissionStatus(
        mission=evaluation.facts.mission,
        pack=pack.id,
        mode=evaluation.mode,
        flowmap=[_mode_json(evaluation, mode) for mode in pack.modes],
        gates=[gate_json(evaluation, name) for name in pack.gates],
        merge=list(pack.merge),
        blockers=evaluation.blockers,
        next_documents=[
            DocumentJson(
                document=kind,
                path=folder + pack.documents[kind].path,
                fields=list(pack.documents[kind].fields),
                sections=list(pack.documents[kind].sections),
            )
            for kind in kinds
        ],
        tasks=[_task_json(task, folder) for task in evaluation.tasks],
        change_digest=evaluation.facts.work.digest or None,
    )


def gate_json(evaluation: Evaluation, name: str) -> GateJson:
    verdict, kind = evaluation.gate(name), evaluation.pack.gates[name].kind
    evidence = list(verdict.evidence)
    return GateJson(id=name, kind=kind, state=verdict.state, evidence=evidence, next=verdict.next)


def _mode_json(evaluation: Evaluation, mode: str) -> ModeJson:
    state = (
        "current" if mode == evaluation.mode else "passed" if mode in evaluation.walked else "ahead"
    )
    steps = [StepJson(to=step.target, gates=list(step.gates)) for step in evaluation.exits(mode)]
    return ModeJson(
        id=mode, state=state, final=evaluation.pack.modes[mode].final, transitions=steps
    )


def _task_json(task: Task, folder: str) -> TaskJson:
    return TaskJson(
        id=task.id,
        state=task.state,
        path=folder + task.document.path,
        scopes=list(task.scopes),
        waits_for=list(task.waits_for),
    )
