"""What has become of a claim's branches on the remote: added to in review, merged, or deleted."""

from functools import cache

from brain.claims.model import Claim, Pushed, Work
from brain.config.upstream import Upstream
from brain.coordination.landing import LandingTarget
from brain.coordination.stacking import contains
from brain.git import graph
from brain.git.repository import Repository

_MOST_COMMITS = 100


class RemoteBranches:
    def __init__(self, repo: Repository, upstream: Upstream, landed: LandingTarget) -> None:
        self._repo = repo
        self._upstream = upstream
        self._landed = landed
        self._contains = cache(contains)
        self._authors = cache(self._sessions_between)

    def of(self, claim: Claim) -> list[Pushed]:
        """Where work lands, nothing is one session's own."""
        return [p for p in claim.remote_branches if not self._upstream.is_landing_branch(p.branch)]

    def holders_tips(self, claim: Claim, pushed: Pushed) -> list[str]:
        """Those at hand, with work that has yet to land."""
        tips = dict.fromkeys([*(w.tip for w in claim.work if w.branch == pushed.local), pushed.tip])
        here = filter(self._repo.objects.commit, tips)
        return [tip for tip in here if not self._landed.has(tip, claim.area)]

    def carries_work(self, commit: str | None, claim: Claim, pushed: Pushed) -> bool:
        tips = self.holders_tips(claim, pushed)
        return any(self._contains(self._repo, commit, (tip,), claim.area) for tip in tips)

    def sightings(self, claim: Claim) -> tuple[Pushed, ...]:
        """Those that are not where the ledger has them."""
        return tuple(filter(None, (self._sighting(claim, pushed) for pushed in self.of(claim))))

    def was_added_to(self, claim: Claim, pushed: Pushed) -> bool:
        earlier = (each.seen for each in claim.pushed if each.branch == pushed.branch)
        known = (*(work.tip for work in claim.work), pushed.tip, self._landed.tip, *earlier)
        if pushed.seen in known:
            return False
        here = tuple(tip for tip in known if tip and self._repo.objects.commit(tip))
        return bool(self._authors(pushed.seen, here) - {claim.session})

    def has_landed(self, claim: Claim, work: Work) -> bool:
        """With what reviewers added, a squash no longer matches the holder's own commits."""
        return any(
            self._landed.has(pushed.seen, claim.area)
            and contains(self._repo, pushed.seen, [work.tip], claim.area)
            for pushed in self.of(claim)
            if pushed.local == work.branch and pushed.seen != work.tip
            if self._repo.objects.commit(pushed.seen)
        )

    def was_deleted(self, claim: Claim, work: Work) -> bool:
        """Only if the remote was seen to have it, and has just said that it does not."""
        heads, own = self._upstream.heads, [p for p in self.of(claim) if p.local == work.branch]
        if heads is None or any(pushed.branch in heads for pushed in own):
            return False
        # A branch is also deleted on its merge, and the holder may have gone on since.
        return any(
            work.tip in (pushed.tip, pushed.seen)
            or (
                self._repo.objects.commit(pushed.seen)
                and not self._landed.has(pushed.seen, claim.area)
            )
            for pushed in own
            if pushed.seen
        )

    def _sighting(self, claim: Claim, pushed: Pushed) -> Pushed | None:
        repo, upstream = self._repo, self._upstream
        is_listed = pushed.branch in (upstream.heads or ())
        tip = (upstream.tip_of if is_listed else upstream.last_fetched)(pushed.branch)
        if tip is None and not pushed.seen and pushed in claim.pushed:
            # `git push -u` sets that only on success, and a prune leaves it.
            tip = repo.objects.commit(pushed.tip) if upstream.is_tracked_by(pushed.branch) else None
        if tip is None or tip == pushed.seen:
            return None
        is_later = repo.objects.commit(pushed.seen) and graph.is_ancestor(repo, pushed.seen, tip)
        if pushed.seen and not (is_listed or is_later):
            return None  # this clone's last fetch may be older than what the ledger knows
        if tip == pushed.tip or self.carries_work(tip, claim, pushed):
            return pushed._replace(seen=tip)
        is_behind = any(graph.is_ancestor(repo, tip, t) for t in self.holders_tips(claim, pushed))
        if is_behind and not (pushed.seen or self._landed.has(tip, claim.area)):
            return pushed._replace(tip=tip, seen=tip)
        return None

    def _sessions_between(self, tip: str, known: tuple[str, ...]) -> set[str]:
        oids = graph.revisions(self._repo, f"--max-count={_MOST_COMMITS}", tip, "--not", *known)
        return {commit.session for commit in graph.describe(self._repo, oids)}
