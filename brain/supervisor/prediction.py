"""Merge conflicts that are coming: between live sessions' branches, and with the default one."""

import itertools
from typing import NamedTuple

from brain.claims.model import CLAIMS, SESSIONS
from brain.coordination.landing import LandingTarget
from brain.core.scopes.scope import Scope
from brain.git import diffs, graph, merges
from brain.git.repository import Repository
from brain.ledger.lock import locked
from brain.ledger.state import State
from brain.supervisor.model import Conflict
from brain.workspace.workspace import Workspace

_MOST_FILES = 50
_FIRST_DEEPENING = 256


class BranchTip(NamedTuple):
    """A branch, and the sessions that work on it."""

    name: str
    tip: str
    sessions: frozenset[str] = frozenset()
    clone: str = ""
    """Set if the branch is only in this clone."""


def gather_branches(workspace: Workspace, state: State) -> list[BranchTip]:
    """Fetches them, with enough history to compare them and the work of landing claims."""
    repo, remote = workspace.repo, workspace.upstream.remote()
    owners = _branch_owners(state)
    owners.pop(workspace.upstream.branch, None)
    work = {work.tip for claim in state[CLAIMS].values() for work in claim.work}
    if not (owners or work):
        return []
    heads = remote.heads() if remote else {}
    here = {s.id for s in state[SESSIONS].values() if s.clone == workspace.identity.clone}
    # What is pushed comes first, so that every supervisor reaches the same verdict.
    tips = {
        name: heads.get(name)
        or (sessions & here and repo.objects.commit(f"refs/heads/{name}"))
        or ""
        for name, sessions in owners.items()
    }
    if remote:
        with locked(repo):
            remote.fetch_commits(tips.values())
            remote.fetch_commits(work)
            _deepen(workspace, {*tips.values(), *work})
    return [
        BranchTip(
            name, tip, frozenset(owners[name]), "" if name in heads else workspace.identity.clone
        )
        for name, tip in sorted(tips.items())
        if repo.objects.commit(tip)
    ]


def predict_conflicts(
    repo: Repository, default: BranchTip, lines: list[BranchTip]
) -> list[Conflict]:
    """Only branches that changed the same path are merged, which keeps this far from quadratic."""
    changed: dict[BranchTip, set[str]] = {}
    pairs: list[tuple[BranchTip, BranchTip]] = []
    moved_since: dict[str, set[str]] = {}
    for line in lines:
        base = graph.merge_base(repo, default.tip, line.tip)
        if base is None or base == line.tip:
            continue
        changed[line] = {change.path for change in diffs.between(repo, base, line.tip)}
        if base not in moved_since:
            moved_since[base] = {change.path for change in diffs.between(repo, base, default.tip)}
        if _meet(changed[line], moved_since[base]):
            pairs.append((line, default))
    pairs += [
        (one, other)
        for one, other in itertools.combinations(changed, 2)
        if len(one.sessions | other.sessions) > 1 and _meet(changed[one], changed[other])
    ]
    found = merges.conflicts_of(repo, [(one.tip, other.tip) for one, other in pairs])
    clashing = {pair: paths for pair, paths in zip(pairs, found, strict=True) if paths}
    # A branch that was squashed in conflicts with later edits, but has nothing left to merge.
    target, everything = LandingTarget(repo, default.tip), Scope.parse(".")
    landed = {
        one for one, other in clashing if other == default and target.has(one.tip, everything)
    }
    return [
        Conflict(
            (one.name, other.name),
            tuple(sorted(one.sessions | other.sessions)),
            tuple(sorted(paths)[:_MOST_FILES]),
            one.clone or other.clone,
        )
        for (one, other), paths in clashing.items()
        if not {one, other} & landed
    ]


def _branch_owners(state: State) -> dict[str, set[str]]:
    live = {session.id: session for session in state[SESSIONS].values()}
    named = [(session.branch, session.id) for session in live.values()]
    named += [
        (w.branch, c.session) for c in state[CLAIMS].values() for w in c.work if c.session in live
    ]
    owners: dict[str, set[str]] = {}
    for branch, session in named:
        if branch:
            owners.setdefault(branch, set()).add(session)
    return owners


def _deepen(workspace: Workspace, tips: set[str]) -> None:
    repo, remote, default = workspace.repo, workspace.upstream.remote(), workspace.upstream.tip()
    for commits in (_FIRST_DEEPENING, None):
        if not (remote and default and repo.is_shallow()):
            return
        present = filter(None, map(repo.objects.commit, tips))
        if all(graph.merge_base(repo, default, tip) for tip in present):
            return
        remote.deepen(workspace.upstream.branch, commits)


def _meet(one: set[str], other: set[str]) -> bool:
    """The same path, or a file where the other has a folder."""
    return bool(one & other or one & _folders(other) or other & _folders(one))


def _folders(paths: set[str]) -> set[str]:
    return {path[:index] for path in paths for index, char in enumerate(path) if char == "/"}
