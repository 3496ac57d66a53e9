"""The branches that a command is about: where each stands, and where it is going."""

from collections.abc import Sequence
from typing import NamedTuple

from brain.claims import overview
from brain.claims.model import live_claims
from brain.claims.work import DETACHED, WORK, Work, work_key
from brain.core import clock
from brain.core.errors import BadInput, CannotEvaluate
from brain.core.text import did_you_mean, shell_words
from brain.gate import history
from brain.git import graph
from brain.ledger.lock import locked
from brain.work.fetching import fetch_work
from brain.workspace.workspace import Workspace


class Submission(NamedTuple):
    name: str
    tip: str
    target: str
    work: Work
    """The ledger's record of it, or one that stands in for that."""
    is_local: bool

    def __hash__(self) -> int:
        return hash((self.name, self.tip))


def fetch_branches(workspace: Workspace) -> None:
    """The targets, and the work in flight."""
    with locked(workspace.repo):
        fetch_work(workspace, [work for work in workspace.ledger.read()[WORK].values() if work.tip])


def tip_of_target(workspace: Workspace, target: str) -> str:
    upstream = workspace.upstream
    if not upstream.remote_name:
        tip = workspace.repo.objects.commit(f"refs/heads/{target}")
    elif target == upstream.branch and (upstream.heads is None or target in upstream.heads):
        tip = upstream.tip()
    else:
        tip = upstream.tip_of(target)
    if not tip:
        remote = upstream.remote_name
        hint = f"Run `git push {shell_words(remote, target)}`." if remote else "Commit on it first."
        raise CannotEvaluate("target-missing", f"the target {target} does not exist yet", hint)
    return tip


def current_branch(workspace: Workspace) -> str:
    if not (branch := workspace.repo.branch()):
        hint = "Name a branch, or make one here with `git switch -c work`."
        raise BadInput("no-branch", "no branch is checked out here", hint)
    return branch


def find(workspace: Workspace, typed: str) -> Submission:
    """A branch of this clone comes before the remote's, which `origin/NAME` names."""
    repo, upstream, clone = workspace.repo, workspace.upstream, workspace.identity.clone
    local, name = repo.branches_under("refs/heads/"), typed.removeprefix("refs/heads/")
    if is_local := name in local:
        tip = local[name]
    else:
        name = history.branch_name(typed, upstream.remote_name)
        tip = _fetched(workspace, name)
    if not tip or name == workspace.policy.ledger_branch:
        known = {*local, *upstream.branches()} - {workspace.policy.ledger_branch}
        hint = f"{did_you_mean(name, known)}`brain status` lists the branches in flight."
        raise BadInput("unknown-branch", f"there is no branch {typed} with work on it", hint)
    works = [work for work in workspace.ledger.read()[WORK].values() if work.tip]
    own = (work for work in works if is_local and work.key == work_key(clone, name))
    pushed = (work for work in works if work.remote_branch == name and _is_of(workspace, work, tip))
    work = next(own, None) or next(pushed, Work(clone if is_local else "", name, tip=tip))
    return Submission(name, tip, _target_of(workspace, name, tip), work, is_local)


def ready(workspace: Workspace) -> list[Submission]:
    """This clone's, with the work that began first at the front."""
    state, now = workspace.ledger.read(), clock.now()
    claims, rows = live_claims(state, now), overview.rows_now(state, now, workspace.policy)
    began = {key: claim.since for claim in reversed(claims) for key in claim.works}
    works = [
        work
        for work, standing, *_ in rows
        if standing == overview.READY and work.clone == workspace.identity.clone
        if work.branch != DETACHED and workspace.repo.objects.commit(f"refs/heads/{work.branch}")
    ]
    works.sort(key=lambda work: began.get(work.key, work.active_at))
    return [find(workspace, work.branch) for work in works]


def in_order(workspace: Workspace, submissions: Sequence[Submission]) -> list[Submission]:
    """As given, except that each comes after the work that it builds on."""
    ordered: list[Submission] = []

    def is_below(one: Submission, other: Submission) -> bool:
        if is_part_of(workspace, one, other) or is_part_of(workspace, other, one):
            return is_part_of(workspace, other, one)
        is_in_it = one.tip != other.tip and graph.is_ancestor(workspace.repo, one.tip, other.tip)
        return is_in_it or one.work.key in other.work.builds_on

    for each in submissions:
        above = (place for place, other in enumerate(ordered) if is_below(each, other))
        ordered.insert(next(above, len(ordered)), each)
    return ordered


def is_part_of(workspace: Workspace, one: Submission, other: Submission) -> bool:
    """Two that waited for each other have built on each other, and so land as the later one."""
    is_mutual = other.work.key in one.work.builds_on and one.tip != other.tip
    return is_mutual and graph.is_ancestor(workspace.repo, one.tip, other.tip)


def present_tip(workspace: Workspace, work: Work | None) -> str:
    """The ledger does not hear of commits that are made after a branch's agent has left."""
    is_here = work and work.tip and work.clone == workspace.identity.clone
    local = work and is_here and workspace.repo.objects.commit(f"refs/heads/{work.branch}")
    return local or (work.tip if work else "")


def _fetched(workspace: Workspace, name: str) -> str:
    upstream = workspace.upstream
    if (remote := upstream.remote()) and upstream.heads and name in upstream.heads:
        with locked(workspace.repo):
            remote.fetch_commits([upstream.heads[name]])
    return upstream.tip_of(name) or ""


def _is_of(workspace: Workspace, work: Work, tip: str) -> bool:
    """Another clone may have a branch of the same name."""
    at_hand = filter(workspace.repo.objects.commit, work.tips)
    return any(graph.is_ancestor(workspace.repo, each, tip) for each in at_hand)


def _target_of(workspace: Workspace, name: str, tip: str) -> str:
    """The release branch that it left, if that is nearer to it than the default branch."""
    repo, upstream = workspace.repo, workspace.upstream
    if upstream.is_landing_branch(name):
        return name
    heads = upstream.landing_heads().items()
    names = {head: branch for branch, head in heads if repo.objects.commit(head)}
    names[default := tip_of_target(workspace, upstream.branch)] = upstream.branch
    return names[graph.nearest(repo, tip, list(dict.fromkeys([default, *names]))) or default]
