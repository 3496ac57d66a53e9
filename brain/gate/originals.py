"""The holder's commits as the ledger and the holder's branches have them.

A rewritten commit keeps its label, whoever rewrote it and whatever they put in it. So a label is
believed only as long as no different original of that commit can be seen. The holder's own rewrites
are recorded in the ledger, and so become the originals.
"""

from collections.abc import Sequence
from functools import cache, cached_property

from brain.claims.work import Work
from brain.gate.proposal import Proposal
from brain.git import graph
from brain.git.graph import Commit

_MOST_COMMITS = 5000


class Originals:
    def __init__(self, proposal: Proposal, works: Sequence[Work], clone: str) -> None:
        self._proposal = proposal
        self._repo = proposal.repo
        self._recorded_tips = [work.tip for work in works]
        self._superseded = [tip for work in works for tip in work.own_tips]
        self._branches = [
            f"refs/remotes/{r}/{w.branch}" for r in self._repo.remotes() for w in works
        ]
        # In another clone, a local branch of that name is someone else's.
        self._branches += [f"refs/heads/{work.branch}" for work in works if work.clone == clone]
        self._ancestry = cache(self._walk_back)

    def replaced_by(self, commit: Commit) -> list[Commit]:
        """Those that this commit is another version of."""
        if commit.oid in self._recorded:
            return []
        return [
            other
            for other in self._seen
            if other.session == commit.session
            and _is_recognisable(commit, other)
            and not other.changes.keys().isdisjoint(commit.changes)
            and other.oid not in self._proposed
            and other.oid not in self._ancestry(commit.oid)
            and commit.oid not in self._ancestry(other.oid)
        ]

    @cached_property
    def _recorded(self) -> set[str]:
        return set(self._reached_from(self._superseded))

    @cached_property
    def _proposed(self) -> set[str]:
        return {commit.oid for commit in self._proposal.commits}

    @cached_property
    def _seen(self) -> list[Commit]:
        return graph.describe(self._repo, self._reached_from(self._recorded_tips + self._branches))

    @cached_property
    def _parents(self) -> dict[str, tuple[str, ...]]:
        return {commit.oid: commit.parents for commit in (*self._seen, *self._proposal.commits)}

    def _walk_back(self, oid: str) -> set[str]:
        reached, frontier = {oid}, {oid}
        while frontier:
            frontier = {p for each in frontier for p in self._parents.get(each, ())} - reached
            reached |= frontier
        return reached

    def _reached_from(self, names: list[str]) -> list[str]:
        tips = set(filter(None, map(self._repo.objects.commit, names)))
        landed = filter(None, [self._proposal.base, *self._proposal.default_tips])
        selection = (f"--max-count={_MOST_COMMITS}", *tips, "--not", *landed)
        return graph.revisions(self._repo, *selection) if tips else []


def _is_recognisable(one: Commit, other: Commit) -> bool:
    """A rebase keeps the subject or the author date, and an amend the parents."""
    return (
        one.subject == other.subject
        or one.authored_at == other.authored_at
        or one.parents == other.parents
    )
