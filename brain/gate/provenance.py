"""Whose a commit is, and whether a change merely brings in the holder's own work."""

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, islice

from brain.claims.model import Claim, find_session
from brain.claims.work import WORK
from brain.core.changes import Change, Version
from brain.core.errors import ObjectMissing
from brain.core.scopes.kinds import check_size, outline_of
from brain.core.scopes.parts import Outline
from brain.gate.context import CheckContext
from brain.gate.originals import Originals
from brain.gate.proposal import STAGED
from brain.git import graph, merges
from brain.git.graph import Commit
from brain.work.stacking import works_of

_COMMITS_SEARCHED = 500
_MERGES_TRIED = 25


class Provenance:
    def __init__(self, context: CheckContext) -> None:
        self._proposal = context.proposal
        self._repo = context.proposal.repo
        self._state = context.state
        self._worktree = context.worktree
        self._clone = context.clone
        self._now = context.now
        self._originals: dict[Hashable, Originals] = {}
        self.outline = cache(self._outline)
        self._merge = cache(merges.merge)
        self._pick = cache(merges.pick)

    def is_holders(self, claim: Claim, commit: Commit) -> bool:
        if commit.oid == STAGED:
            return claim.belongs_to(commit.session, self._worktree, self._now)
        if not commit.session:
            return self._precedes_tip(claim, commit)
        if claim.stacked_on and self._precedes_tip(claim, commit):
            return True  # it may be any reviewer's, of the work below
        # By author date, which a rebase keeps.
        if commit.authored_at <= claim.former.get(commit.session, -1):
            return True
        session = find_session(self._state, commit.session)
        worktree = session.worktree if session else ""
        if claim.belongs_to(commit.session, worktree, self._now):
            return True
        # The same worktree's earlier sessions: nobody is blocked by their own past.
        return bool(session and session.ended_at and worktree and worktree == claim.worktree)

    def originals_of(self, claim: Claim, commit: Commit) -> list[Commit]:
        """If it has any, the commit was rewritten, and its label no longer says whose it is."""
        if commit.oid == STAGED or not commit.session:
            return []
        if (key := claim.works) not in self._originals:
            self._originals[key] = Originals(
                self._proposal, works_of(self._state, claim), self._clone
            )
        return self._originals[key].replaced_by(commit)

    def is_as_the_holder_made_it(self, claim: Claim, commit: Commit) -> bool:
        return self.is_holders(claim, commit) and not self.originals_of(claim, commit)

    def content(self, claim: Claim, path: str, version: Version | None) -> Hashable:
        """The part of a version that the claim protects, as something to compare."""
        section = claim.area.part
        if not section or version is None:
            return version
        text = self.outline(version.oid, path).text_of(section) if version.is_file else ()
        return (version.mode, text) if text else None

    def problem_with_parts(self, change: Change) -> str:
        versions = (each for each in (change.old, change.new) if each and each.is_file)
        problems = (self.outline(version.oid, change.path).problem for version in versions)
        return next((problem.args[0] for problem in problems if problem), "")

    def content_in(self, claim: Claim, path: str, root: str | None) -> Hashable:
        return self.content(claim, path, self._repo.objects.file(root, path))

    def integrates(
        self,
        claim: Claim,
        path: str,
        onto: str | None,
        result: Version | None,
        likeliest: Sequence[Commit] = (),
    ) -> bool:
        """Whether `result` is what git makes of `onto` and some commit of the holder."""
        wanted = self.content(claim, path, result)
        if onto is None or wanted == self.content_in(claim, path, onto):
            return False
        # Nobody can have merged what this clone has never downloaded.
        with contextlib.suppress(ObjectMissing):
            return any(
                (claim.area.part or path not in merged.conflicts)
                and self.content_in(claim, path, merged.tree) == wanted
                for commit in chain(likeliest, self._candidates(claim, path))
                for merged in self._ways_to_bring_in(commit, onto)
            )
        return False

    def _candidates(self, claim: Claim, path: str) -> Iterator[Commit]:
        candidates = (
            commit
            for commit in self._recent_commits
            if (path in commit.changes or len(commit.parents) > 1)
            and self.is_as_the_holder_made_it(claim, commit)
        )
        yield from islice(candidates, _MERGES_TRIED)

    def _ways_to_bring_in(self, commit: Commit, onto: str) -> Iterator[merges.Merge]:
        with contextlib.suppress(ObjectMissing):
            yield self._merge(self._repo, onto, commit.oid)
            if len(commit.parents) == 1:
                yield self._pick(self._repo, onto, commit.oid, commit.parents[0])

    @cached_property
    def _recent_commits(self) -> list[Commit]:
        """On any branch, or named by a claim: a squash's branch may already be deleted."""
        named = {work.tip for work in self._state[WORK].values()}
        tips = [oid for oid in map(self._repo.objects.commit, named) if oid]
        excluded = [f"^{self._proposal.base}"] if self._proposal.base else []
        selection = (
            f"--max-count={_COMMITS_SEARCHED}",
            "--branches",
            "--remotes",
            *tips,
            *excluded,
        )
        # The pathspec keeps the ledger's own branch, which is busy, out of the count.
        paths = sorted({change.path.partition("/")[0] for change in self._proposal.changes})
        oids = graph.revisions(self._repo, "--full-history", *selection, paths=paths[:1000])
        return graph.describe(self._repo, oids)

    def _precedes_tip(self, claim: Claim, commit: Commit) -> bool:
        tips = (tip for work in works_of(self._state, claim) for tip in (work.tip, work.sent))
        at_hand = filter(self._repo.objects.commit, tips)
        return any(graph.is_ancestor(self._repo, commit.oid, tip) for tip in at_hand)

    def _outline(self, oid: str, path: str) -> Outline:
        check_size(self._repo.objects.size(oid), path)
        return outline_of(self._repo.objects.read_bounded(oid), path)
