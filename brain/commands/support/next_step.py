"""A mission's next step for whoever asks, from where their checkout stands."""

import re
from itertools import count

from brain.claims.model import LEADER, SESSIONS
from brain.commands.support.steps import UNPUSHED, WORKING, Step, Steps
from brain.core.scopes.scope import Scope
from brain.core.text import shell_words
from brain.git import graph
from brain.git.adding import changed_paths
from brain.guardian.evaluator import Evaluation
from brain.guardian.inspector import MissionInspector
from brain.guardian.pack.model import REPORT
from brain.guardian.tasks import DONE, MissionTask
from brain.work.branches import team_branches
from brain.workspace.workspace import Workspace


def next_step(
    workspace: Workspace, inspector: MissionInspector, mission: str, steps: Steps
) -> Step:
    """What is only in this checkout goes first."""
    evaluation = inspector.evaluate(mission)
    session = inspector.state[SESSIONS].get(workspace.identity.session)
    own = [t for t in evaluation.tasks if session and t.session == session.id and t.state != DONE]
    is_on_default = workspace.repo.branch() == workspace.upstream.branch
    step = _to_commit(workspace, evaluation, own) or _to_push(workspace, inspector, evaluation)
    if step := step or (steps.merged_here() if is_on_default else None):
        return step
    if not evaluation.blockers:
        return Step(evaluation.mode)
    first = evaluation.pack.gates.get(evaluation.blockers[0])
    if not (first and first.kind == "tasks" and evaluation.tasks):
        return Step(evaluation.mode, evaluation.gate(evaluation.blockers[0]).next)
    step = steps.most_urgent([task.id for task in own])
    if session is None or session.role == LEADER:
        return step
    if not all(inspector.line.files.exists(evaluation.facts.folder + t.document.path) for t in own):
        return _pull(workspace, workspace.upstream.branch, "This checkout lacks your task.")
    if step.branch and (detour := _to_reach(workspace, step.branch, step.situation)):
        return detour
    return step._replace(todo=step.own_todo) if own and step.own_todo else step


def _to_commit(workspace: Workspace, evaluation: Evaluation, own: list[MissionTask]) -> Step | None:
    """The work in a task's scope goes with its report, or with any document of its own worker."""
    repo, folder, changed = workspace.repo, evaluation.facts.folder, changed_paths(workspace.repo)
    edited = [path for path in changed if path.startswith(folder)]
    reported = {each.task for each in evaluation.documents(REPORT) if not each.problems}
    due = [task for task in evaluation.tasks if task.id in reported and task.state != DONE]
    scopes = [Scope.parse(scope) for task in due + (own if edited else []) for scope in task.scopes]
    work = [path for path in changed if any(scope.covers(path) for scope in scopes)]
    if not (edited or work):
        return None
    kinds = map(evaluation.documents, evaluation.pack.documents)
    documents = [each for of_kind in kinds for each in of_kind if folder + each.path in edited]
    # One file may be two documents, of which the second is not due yet.
    finished = {each.path for each in documents if not each.problems}
    if unfinished := next((each for each in documents if each.path not in finished), None):
        lacks = unfinished.problems[0].removeprefix(f"{unfinished.path}: ")
        return Step(WORKING, situation=f"Finish {folder}{unfinished.path}: {lacks}.")
    staged, unstaged = (
        repo.git(
            "--no-optional-locks", "diff", *side, "--name-only", "--no-renames", "-z"
        ).text.split("\0")
        for side in (["--cached"], [])
    )
    if left := [p for p in dict.fromkeys(edited + work) if p in unstaged or p not in staged]:
        return Step(WORKING, f"Run `git add {shell_words(*left)}`, and commit.")
    message = shell_words(f"Update the mission {evaluation.facts.mission}")
    return Step(WORKING, f"Run `git commit -m {message}`.")


def _to_push(
    workspace: Workspace, inspector: MissionInspector, evaluation: Evaluation
) -> Step | None:
    repo, upstream, line = workspace.repo, workspace.upstream, inspector.line
    is_ahead = line.changes and repo.branch() == upstream.branch
    if not (is_ahead and upstream.remote_name) or evaluation.merge_blockers:
        return None
    if not graph.is_ancestor(repo, str(line.default_tip), str(line.tip)):
        return _pull(workspace, upstream.branch, "The remote has commits that you lack.")
    return Step(UNPUSHED, f"Run `git push {shell_words(upstream.remote_name, upstream.branch)}`.")


def _to_reach(workspace: Workspace, name: str, situation: str) -> Step | None:
    """The latest version of that branch."""
    repo, upstream = workspace.repo, workspace.upstream
    pushed = [b.tip for b in team_branches(workspace) if b.name == name and b.is_pushed]
    if re.fullmatch(rf"{re.escape(name)}(-review\d*)?", repo.branch()):
        is_behind = not all(graph.is_ancestor(repo, tip, repo.head() or tip) for tip in pushed)
        return _pull(workspace, name, situation) if is_behind else None
    if upstream.remote_name and pushed and upstream.last_fetched(name) not in pushed:
        return Step(WORKING, f"Run `git fetch {shell_words(upstream.remote_name)}`.", situation)

    def is_free(branch: str) -> bool:
        return not repo.git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}").text

    if is_free(name):
        return Step(WORKING, f"Run `git switch {shell_words(name)}`.", situation)
    own_copy = next(filter(is_free, (f"{name}-review{number or ''}" for number in count())))
    has_copy = repo.objects.commit(f"refs/heads/{own_copy}")
    words = shell_words(own_copy) if has_copy else f"-c {shell_words(own_copy, name)}"
    return Step(
        WORKING, f"Run `git switch {words}`.", f"{situation} Another worktree has that branch."
    )


def _pull(workspace: Workspace, branch: str, situation: str) -> Step:
    source = shell_words(workspace.upstream.remote_name or ".", branch)
    return Step(WORKING, f"First run `git pull --no-rebase --no-edit {source}`.", situation)
