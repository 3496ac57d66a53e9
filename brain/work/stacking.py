"""Which other work a branch has in it."""

from collections.abc import Iterable

from brain.claims.model import READ, WAITING, Claim
from brain.claims.work import WORK, Tip, Work, work_key
from brain.git import graph
from brain.git.repository import Repository
from brain.ledger.state import State
from brain.work.landing import contains
from brain.workspace.workspace import Workspace

_MOST_COMMITS = 1000


def works_of(state: State, claim: Claim) -> list[Work]:
    return list(filter(None, map(state[WORK].get, claim.works)))


def is_built_on(repo: Repository, state: State, commit: str | None, claim: Claim) -> bool:
    """Whether it has all of the claim's work, with what reviewers have added."""
    tips = {tip for work in works_of(state, claim) for tip in (work.tip, work.seen) if tip}
    return bool(tips) and contains(repo, commit, tips, claim.area)


def claims_below(
    repo: Repository, state: State, claims: Iterable[Claim], session: str
) -> dict[str, tuple[str, ...]]:
    """Those of other sessions that HEAD builds on, with the tips of their work."""
    return {
        claim.id: tuple(work.tip for work in works_of(state, claim))
        for claim in claims
        if claim.session != session and claim.access != READ and claim.state != WAITING
        if is_built_on(repo, state, repo.head(), claim)
    }


def carried(work: Work, commits: Iterable[str]) -> str:
    """The newest of its own tips that is among those commits, which come newest first."""
    own = set(work.tips).difference(work.builds_on.values())
    return next((commit for commit in commits if commit in own), "")


def work_below(workspace: Workspace, state: State, tip: Tip) -> dict[str, str]:
    """For `Work.builds_on`. A worktree's own branches are all its own."""
    repo, default = workspace.repo, workspace.upstream.tip()
    if not (tip.tip and default):
        return {}
    commits = graph.revisions(repo, f"--max-count={_MOST_COMMITS}", tip.tip, f"^{default}")
    known = state[WORK].get(tip.key) or Work(tip.clone, tip.branch)
    below = {key: commit for key, commit in known.builds_on.items() if commit in commits}
    own = set(known.own_tips).difference(below.values())
    for other in state[WORK].values():
        is_other = other.clone and other.worktree != tip.worktree and other.key != tip.key
        if is_other and (commit := carried(other, commits)) and commit not in own:
            below[other.key] = commit
    return below | _pushed_by_others(workspace, known, tip.tip, [default, *own, *below.values()])


def _pushed_by_others(
    workspace: Workspace, work: Work, tip: str, known: list[str]
) -> dict[str, str]:
    """Such as a release branch, or one that has no session."""
    repo, remote = workspace.repo, workspace.upstream.remote_name
    selection = (f"--max-count={_MOST_COMMITS}", tip, "--not", *filter(repo.objects.commit, known))
    if not (remote and (new := graph.revisions(repo, *selection))):
        return {}
    elsewhere = (f"--exclude={remote}/{work.remote_branch}", f"--exclude={remote}/HEAD")
    only_here = set(graph.revisions(repo, *selection, *elsewhere, f"--remotes={remote}"))
    shared = graph.describe(repo, [each for each in new if each not in only_here][:1])
    if not shared or shared[0].session == workspace.identity.session != "":
        return {}
    names = repo.branches_under(f"refs/remotes/{remote}/", f"--contains={shared[0].oid}")
    name = max(
        sorted(names.keys() - {work.remote_branch}), key=workspace.upstream.is_landing_branch
    )
    return {work_key("", name): shared[0].oid}
