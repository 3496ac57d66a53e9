"""The one answer to "has it landed?".

A path has landed if merging the work into the target would change nothing there, so a merge, a
rebase and a squash all count. Where that merge conflicts, any earlier commit of the target will do,
since it may have changed the same lines again. A release branch is a target too.

A squash may differ from the work, by a reviewer's suggestion or a lead's fix. So work has also
landed if the target has rewritten all that is left of it, and something shows that this was no
coincidence: see `Landing._was_taken_in`.
"""

import contextlib
import posixpath
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from brain.claims.model import SHARED, Claim
from brain.claims.work import FINISHED_WORK, WORK, Work
from brain.config.upstream import Upstream
from brain.core.changes import Change
from brain.core.errors import ObjectMissing
from brain.core.scopes.scope import Scope
from brain.git import cache as stored
from brain.git import diffs, graph, merges
from brain.git.repository import Repository
from brain.ledger.state import State
from brain.work.changes import Baseline, FileChange

Paths = frozenset[str]

LANDED_TRAILER = "Brain-Landed"
"""In each commit that `brain land` makes: the tip that it takes in, and the branch's name."""

_MOST_MERGES_TRIED = 100
_MOST_PATHSPECS = 200


class Landing:
    def __init__(self, repo: Repository, upstream: Upstream, state: State) -> None:
        self.repo, self._upstream, self.state = repo, upstream, state
        self.left_of_commit = cache(self._left_of_commit)

    @cached_property
    def tip(self) -> str | None:
        return self._upstream.tip()

    @cached_property
    def _releases(self) -> list[str]:
        return self._upstream.landing_tips()

    def has(self, work: Work, scope: Scope | None = None, claims: Sequence[Claim] = ()) -> bool:
        return (left := self.left_of(work, claims)) is not None and not _within(scope, left)

    def left_of(self, work: Work, claims: Sequence[Claim] = ()) -> Paths | None:
        """The paths that have yet to land. None if its commits are not at hand."""
        repo, at_hand = self.repo, self.repo.objects.commit
        squash, targets = at_hand(work.squashed_in), filter(None, (self.tip, *self._releases))
        if not work.tip or (squash and any(graph.is_ancestor(repo, squash, t) for t in targets)):
            return frozenset()
        with contextlib.suppress(ObjectMissing):
            if not at_hand(work.tip):
                return None
            left = self.left_of_commit(work.tip)
            for finished in self.finished_tips(work) if left else ():
                left &= lacks(repo, finished, work.tip)
            if left and work.seen != work.tip and at_hand(work.seen):
                left &= lacks(repo, work.seen, work.tip) | self.left_of_commit(work.seen)
            return frozenset() if left and self._was_taken_in(work, left, claims) else left
        return None

    def finished_tips(self, work: Work) -> list[str]:
        """Where its branch stood when its last work ended."""
        finish = self.state[FINISHED_WORK].get(work.key)
        return list(filter(self.repo.objects.commit, finish.tips)) if finish else []

    def _is_deleted(self, work: Work) -> bool:
        """Only if the remote was seen to have it, and has just said that it does not."""
        heads = self._upstream.heads
        if heads is None or not work.seen or work.remote_branch in heads:
            return False
        others = (tip for name, tip in heads.items() if not self._is_other_work(name, work))
        return work.seen not in others

    def is_rejected(self, work: Work) -> bool:
        """A branch is also deleted on its merge, and its holder may have gone on since."""
        is_here = self.repo.objects.commit(work.seen)
        is_unlanded = work.seen == work.tip or (is_here and self.left_of_commit(work.seen))
        return self._is_deleted(work) and bool(is_unlanded)

    def _is_other_work(self, branch: str, work: Work) -> bool:
        works = self.state[WORK].values()
        return any(each.remote_branch == branch and work.key in each.builds_on for each in works)

    def _left_of_commit(self, commit: str) -> Paths:
        left = lacks(self.repo, self.tip, commit)
        for release in self._releases if left else ():
            changed = {change.path for change in changes_of(self.repo, release, commit)}
            there = lacks(self.repo, release, commit)
            # Work that merely equals an old release has not landed there.
            if graph.is_ancestor(self.repo, commit, release) or (changed and not there):
                return frozenset()
            left -= changed - there
        return left

    def _was_taken_in(self, work: Work, left: Paths, claims: Sequence[Claim]) -> bool:
        """Its branch is gone, some of it arrived as it was, a commit names it, or a human let in
        the change that took the place of its lines."""
        repo, tip = self.repo, self.tip
        if not tip or not left <= _trial(repo, tip, work.tip)[1]:
            return False
        baseline = Baseline(repo, tip, [work.tip])
        paths = [change.path for change in changes_of(repo, tip, work.tip)]
        changes = [FileChange(baseline, path, repo.objects.file(work.tip, path)) for path in left]
        if any(each.changed_upstream(each.hunks) != each.hunks for each in changes):
            return False
        if any(map(_has_gone_on_from_the_target, changes)):
            return False
        since = (f"--max-age={graph.dates(repo, [work.tip])[work.tip]}", tip, f"^{work.tip}")
        if not graph.revisions(repo, "--max-count=1", *since, paths=_pathspecs(left)):
            return False
        pushed = work._replace(seen=work.seen or work.sent)
        is_all_pushed = work.tip == work.sent or contains(
            repo, repo.objects.commit(pushed.seen), [work.tip]
        )
        is_partly_there = len(paths) > len(left) or any(
            each.hunks != each.hunks_of(each.result) for each in changes
        )
        is_all_its_own = not (work.builds_on or self.finished_tips(work))
        if (is_all_pushed and self._is_deleted(pushed)) or (is_partly_there and is_all_its_own):
            return True
        (last,) = graph.describe(repo, [work.tip])
        names = [f"--grep={name}" for name in (work.tip, work.session or last.session) if name]
        if graph.revisions(repo, "-F", *names, *since, paths=_pathspecs(left)):
            return True
        return all(self._was_let_in(path, work, claims) for path in left)

    def _was_let_in(self, path: str, work: Work, claims: Sequence[Claim]) -> bool:
        """An exclusive claim outlasts a fix. A branch with no session has no claims to go by."""
        from brain.decisions.approvals import history_of  # few changes get this far
        from brain.decisions.model import YES, claims_crossed

        yeses = (each for each in history_of(self.state, path) if each.answer == YES)
        crossed = {key for each in yeses for key in claims_crossed(each.about, path)}
        shared = {claim.id for claim in claims if claim.access == SHARED}
        return bool(crossed & shared if work.clone else crossed)


