"""A claim protects work from other work, not from its own review, nor from work stacked on it."""

from functools import cached_property

from brain.claims.model import Claim
from brain.claims.work import Work
from brain.gate.context import CheckContext
from brain.gate.proposal import STAGED
from brain.gate.provenance import Provenance
from brain.git import graph, merges
from brain.git.graph import Commit
from brain.work.landing import Landing, contains
from brain.work.stacking import works_of


class Review:
    def __init__(self, context: CheckContext, provenance: Provenance) -> None:
        self._context = context
        self._proposal = context.proposal
        self._repo = context.proposal.repo
        self._provenance = provenance

    def is_part_of_work(self, claim: Claim, commit: Commit, path: str) -> bool:
        """The holder's own commit, or one that someone added on top, on the holder's branch."""
        if self._provenance.is_holders(claim, commit):
            return not self._provenance.originals_of(claim, commit)
        return (
            self.is_on_its_branch(claim, commit)
            and self._is_on_top(claim, commit)
            and not self._hides_an_edit(commit, path)
        )

    def is_of_the_same_stack(self, claim: Claim, commit: Commit, path: str) -> bool:
        """Part of the work that the claim builds on, or of work that builds on the claim's."""
        now = self._context.now
        for other in self._context.claims.covering(path):
            is_below = other.id in claim.stacked_on
            is_above = other.blocks_at(now, False) and other.is_stacked_on(claim, now)
            if not ((is_below or is_above) and self.is_part_of_work(other, commit, path)):
                continue
            parent = next(iter(commit.parents), None)
            if is_below or any(
                self._carries(parent, claim, w) for w in works_of(self._context.state, claim)
            ):
                return True
        return False

    def is_on_its_branch(self, claim: Claim, commit: Commit) -> bool:
        return any(self._is_on(claim, work, commit) for work in self._in_review(claim))

    def _is_on(self, claim: Claim, work: Work, commit: Commit) -> bool:
        context, repo, name = self._context, self._repo, work.remote_branch
        tip = context.upstream.tip_of(name)
        if commit.oid == STAGED:
            # Sessions that share one checkout share its branch too, and review nothing.
            is_checkout = claim.worktree != context.worktree and repo.branch() == name
            is_there = tip and is_checkout and context.upstream.is_tracked_by(name)
            return bool(is_there) and all(self._carries(t, claim, work) for t in (tip, repo.head()))
        tip = self._proposal.heads[0] if context.pushed_to == name else tip
        return any(
            graph.is_ancestor(repo, commit.oid, each) and self._carries(each, claim, work)
            for each in (tip, repo.objects.commit(work.seen))
            if each
        )

    def _in_review(self, claim: Claim) -> list[Work]:
        """Where work lands, no branch is one session's own."""
        works, is_landing = (
            works_of(self._context.state, claim),
            self._context.upstream.is_landing_branch,
        )
        return [work for work in works if work.remote_branch and not is_landing(work.remote_branch)]

    def _carries(self, commit: str | None, claim: Claim, work: Work) -> bool:
        return any(
            contains(self._repo, commit, [t], claim.area) for t in self._unlanded(claim, work)
        )

    def _unlanded(self, claim: Claim, work: Work) -> list[str]:
        """The holder's tips that are at hand, and have work in the scope that has yet to land."""
        tips = filter(self._repo.objects.commit, work.own_tips)
        return [
            tip for tip in tips if any(map(claim.area.covers, self._landing.left_of_commit(tip)))
        ]

    def _is_on_top(self, claim: Claim, commit: Commit) -> bool:
        """A rebase of the branch leaves other commits of the holder's below it."""
        if commit.oid == STAGED:
            return True
        below = [tip for work in self._in_review(claim) for tip in self._unlanded(claim, work)]
        below += (
            other.oid
            for other in self._proposal.commits
            if other.oid != STAGED and other.session and self._provenance.is_holders(claim, other)
            if any(map(claim.area.covers, other.changes))
        )
        return any(graph.is_ancestor(self._repo, oid, commit.oid) for oid in below)

    def _hides_an_edit(self, commit: Commit, path: str) -> bool:
        """Nobody reads a merge, so there it may only resolve a conflict."""
        is_merge = len(commit.parents) > 1
        return is_merge and path not in merges.merge_all(self._repo, commit.parents).conflicts

    @cached_property
    def _landing(self) -> Landing:
        return Landing(self._repo, self._context.upstream, self._context.state)
