"""Building a candidate: the target's tip, and then each branch that merges and passes the check.

A branch is judged against the candidate so far, as if those before it had landed one by one.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from brain.claims.work import FINISHED_WORK, WORK, branch_of
from brain.config.policy import Policy
from brain.core.findings import ERROR
from brain.core.text import listed, shell_words
from brain.gate.proposal import Branch
from brain.gate.pull_request import Approval, as_the_check_sees_it, check_pull_request
from brain.gate.rules.stacks import BUILDS_ON, unlanded_below
from brain.git import diffs, graph
from brain.landing.merging import (
    Merged,
    Merger,
    landed_since,
    name_of_work_in,
    with_squashed_history,
)
from brain.landing.submissions import Submission, is_part_of, present_tip
from brain.work.landing import contains, lacks
from brain.workspace.workspace import Workspace

Reviews = Callable[[Branch, Policy], Approval]

CATCH_UP = "In its worktree, run `brain catch-up`, mend that, commit, and land it again."
_MOVE = "In its worktree, run `brain catch-up`, and land it again."
_RESOLVE = (
    "Resolve that, commit, and land it again. A file that is meant to have such lines needs the "
    "attribute `conflict-marker-size=32` in the checkout that lands it."
)


class Step(NamedTuple):
    branch: Submission
    commit: str
    places: Sequence[str] = ()
    """Where changes were combined."""


class Rejection(NamedTuple):
    branch: Submission
    code: str
    reason: str
    step: str
    breaks_with: Sequence[str] = ()
    output: str = ""

    @property
    def is_behind(self) -> bool:
        return self.step in (CATCH_UP, _MOVE)

    @property
    def is_handed_back(self) -> bool:
        """Work that only waits for the work below it has nothing to mend."""
        return self.code != BUILDS_ON


class Candidate(NamedTuple):
    steps: list[Step]
    rejections: list[Rejection]


class Builder:
    def __init__(self, workspace: Workspace, policy: Policy, base: str, reviews: Reviews) -> None:
        self._workspace, self._repo, self._reviews = workspace, workspace.repo, reviews
        self.base, self.merger = base, Merger(workspace.repo, policy, base)
        self.add = cache(self._add)
        self.batch: Sequence[Submission] = ()

    def build(self, branches: Sequence[Submission], left_out: Sequence[Submission]) -> Candidate:
        self.batch = branches
        candidate, onto, absent = Candidate([], []), self.base, list(left_out)
        for branch in branches:
            below = (e.name for e in absent if graph.is_ancestor(self._repo, e.tip, branch.tip))
            names = list(below)
            outcome = _waiting_for(branch, names) if names else self.add(onto, branch)
            if isinstance(outcome, Step):
                candidate.steps.append(outcome)
                onto = outcome.commit
            else:
                candidate.rejections.append(outcome)
                absent.append(branch)
        return candidate

    def trial(self, onto: str, branch: Submission) -> str | None:
        """Without the check, since it only serves to find out what breaks. None on a conflict."""
        history = with_squashed_history(self._repo, onto, branch)
        merged = self.merger.merge(history, branch.tip)
        return self.merger.commit(onto, branch, merged, unlanded=history) if merged.tree else None

    def admit(self, onto: str, history: str, branch: Submission) -> Merged | Rejection:
        if not graph.merge_base(self._repo, onto, branch.tip):
            reason = f"it has no history in common with {branch.target}"
            return Rejection(branch, "unrelated", reason, f"Start it from {branch.target}.")
        if name := self._rewritten_below(history, branch):
            reason = f"it builds on a version of {name} that was replaced before that landed"
            return Rejection(branch, "stack-rewritten", reason, _MOVE)
        if not (merged := self.merger.merge(history, branch.tip)).tree:
            return self._conflict(onto, branch, merged)
        if marked := diffs.with_conflict_markers(self._repo, history, merged.tree):
            reason = f"it has the markers of an unresolved conflict in {listed(marked)}"
            return Rejection(branch, "conflict-markers", reason, _RESOLVE)
        return self._refusal(history, branch) or merged

    def _add(self, onto: str, branch: Submission) -> Step | Rejection:
        history = with_squashed_history(self._repo, onto, branch)
        if graph.is_ancestor(self._repo, branch.tip, history):  # another name for one before it
            return Step(branch, onto)
        if isinstance(merged := self.admit(onto, history, branch), Rejection):
            return merged
        commit = self.merger.commit(onto, branch, merged, unlanded=history)
        return Step(branch, commit, merged.resolution.places)

    def _rewritten_below(self, onto: str, branch: Submission) -> str:
        """It would bring back what that work's author has taken out."""
        repo, state = self._repo, self._workspace.ledger.read()
        for key, old in branch.work.builds_on.items():
            if not (repo.objects.commit(old) and graph.is_ancestor(repo, old, branch.tip)):
                continue
            tip = present_tip(self._workspace, state[WORK].get(key))
            has_landed = contains(repo, onto, [tip]) if tip else state[FINISHED_WORK].get(key)
            if has_landed and lacks(repo, onto, old):
                return branch_of(key)
        return ""

    def _conflict(self, onto: str, branch: Submission, merged: Merged) -> Rejection:
        left = merged.resolution.left
        repo, file = self._repo, self._repo.objects.file
        names = [
            name_of_work_in(repo, commit)
            for commit in landed_since(repo, onto, branch.tip)
            if any(
                file(commit, path) != file(repo.objects.commit(f"{commit}^"), path) for path in left
            )
        ]
        files = listed(f"{path} ({flaw})" if flaw else path for path, flaw in left.items())
        reason = f"it conflicts with {listed(names) or branch.target} in {files or 'a folder'}"
        return Rejection(branch, "merge-conflict", reason, CATCH_UP, list(dict.fromkeys(names)))

    def _refusal(self, onto: str, branch: Submission) -> Rejection | None:
        workspace = self._workspace
        verdict = check_pull_request(
            workspace, onto, branch.tip, name=branch.name, reviews=self._reviews
        )
        if any(finding.code == BUILDS_ON for finding in verdict.findings):
            below = unlanded_below(as_the_check_sees_it(workspace, verdict.branch), verdict.branch)
            parts = (
                e for e in (*self.batch, branch) if e == branch or is_part_of(workspace, e, branch)
            )
            own = {name for each in parts for name in (each.name, each.work.remote_branch)}
            if names := [work.branch for work in below if work.remote_branch not in own]:
                return _waiting_for(branch, names)
        if not (errors := [finding for finding in verdict.findings if finding.severity == ERROR]):
            return None
        reason = f"the check refuses it: {listed((each.headline for each in errors), 3)}"
        return Rejection(branch, errors[0].code, reason, errors[0].hint)


def _waiting_for(branch: Submission, names: Sequence[str]) -> Rejection:
    step = f"A stack lands in order: `brain land {shell_words(*names, branch.name)}`."
    return Rejection(branch, BUILDS_ON, f"it builds on {listed(names)}, which has not landed", step)
