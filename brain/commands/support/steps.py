"""The one step that moves each task on. It is the same for whoever asks."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from brain.claims.model import LEADER, SESSIONS, WORKER, Session
from brain.core.text import listed, shell_words
from brain.gate.task_branches import TaskBranch
from brain.git import graph
from brain.guardian.evaluator import Evaluation, GateVerdict, with_alternatives
from brain.guardian.inspector import MissionInspector
from brain.guardian.pack.model import REPORT
from brain.guardian.tasks import ASSIGNED, BLOCKED, DONE, INVALID, READY, MissionTask
from brain.workspace.workspace import Workspace

WORKING, UNPUSHED, IN_REVIEW, FAILED = "working", "not pushed", "in review", "failed"
ASKING, MERGEABLE = "waiting for a human", "ready to merge"
_SUBMIT = r"(?<=`)brain mission submit[^`]*"


class Step(NamedTuple):
    progress: str
    todo: str = ""
    situation: str = ""
    """It may quote what anyone wrote, so no command is taken from it."""
    branch: str = ""
    """Whoever does it needs this checked out."""
    own_todo: str = ""
    """If there is one, the task's own worker is told this instead of `todo`."""

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.situation.replace("`", "'"), self.todo]))

    @property
    def command(self) -> str | None:
        """None if the step is to write something, or to wait."""
        found = re.search(r"`((?:brain|git) [^`]+)`", self.todo)
        return found[1] if found else None


