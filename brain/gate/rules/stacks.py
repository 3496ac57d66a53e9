"""A stack lands in order, and work that was abandoned does not land inside another's."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from brain.claims.work import ABANDONED_WORK, WORK, Work
from brain.core.changes import Change
from brain.core.errors import ObjectMissing
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.lines import meet
from brain.core.text import shell_words
from brain.decisions.model import YES
from brain.gate.consent import answer_for, by_review
from brain.gate.context import CheckContext
from brain.gate.proposal import Branch
from brain.git import graph
from brain.work.changes import Baseline, FileChange
from brain.work.landing import Landing, changes_of, contains
from brain.work.stacking import carried

BUILDS_ON = "builds-on"


class _Carried(NamedTuple):
    work: Work
    commit: str
    changes: list[Change]
    is_abandoned: bool


def check_stack(context: CheckContext, branch: Branch) -> Iterator[Finding]:
    live = context.state[WORK].values()
    for work, commit, changes, is_abandoned in _carried(context, branch):
        if not is_abandoned:
            if context.is_pull_request:
                message = f"this branch builds on {work.branch}, which has not landed"
                yield Finding(BUILDS_ON, WARNING, message, f"Land {work.branch} first.")
        elif not any(
            each.tip and commit in each.own_tips and each != work and each.session == work.session
            for each in live
        ):
            unapproved = [each for each in changes if answer_for(context, each) != YES]
            yield from _refusals(context, branch, work, commit, unapproved)


def unlanded_below(context: CheckContext, branch: Branch) -> list[Work]:
    return [each.work for each in _carried(context, branch) if not each.is_abandoned]


def _carried(context: CheckContext, branch: Branch) -> Iterator[_Carried]:
    landing = Landing(branch.repo, context.upstream, context.state)
    live = [work for work in context.state[WORK].values() if work.tip]
    for work in (*live, *context.state[ABANDONED_WORK].values()):
        with contextlib.suppress(ObjectMissing):
            commit = _carried_by(branch, work)
            if not commit or _is_only(context, branch, work, commit) or landing.has(work):
                continue
            if changes := _still_there(branch, commit):
                yield _Carried(work, commit, changes, work not in live or landing.is_rejected(work))


def _carried_by(branch: Branch, work: Work) -> str:
    """A rebase leaves a copy, which keeps its label."""
    if commit := carried(work, (each.oid for each in branch.commits)):
        return commit
    is_labelled = work.session and any(each.session == work.session for each in branch.commits)
    return work.tip if is_labelled and contains(branch.repo, branch.tip, [work.tip]) else ""


def _is_only(context: CheckContext, branch: Branch, work: Work, commit: str) -> bool:
    """Whether the branch is that work itself, with whatever its reviewers have added."""
    if work.remote_branch and (context.upstream.heads or {}).get(work.remote_branch) == branch.tip:
        return True
    theirs = set(graph.revisions(branch.repo, commit, "--not", *branch.default_tips))
    return all(
        each.oid in theirs or len(each.parents) > 1 or each.session == work.session != ""
        for each in branch.commits
    )


def _still_there(branch: Branch, commit: str) -> list[Change]:
    """The branch's changes at the places which that work changed. A revert leaves none."""
    paths = {change.path for change in changes_of(branch.repo, branch.judge, commit)}
    baseline = Baseline(branch.repo, branch.judge, branch.heads)

    def overlaps(change: FileChange) -> bool:
        theirs = change.hunks_of(change.version_in(commit))
        return any(meet(one, other) for one in change.hunks for other in theirs)

    return [
        c
        for c in branch.changes
        if c.path in paths and overlaps(FileChange(baseline, c.path, c.new))
    ]


def _refusals(
    context: CheckContext, branch: Branch, work: Work, commit: str, changes: list[Change]
) -> Iterator[Finding]:
    is_copy = not graph.is_ancestor(branch.repo, commit, branch.tip)
    copies = (each.oid for each in branch.commits if each.session == work.session)
    onto = shell_words(context.upstream.label, next(copies) if is_copy else commit)
    paths = shell_words(*(each.path for each in changes))
    hint = (
        f"Take it out, on that branch, with `git rebase --onto {onto}`. To keep it, a human runs "
        f"`brain approve {paths} --ref {shell_words(branch.ref)}`.{by_review(context)}"
    )
    message = f"this branch carries the work of {work.branch}, which was abandoned"
    return (Finding("work-abandoned", ERROR, message, hint, each.path) for each in changes)
