"""No work lands in a scope that another session holds. Integrating is not trespassing."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from brain.claims.model import HELD, LAPSED, SHARED, WAITING, Claim
from brain.claims.wording import STILL_HELD, describe_obstacle
from brain.claims.work import WORK
from brain.core.changes import Change
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.scopes.kinds import kind_of
from brain.core.text import shell_words
from brain.gate.context import CheckContext
from brain.gate.crossings import Crossing
from brain.gate.proposal import STAGED
from brain.git.graph import Commit

if TYPE_CHECKING:
    from brain.gate.provenance import Provenance
    from brain.gate.review import Review
    from brain.work.landing import Landing


class ClaimRule:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._proposal = context.proposal

    def check(self, change: Change) -> Iterator[Finding | Crossing]:
        for claim in self._covering(change.path):
            if claim.access == SHARED:
                continue
            if self._is_callers_commit(claim):
                yield from self._lost_heading(claim, change)
            elif self._blocks(claim) and (culprits := self._trespassers(claim, change)):
                steps = [commit.changes[change.path] for commit in culprits]
                yield Crossing(claim, change, steps, self._trespass(claim, change, culprits))

    def check_required(self, change: Change) -> Iterator[Finding]:
        """With `claims.require`. Whose claim it is, `check` has already settled."""
        commits = self._proposal.commits_changing(change.path)
        claims = [
            claim
            for claim in self._covering(change.path)
            if (claim.access != SHARED and self._blocks(claim))
            or all(self._provenance.is_holders(claim, c) for c in commits)
        ]
        if not self._stays_within(claims, change):
            message = "this change is outside every claim, and the policy requires one"
            hint = f"Run `brain claim {shell_words(change.path)}`, then try again."
            yield Finding("claim-required", ERROR, message, hint, change.path)

    def is_in_own_claims(self, commit: Commit, path: str) -> bool:
        own = [c for c in self._covering(path) if self._provenance.is_holders(c, commit)]
        return self._stays_within(own, commit.changes[path])

    def _covering(self, path: str) -> list[Claim]:
        return [
            claim
            for claim in self._context.claims.covering(path)
            if claim.state_at(self._context.now) not in (WAITING, LAPSED)
        ]

    def _blocks(self, claim: Claim) -> bool:
        return claim.blocks_at(self._context.now, self._context.policy.ask_when_stale)

    def _is_callers_commit(self, claim: Claim) -> bool:
        context = self._context
        return not self._proposal.ref and claim.belongs_to(
            context.session, context.worktree, context.now
        )

    def _trespassers(self, claim: Claim, change: Change) -> list[Commit]:
        proposal, provenance, path = self._proposal, self._provenance, change.path
        result = provenance.content(claim, path, change.new)
        if result == provenance.content(claim, path, change.old) or any(
            result == provenance.content_in(claim, path, tip) for tip in proposal.default_tips
        ):
            return []
        suspects = [
            commit
            for commit in proposal.commits_changing(path)
            if not provenance.is_as_the_holder_made_it(claim, commit)
        ]
        if not suspects or provenance.integrates(claim, path, proposal.base, change.new):
            return []
        if claim.works and self._has_let_go(claim):
            return []
        return [
            commit
            for commit in suspects
            if not self._is_in_review(claim, commit, path) and self._edits(claim, commit, path)
        ]

    def _has_let_go(self, claim: Claim) -> bool:
        """Before the ledger knows that its work has landed, or that an edit builds on it."""
        from brain.work.following import is_in_use  # few changes cross a claim
        from brain.work.stacking import is_built_on, works_of

        context, repo = self._context, self._proposal.repo
        if claim.is_landing(context.now):
            is_stacking = self._proposal.is_edit and is_built_on(
                repo, context.state, self._proposal.base, claim
            )
            return is_stacking or self._has_landed(claim)
        if not (claim.automatic and self._has_landed(claim)):
            return False
        if claim.clone != context.clone or context.is_pull_request:
            return True
        tips = (
            repo.objects.commit(f"refs/heads/{w.branch}") for w in works_of(context.state, claim)
        )
        left = (path for tip in tips if tip for path in self._landing.left_of_commit(tip))
        return not (any(map(claim.area.covers, left)) or is_in_use(repo, claim))

    def _is_in_review(self, claim: Claim, commit: Commit, path: str) -> bool:
        review = self._review
        return review.is_part_of_work(claim, commit, path) or review.is_of_the_same_stack(
            claim, commit, path
        )

    def _has_landed(self, claim: Claim) -> bool:
        works = filter(None, map(self._context.state[WORK].get, claim.works))
        return all(self._landing.has(work, claim.area) for work in works)

    def _edits(self, claim: Claim, commit: Commit, path: str) -> bool:
        """Whether the commit changes the claimed content by its own hand."""
        provenance, change = self._provenance, commit.changes[path]
        result = provenance.content(claim, path, change.new)
        if result == provenance.content(claim, path, change.old):
            return False
        # What came from the other side of a merge is judged in the commits that made it.
        sources = (*commit.parents[1:], *self._proposal.default_tips)
        if any(result == provenance.content_in(claim, path, source) for source in sources):
            return False
        onto = commit.parents[0] if commit.parents else None
        originals = [
            original
            for original in provenance.originals_of(claim, commit)
            if provenance.is_as_the_holder_made_it(claim, original)
        ]
        return not provenance.integrates(claim, path, onto, change.new, originals)

    def _trespass(self, claim: Claim, change: Change, culprits: list[Commit]) -> Finding:
        now = self._context.now
        obstacle, hint = describe_obstacle(claim, now), ""
        if claim.works and claim.state_at(now) == HELD and self._has_landed(claim):
            obstacle += STILL_HELD
        if claim.area.part and (problem := self._provenance.problem_with_parts(change)):
            obstacle += f". The claim counts for all of the file, since {problem}"
        for commit in culprits:
            if self._provenance.is_holders(claim, commit):
                return self._rewritten(claim, change, commit)
        # Commit times are whole seconds, and one from the claim's own second is not older.
        newer = [c for c in culprits if c.oid == STAGED or c.committed_at >= int(claim.since)]
        culprit = (newer or culprits)[0]
        if culprit.oid != STAGED:
            author = culprit.session or "someone with no session"
            obstacle = f"commit {culprit.oid[:10]} by {author} changes it, but {obstacle}"
        if claim.belongs_to(self._context.session, self._context.worktree, now):
            release = f"brain release {shell_words(claim.scope)} --now"
            hint = f"Take that commit out, or let it in by giving up your claim: `{release}`."
        if newer or self._proposal.lands:
            return Finding("claim-conflict", ERROR, obstacle, hint, change.path)
        message = f"{obstacle}. It is older than the claim, and cannot land while the claim holds"
        return Finding("claim-crossed", WARNING, message, hint, change.path)

    def _rewritten(self, claim: Claim, change: Change, commit: Commit) -> Finding:
        original = self._provenance.originals_of(claim, commit)[0]
        message = (
            f"commit {commit.oid[:10]} is a rewrite of the holder's {original.oid[:10]} with other "
            f"content here, and {describe_obstacle(claim, self._context.now)}"
        )
        hint = (
            "Go back to the holder's commits, and leave this change or conflict to the holder. "
            "If the holder rewrote it, `brain renew` on that branch records so."
        )
        return Finding("claim-conflict", ERROR, message, hint, change.path)

    def _lost_heading(self, claim: Claim, change: Change) -> Iterator[Finding]:
        if not (claim.area.part and change.new):
            return
        old, new = (
            self._provenance.content(claim, change.path, v) for v in (change.old, change.new)
        )
        if old and not new and (kind := kind_of(change.path)):
            noun = kind.noun
            message = f"the {noun} of your claim {claim.scope} is gone from the file"
            hint = f"If you renamed it, claim the new {noun} too."
            yield Finding("heading-gone", WARNING, message, hint, change.path)

    def _stays_within(self, claims: list[Claim], change: Change) -> bool:
        sections = {claim.area.part for claim in claims}
        if not claims or "" in sections:
            return bool(claims)
        old, new = change.old, change.new
        if not (old and new and old.is_file and old.mode == new.mode):
            return False
        before, after = (self._provenance.outline(v.oid, change.path) for v in (old, new))
        return before.differs_only_in(after, sections)

    @cached_property
    def _provenance(self) -> "Provenance":
        from brain.gate.provenance import Provenance  # few changes cross a claim

        return Provenance(self._context)

    @cached_property
    def _review(self) -> "Review":
        from brain.gate.review import Review  # few changes cross a claim

        return Review(self._context, self._provenance)

    @cached_property
    def _landing(self) -> "Landing":
        from brain.work.landing import Landing  # few changes cross a claim

        return Landing(self._proposal.repo, self._context.upstream, self._context.state)