def _has_gone_on_from_the_target(change: FileChange) -> bool:
    """Whether what the target has in those lines is what the branch itself once had."""
    baseline = change.baseline
    selection = (f"--max-count={_MOST_MERGES_TRIED}", *baseline.heads, f"^{baseline.default_tip}")
    commits = graph.revisions(baseline.repo, *selection, paths=[change.path])
    had = {h.identity for commit in commits for h in change.hunks_of(change.version_in(commit))}
    had -= {hunk.identity for hunk in change.hunks_of(change.result)}
    return any(hunk.identity in had for hunk in change.upstream_hunks)


def contains(
    repo: Repository, commit: str | None, tips: Iterable[str], scope: Scope | None = None
) -> bool:
    """Whether it has all of their work, also after a rebase or a squash."""
    with contextlib.suppress(ObjectMissing):
        return all(
            commit and repo.objects.commit(tip) and not _within(scope, lacks(repo, commit, tip))
            for tip in tips
        )
    return False


def changes_of(repo: Repository, target: str | None, commit: str) -> list[Change]:
    """The net change since it left the target."""
    known: dict[object, list[Change]] = repo.memory.setdefault("changes", {})
    if (base := graph.merge_base(repo, target, commit), commit) not in known:
        known[base, commit] = [] if base == commit else diffs.between(repo, base, commit)
    return known[base, commit]


def lacks(repo: Repository, target: str | None, commit: str) -> Paths:
    """The paths in which `target` does not have the commit's work."""
    if repo.is_shallow():  # it may be deepened
        return _lacks(repo, target, commit)
    return stored.remembered(repo, "lacks", (target, commit), lambda: _lacks(repo, target, commit))


def _lacks(repo: Repository, target: str | None, commit: str) -> Paths:
    file = repo.objects.file
    changed = {c.path: c for c in changes_of(repo, target, commit) if file(target, c.path) != c.new}
    if target is None or all(file(target, path) == c.old for path, c in changed.items()):
        return frozenset(changed)
    effect, conflicts = _trial(repo, target, commit)
    renamed = {path for path in changed if effect - changed.keys() and not file(target, path)}
    left = effect.intersection(changed) | renamed
    if doubtful := left & conflicts:
        if graph.revisions(repo, "-F", f"--grep={LANDED_TRAILER}: {commit}", target, f"^{commit}"):
            return frozenset()  # it was squashed, and combined with what was there
        selection = ("--full-history", target, f"^{commit}")
        oldest = graph.revisions(repo, *selection, paths=_pathspecs(doubtful))[::-1]
        commits = oldest[:_MOST_MERGES_TRIED]
        trials = merges.merge_each(repo, [(each, commit) for each in commits])
        for each, merged in zip(commits, trials, strict=True):
            left -= {
                path
                for path in doubtful - merged.conflicts
                if file(merged.tree, path) == file(each, path)
                and (file(each, path) or not changed[path].new)
            }
    return left


def _trial(repo: Repository, target: str, commit: str) -> tuple[Paths, Paths]:
    """The paths that merging would change, and those of them that would conflict."""

    def merge() -> tuple[Paths, Paths]:
        merged = merges.merge(repo, target, commit)
        changes = diffs.between(repo, target, merged.tree)
        return merged.conflicts.union(change.path for change in changes), merged.conflicts

    if repo.is_shallow():
        return merge()
    return stored.remembered(repo, "trials", (target, commit), merge)


def _pathspecs(paths: Paths) -> list[str]:
    return (
        sorted(paths)
        if len(paths) <= _MOST_PATHSPECS
        else [posixpath.commonpath(list(paths)) or "."]
    )


def _within(scope: Scope | None, paths: Paths) -> bool:
    return bool(paths) and (scope is None or scope.text in paths or any(map(scope.covers, paths)))
