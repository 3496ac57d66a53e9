"""Each task of a mission on its own branch, judged as the check would judge that branch."""

import contextlib
from typing import Any, NamedTuple

from brain.core.errors import CannotEvaluate
from brain.core.findings import Finding
from brain.gate import mission_views
from brain.gate.proposal import Branch
from brain.gate.pull_request import foresee_errors
from brain.git import graph, merges
from brain.guardian.evaluator import Evaluation
from brain.guardian.inspector import MissionInspector
from brain.guardian.layout import mission_folder
from brain.guardian.tasks import DONE, MissionTask, tasks_of
from brain.work.branches import BranchTip, team_branches
from brain.workspace.workspace import Workspace

_MOST_BRANCHES = 100


class TaskBranch(NamedTuple):
    branch: BranchTip
    evaluation: Evaluation | None
    """None if the branch was made before the mission."""
    obstacles: list[Finding]
    """What the check would still refuse, once the gates pass."""
    conflicts: frozenset[str] = frozenset()


def follow_tasks(
    workspace: Workspace, inspector: MissionInspector, mission: str
) -> dict[str, TaskBranch]:
    tasks = [task for task in inspector.evaluate(mission).tasks if task.state != DONE]
    if not (tasks and (default := inspector.line.default_tip)):
        return {}
    repo, branches = workspace.repo, team_branches(workspace)
    texts = [
        f"Brain-Mission: {mission}",
        *(f"Brain-Session: {t.session}" for t in tasks if t.session),
    ]
    folder = mission_folder(inspector.folder, mission)
    related = graph.reaching(repo, (each.tip for each in branches), default, texts, folder)
    found: dict[str, tuple[tuple[Any, ...], TaskBranch]] = {}
    for each in [each for each in branches if each.tip in related][:_MOST_BRANCHES]:
        with contextlib.suppress(CannotEvaluate):  # its history is not here
            branch = Branch(repo, each.tip, default, each.name, lands=True)
            theirs = mission_views.of_branch(workspace, inspector.valid_pack, branch)
            for task in _tasks_on(theirs, mission, tasks):
                rank = _rank(workspace, each, branch, task)
                if task.id not in found or rank > found[task.id][0]:
                    found[task.id] = (rank, _judged(workspace, theirs, each, branch, mission))
    return {name: best for name, (_, best) in found.items()}


def _tasks_on(
    inspector: MissionInspector, mission: str, tasks: list[MissionTask]
) -> list[MissionTask]:
    if not (inspector.has_mission(mission) and inspector.evaluate(mission).tasks):
        return tasks_of(inspector.work, tasks) if mission in inspector.named_missions else []
    names = {task.id for task in inspector.evaluate(mission).current_tasks}
    names |= {task for of_mission, task in inspector.work.reported if of_mission == mission}
    return [task for task in tasks if task.id in names]


def _rank(
    workspace: Workspace, each: BranchTip, branch: Branch, task: MissionTask
) -> tuple[Any, ...]:
    """Its own session's, and of those the latest. A merge that is not pushed yet comes last."""
    commits = branch.commits
    return (
        each.name != workspace.upstream.branch,
        any(commit.session == task.session != "" for commit in commits),
        max((commit.committed_at for commit in commits), default=0),
        len(commits),
        each.is_pushed,
    )


def _judged(
    workspace: Workspace,
    inspector: MissionInspector,
    each: BranchTip,
    branch: Branch,
    mission: str,
) -> TaskBranch:
    if not inspector.has_mission(mission):
        return TaskBranch(each, None, [])
    evaluation = inspector.evaluate(mission)
    if evaluation.merge_blockers:
        return TaskBranch(each, evaluation, [])
    conflicts = merges.merge(workspace.repo, str(branch.judge), branch.tip).conflicts
    return TaskBranch(each, evaluation, foresee_errors(workspace, branch), conflicts)
