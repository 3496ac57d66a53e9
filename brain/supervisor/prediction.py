"""Merge conflicts that are coming: between branches in flight, and with the default one."""

import itertools

from brain.git import graph, merges
from brain.supervisor.model import Conflict
from brain.work.branches import BranchTip
from brain.work.combining import Combiner
from brain.work.landing import Landing, changes_of
from brain.workspace.workspace import Workspace

_MOST_FILES = 50


def predict_conflicts(workspace: Workspace, branches: list[BranchTip]) -> list[Conflict]:
    """Only branches that changed the same path are merged, which keeps this far from quadratic."""
    repo, landing = (
        workspace.repo,
        Landing(workspace.repo, workspace.upstream, workspace.ledger.read()),
    )
    if not landing.tip:
        return []
    default = BranchTip(workspace.upstream.branch, landing.tip)
    changed = {
        branch: {change.path for change in changes_of(repo, default.tip, branch.tip)}
        for branch in branches
        if graph.merge_base(repo, default.tip, branch.tip) and landing.left_of_commit(branch.tip)
    }
    pairs = [
        (branch, default)
        for branch, paths in changed.items()
        if _meet(paths, {change.path for change in changes_of(repo, branch.tip, default.tip)})
    ]
    pairs += [
        (one, other)
        for one, other in itertools.combinations(changed, 2)
        if len(one.sessions | other.sessions) > 1 and _meet(changed[one], changed[other])
    ]
    combiner = Combiner(repo, workspace.policy, default.tip)
    trials = merges.merge_each(repo, [(one.tip, other.tip) for one, other in pairs])
    return [
        Conflict(
            (one.name, other.name),
            tuple(sorted(one.sessions | other.sessions)),
            tuple(sorted(merged.conflicts)[:_MOST_FILES]),
            one.clone or other.clone,
            not combiner.resolve(merged.stages).left,
        )
        for (one, other), merged in zip(pairs, trials, strict=True)
        if merged.conflicts
    ]


def _meet(one: set[str], other: set[str]) -> bool:
    """The same path, or a file where the other has a folder."""
    return bool(one & other or one & _folders(other) or other & _folders(one))


def _folders(paths: set[str]) -> set[str]:
    return {path[:index] for path in paths for index, char in enumerate(path) if char == "/"}
