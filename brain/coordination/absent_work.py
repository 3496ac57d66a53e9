"""Which of the commits behind claims are worth asking the remote for.

One that was never pushed costs a round trip at each asking. It cannot have landed unless the
default branch changed in its scope, so it is asked for again only then.
"""

from collections.abc import Sequence

from brain.claims.model import Claim
from brain.git import cache, diffs
from brain.workspace.workspace import Workspace

_LACKING = "unpushed"
"""For each commit that the remote lacked, where the default branch was."""


def fetch_work(workspace: Workspace, claims: Sequence[Claim]) -> None:
    """With the branches that it is on, and those where it may land. The caller holds the lock."""
    upstream = workspace.upstream
    upstream.list_heads()
    if (upstream.heads or {}).get(upstream.branch) != upstream.tip():
        upstream.fetch()
    fetch_branches(workspace, claims)
    _fetch_recorded(workspace, claims)


def fetch_branches(workspace: Workspace, claims: Sequence[Claim]) -> None:
    upstream = workspace.upstream
    if (remote := upstream.remote()) and (heads := upstream.heads):
        names = {pushed.branch for claim in claims for pushed in claim.remote_branches}
        remote.fetch_commits(heads[n] for n in {*names, *upstream.landing_heads()} if n in heads)


def _fetch_recorded(workspace: Workspace, claims: Sequence[Claim]) -> None:
    repo, remote, default_tip = (
        workspace.repo,
        workspace.upstream.remote(),
        workspace.upstream.tip(),
    )
    if not (remote and default_tip):
        return
    lacking: dict[str, str] = cache.load(repo, _LACKING) or {}
    changes_since = {
        then: [] if then == default_tip else diffs.between(repo, then, default_tip)
        for then in set(lacking.values())
        if repo.objects.commit(then)
    }
    recorded = [
        (oid, claim.area)
        for claim in claims
        for oid in (*(work.tip for work in claim.work), *(each.seen for each in claim.pushed))
        if oid
    ]
    absent = [(oid, scope) for oid, scope in recorded if not repo.objects.commit(oid)]
    remote.fetch_commits({oid for oid, _ in recorded} - {oid for oid, _ in absent})  # if cut short
    due = {
        oid
        for oid, scope in absent
        if (changes := changes_since.get(lacking.get(oid, ""))) is None
        or any(scope.covers(change.path) for change in changes)
    }
    still_lacking = {oid: lacking[oid] for oid, _ in absent if oid not in due}
    still_lacking |= dict.fromkeys(remote.fetch_commits(due), default_tip)
    if still_lacking != lacking:
        cache.store(repo, _LACKING, still_lacking)