class Steps:
    def __init__(
        self,
        workspace: Workspace,
        inspector: MissionInspector,
        mission: str,
        branches: Mapping[str, TaskBranch],
    ) -> None:
        self._workspace, self._mission, self._branches = workspace, mission, branches
        self._evaluation = inspector.evaluate(mission)
        self._folder = self._evaluation.facts.folder
        self._live = inspector.state[SESSIONS]
        members = (session for session in self._live.values() if session.mission == mission)
        self._squad = sorted(members, key=lambda session: session.id)
        self.of_tasks = {task.id: self._of_task(task) for task in self._evaluation.tasks}

    def most_urgent(self, among: Collection[str] = ()) -> Step:
        """Finishing comes before starting, and starting before waiting."""
        order = (INVALID, MERGEABLE, UNPUSHED, FAILED, ASKING, IN_REVIEW, READY, WORKING, BLOCKED)
        steps = [self.of_tasks[name] for name in among or self.of_tasks]
        open_steps = (step for step in steps if step.progress != DONE)
        return min(open_steps, key=lambda step: order.index(step.progress), default=Step(DONE))

    def merged_here(self) -> Step | None:
        """A review vouches for one task's change, so merges are pushed one at a time."""
        repo, upstream = self._workspace.repo, self._workspace.upstream
        own, tip = repo.objects.commit(f"refs/heads/{upstream.branch}"), upstream.tip()
        if not (own and tip and upstream.remote_name):
            return None
        tips = [b.branch.tip for b in self._branches.values() if b.branch.name != upstream.branch]
        unpushed = graph.revisions(repo, "--first-parent", "--reverse", own, f"^{tip}")
        merges = (c for c in unpushed if any(graph.is_ancestor(repo, each, c) for each in tips))
        if not (first := next(merges, None)):
            return None
        remote, default = map(shell_words, (upstream.remote_name, upstream.branch))
        situation = f"This clone's {upstream.branch} has a merge that is not pushed."
        if graph.is_ancestor(repo, tip, first):
            source = "" if first == own else f"{first[:12]}:refs/heads/"
            refspec = shell_words(source + upstream.branch)
            return Step(UNPUSHED, f"Run `git push {remote} {refspec}`.", situation)
        if graph.revisions(repo, "--no-merges", own, "--not", tip, *tips):
            return None
        undo = f"`git reset --keep {shell_words(tip[:12])}`"
        return Step(UNPUSHED, f"The remote has moved on. On {default}, run {undo}.", situation)

    def _of_task(self, task: MissionTask) -> Step:
        if task.state == DONE:
            return Step(DONE)
        if task.state == INVALID:
            return Step(INVALID, situation=f"Correct {self._folder}{task.document.path}.")
        if branch := self._branches.get(task.id):
            return self._on_branch(task, branch)
        if task.state == BLOCKED:
            waits = f"{task.id} waits until {listed(task.waits_for)} is done."
            return Step(BLOCKED, situation=waits)
        if task.state == ASSIGNED and not self._live.get(task.session):
            release = f"`brain release --session {shell_words(task.session)} --now`"
            left = f"{task.session} has left without pushing its commits for {task.id}."
            return Step(
                UNPUSHED, f"Push them from its clone. To give them up, run {release}.", left
            )
        if task.state == ASSIGNED:
            first = f"{task.session} first commits its work in {listed(task.scopes)}, on a branch."
            return self._report(task, self._evaluation, first)
        return self._start(task)

    def _start(self, task: MissionTask) -> Step:
        evaluation = self._evaluation
        mission, name = shell_words(self._mission), shell_words(task.id)
        if not evaluation.pack.modes[evaluation.mode].dispatch:
            return Step(BLOCKED, situation=f"No task starts in {evaluation.mode}.")
        if not self._members(LEADER) and self._members(WORKER):
            lead = f"An agent joins with `brain start --mission {mission} --role team_leader`."
            return Step(READY, lead, f"{task.id} needs a leader.")
        if not self._members(LEADER):
            return Step(READY, f"An agent runs `brain mission take {name} --mission {mission}`.")
        busy = {each.session for each in evaluation.tasks if each.state == ASSIGNED}
        if workers := [worker for worker in self._members(WORKER) if worker.id not in busy]:
            worker = shell_words(workers[0].id)
            return Step(READY, f"The leader runs `brain mission dispatch {name} --to {worker}`.")
        join = f"An agent joins with `brain start --mission {mission} --role team_worker`."
        return Step(READY, join, f"{task.id} needs a worker that is free.")

    def _on_branch(self, task: MissionTask, found: TaskBranch) -> Step:
        upstream, theirs, name = self._workspace.upstream, found.evaluation, found.branch.name
        branch, default = shell_words(name), shell_words(upstream.branch)
        remote = shell_words(upstream.remote_name or ".")
        place = f"{task.id} is on the branch {name}"
        update = f"There, run `git pull --no-rebase --no-edit {remote} {default}`."
        if theirs is None or task.id not in (each.id for each in theirs.tasks):
            return Step(WORKING, update, f"{place}, which lacks the task's document.", name)
        if all(each.problems for each in theirs.documents(REPORT) if each.task == task.id):
            if task.session and not self._live.get(task.session):
                start, left = self._start(task), f"{place}, and its worker has left."
                return start._replace(situation=f"{left} {start.situation}".strip(), branch=name)
            return self._report(task, theirs, f"{place}, with no report yet.")._replace(branch=name)
        if obstacle := next(iter(found.obstacles), None):
            return Step(FAILED, obstacle.hint, f"{place}: {obstacle.headline}.", name)
        is_default = name == upstream.branch
        if not (found.branch.is_pushed or (is_default and theirs.merge_blockers)):
            push = f"Run `git push {remote} {branch}`."
            return Step(UNPUSHED, push, f"{place}, in this clone only.", name)
        if theirs.merge_blockers:
            return self._through(task, theirs, name, place)
        if found.conflicts:
            where = listed(sorted(found.conflicts))
            return Step(WORKING, update, f"{place}, which has a conflict in {where}.", name)
        if waiting := self.merged_here():
            return waiting._replace(situation=f"{place}. {waiting.situation}")
        merge = f"`git pull --no-rebase --no-edit {remote} {branch}`"
        return Step(
            MERGEABLE, f"Merge its pull request; or, on {default}, run {merge}.", f"{place}."
        )

    def _through(self, task: MissionTask, theirs: Evaluation, branch: str, place: str) -> Step:
        """A no comes first, then a card that is open, then the first gate that is closed."""
        pack, closed = theirs.pack, theirs.merge_blockers
        gate = min(
            closed, key=lambda n: (not theirs.gate(n).is_refusal, not theirs.gate(n).is_asked)
        )
        names = [name for name in with_alternatives(pack, [gate]) if not pack.gates[name].any]
        ways = sorted(map(theirs.gate, names or [gate]), key=self._effort)
        if not ways[0].is_asked and (refusal := next((w for w in ways if w.is_refusal), None)):
            said = f"{place}: {'; '.join(refusal.evidence)}."
            return self._mend(task, branch, said)
        texts = dict.fromkeys(
            on_branch(way.next, branch, self._workspace.upstream.branch) for way in ways
        )
        if ways[0].documents:
            return Step(IN_REVIEW, f"On that branch: {' Or: '.join(texts)}", f"{place}.", branch)
        return Step(ASKING if ways[0].is_asked else IN_REVIEW, " Or: ".join(texts), f"{place}.")

    def _mend(self, task: MissionTask, branch: str, situation: str) -> Step:
        if task.session not in (member.id for member in self._squad):
            todo = f"Run `git switch {shell_words(branch)}`, mend that, commit and push."
            return Step(FAILED, todo, situation, branch)
        note = shell_words(f"{task.id} was turned down. See the mission status")
        tell = f"`brain signal INFO {note} --to {shell_words(task.session)}`"
        todo = f"Its worker mends that, commits and pushes. To tell it, run {tell}."
        return Step(FAILED, todo, situation, branch, own_todo="Mend that, commit and push.")

    def _effort(self, way: GateVerdict) -> int:
        """A question that is open; then a reviewer who is there; then a new question."""
        roles = self._evaluation.pack.roles
        writers = [r for r, role in roles.items() if set(way.documents) & set(role.write)]
        if way.documents:
            return 1 if any(map(self._members, writers)) else 3
        return 2 if way.cards else 0

    def _report(self, task: MissionTask, evaluation: Evaluation, situation: str) -> Step:
        if started := [each for each in evaluation.documents(REPORT) if each.task == task.id]:
            return Step(WORKING, situation=f"{situation} Finish {self._folder}{started[0].path}.")
        name, mission = shell_words(task.id), shell_words(self._mission)
        add = f"`brain mission add report {name} --mission {mission}`"
        return Step(WORKING, f"When the work is done, its worker runs {add} there.", situation)

    def _members(self, role: str) -> list[Session]:
        return [member for member in self._squad if member.role == role]


def on_branch(step: str, branch: str, default: str) -> str:
    """A card about a change is asked for that branch, from wherever one stands."""
    if branch == default:  # as a ref, that names the remote's
        return step
    return re.sub(_SUBMIT, lambda found: f"{found[0]} --ref {shell_words(branch)}", step)
