"""Which commits of the work in flight are worth asking the remote for.

One that was never pushed costs a round trip at each asking. It cannot have landed unless the
default branch changed in its scope, so it is asked for again only then. A branch with no session
is never downloaded.
"""

from collections.abc import Sequence

from brain.claims.model import CLAIMS
from brain.claims.work import Work
from brain.core.scopes.scope import ScopeIndex
from brain.git import cache, diffs
from brain.workspace.workspace import Workspace

_LACKING = "unpushed"
"""For each commit that the remote lacked, where the default branch was."""


def fetch_work(workspace: Workspace, works: Sequence[Work]) -> None:
    """With the branches that it is on, and those where it may land. The caller holds the lock."""
    upstream = workspace.upstream
    if not (remote := upstream.remote()):
        return
    heads = upstream.heads = remote.heads()
    if heads.get(upstream.branch) != upstream.tip():
        upstream.fetch()
    works = [work for work in works if work.clone]
    names = {*(work.remote_branch for work in works), *upstream.landing_heads()}
    recorded = {oid: work for work in works for oid in (work.tip, work.sent, work.seen) if oid}
    here = set(filter(workspace.repo.objects.commit, recorded))  # asked for if they were cut short
    remote.fetch_commits(here.union(heads[name] for name in names if name in heads))
    if tip := upstream.tip():
        absent = {oid: w for oid, w in recorded.items() if not workspace.repo.objects.commit(oid)}
        before: dict[str, str] = cache.load(workspace.repo, _LACKING) or {}
        lacking = _unchanged_since(workspace, absent, before, tip)
        lacking |= dict.fromkeys(remote.fetch_commits(absent.keys() - lacking.keys()), tip)
        if lacking != before:
            cache.store(workspace.repo, _LACKING, lacking)


def _unchanged_since(
    workspace: Workspace, absent: dict[str, Work], asked_at: dict[str, str], tip: str
) -> dict[str, str]:
    repo, touched = workspace.repo, {}
    for then in {asked_at[oid] for oid in absent if repo.objects.commit(asked_at.get(oid, ""))}:
        changes = [] if then == tip else diffs.between(repo, then, tip)
        claims = workspace.ledger.read()[CLAIMS].values() if changes else ()
        index = ScopeIndex((claim.area, claim) for claim in claims)
        touched[then] = {
            key for c in changes for claim in index.covering(c.path) for key in claim.works
        }
    since = {oid: asked_at[oid] for oid in absent if asked_at.get(oid) in touched}
    return {oid: then for oid, then in since.items() if absent[oid].key not in touched[then]}
