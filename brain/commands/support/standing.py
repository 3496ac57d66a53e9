"""A mission's evaluation as JSON, the same for commands, packets, the check and the page."""

from collections.abc import Mapping
from typing import NotRequired

from typing_extensions import TypedDict

from brain.commands.support.steps import Steps, on_branch
from brain.gate.task_branches import TaskBranch, follow_tasks
from brain.guardian.evaluator import PASS, Evaluation, GateVerdict, with_alternatives, worst_of
from brain.guardian.inspector import MissionInspector
from brain.guardian.pack.model import Pack
from brain.guardian.tasks import DONE, READY, MissionTask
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
    session: str | None
    progress: NotRequired[str]
    """Finer than `state`, and read from the task's `branch`, like its `merge` gates."""
    branch: NotRequired[str | None]
    merge: NotRequired[list[GateJson]]
    next: NotRequired[str]
    command: NotRequired[str | None]


class MissionStatus(TypedDict):
    mission: str
    pack: str
    draft: bool
    mode: str
    flowmap: list[ModeJson]
    gates: list[GateJson]
    merge: list[str]
    blockers: list[str]
    next_documents: list[DocumentJson]
    tasks: list[TaskJson]
    change_digest: str | None


def standing_json(evaluation: Evaluation) -> MissionStatus:
    pack, folder = evaluation.pack, evaluation.facts.folder
    kinds = dict.fromkeys(
        k for name in evaluation.blockers for k in evaluation.gate(name).documents
    )
    return MissionStatus(
        mission=evaluation.facts.mission,
        pack=pack.id,
        draft=not pack.blocks,
        mode=evaluation.mode,
        flowmap=[_mode_json(evaluation, mode) for mode in pack.modes],
        gates=[_gate_json(pack, n, evaluation.gate(n)) for n in [*pack.gates, *evaluation.holds]],
        merge=[*pack.merge, *evaluation.holds],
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


def followed(
    workspace: Workspace, inspector: MissionInspector, mission: str
) -> tuple[MissionStatus, Steps]:
    """With each task as its own branch has it."""
    evaluation, pack = inspector.evaluate(mission), inspector.pack
    branches = follow_tasks(workspace, inspector, mission)
    steps = Steps(workspace, inspector, mission, branches)
    standing = standing_json(evaluation)
    for task in standing["tasks"]:
        step, found = steps.of_tasks[task["id"]], branches.get(task["id"])
        task["progress"], task["next"], task["command"] = step.progress, step.text, step.command
        task["branch"] = found.branch.name if found else None
        theirs = found.evaluation if found else None
        names = [*pack.merge, *theirs.holds] if theirs else []
        task["merge"] = [_gate_json(pack, name, theirs.gate(name)) for name in names if theirs]
    if not evaluation.facts.work.paths:
        _take_from_branches(standing, pack, branches, workspace.upstream.branch)
    for gate in standing["gates"]:
        if gate["kind"] == "tasks" and gate["state"] != PASS and evaluation.tasks:
            gate["next"] = steps.most_urgent().text
            if not any(task.problems for task in evaluation.tasks):  # those say more
                left = (task for task in standing["tasks"] if task["state"] != DONE)
                gate["evidence"] = [f"{task['id']}: {task['progress']}" for task in left]
    return standing, steps


def _take_from_branches(
    standing: MissionStatus, pack: Pack, branches: Mapping[str, TaskBranch], default: str
) -> None:
    """With no change here, the gates that are only about a change speak of the tasks' changes."""
    theirs = {b.branch.name: b.evaluation for b in branches.values() if b.evaluation}
    for_stages = set(with_alternatives(pack, [n for step in pack.transitions for n in step.gates]))
    holds = list(dict.fromkeys(name for each in theirs.values() for name in each.holds))
    gates = {gate["id"]: gate for gate in standing["gates"]}
    for name in [n for n in with_alternatives(pack, pack.merge) if n not in for_stages] + holds:
        verdicts = {b: e.gate(name) for b, e in theirs.items() if name in (*pack.gates, *e.holds)}
        labelled = [
            verdict._replace(
                evidence=tuple(f"{branch}: {fact}" for fact in verdict.evidence),
                next=on_branch(verdict.next, branch, default),
            )
            for branch, verdict in verdicts.items()
        ]
        gates |= {name: _gate_json(pack, name, worst_of(labelled))} if labelled else {}
    standing["gates"] = list(gates.values())
    standing["merge"] = list(dict.fromkeys([*standing["merge"], *holds]))
    standing["blockers"] = list(dict.fromkeys([*standing["blockers"], *holds]))


def _gate_json(pack: Pack, name: str, verdict: GateVerdict) -> GateJson:
    kind = pack.gates[name].kind if name in pack.gates else name.partition(":")[0]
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


def _task_json(task: MissionTask, folder: str) -> TaskJson:
    return TaskJson(
        id=task.id,
        state=task.state,
        path=folder + task.document.path,
        scopes=list(task.scopes),
        waits_for=list(task.waits_for),
        session=task.session if task.session and task.state != READY else None,
    )
