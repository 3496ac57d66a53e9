"""Whether a change meets another's work: one rule for the edit, the commit, the push and the check.

Line ranges say where two changes may meet, and their turns say which came first. Git's merge then
has the last word wherever both sides are at hand: a commit, or a worktree of this clone. So a
rename beside an edit and two equal changes pass, and a file against a folder does not. What git
cannot merge still passes if it can be combined.
"""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from brain.claims.footprints import Collision, Lines, collide
from brain.claims.model import Claim
from brain.claims.work import WORK, Work
from brain.config.policy import Policy
from brain.core import clock
from brain.core.changes import Version
from brain.core.errors import CannotEvaluate
from brain.core.lines import WHOLE, Hunk, meet
from brain.core.records import EMPTY
from brain.core.scopes.scope import Scope
from brain.git import adding, merges
from brain.git.repository import Repository
from brain.work import notes, renames, worktrees
from brain.work.changes import FileChange
from brain.work.facing import Facing, footprints_on
from brain.work.landing import Landing, contains
from brain.work.renames import LazyCommit

if TYPE_CHECKING:
    from brain.work.combining import Combiner

_LAST_TURN = WHOLE


class Clash(NamedTuple):
    facing: Facing
    collisions: list[Collision]
    is_combined: bool = False
    """Both changes can stand, so it stops nothing."""
    flaw: str = ""
    """Why they cannot, though they have no line in common."""

    @property
    def lost(self) -> list[Collision]:
        return [collision for collision in self.collisions if collision.is_lost]


def snapshot(
    repo: Repository, paths: Iterable[str], instead: Mapping[str, Version | None] = EMPTY
) -> str:
    """HEAD with those files as they are on disk, as a commit to merge."""
    files = {path: adding.on_disk(repo, path) for path in paths} | dict(instead)
    heads = list(filter(None, [repo.head(), *repo.heads_being_merged()]))
    return merges.commit_with(repo, heads, files) if files or not heads else heads[0]


class _Ruling(NamedTuple):
    is_real: bool
    is_combined: bool = False
    flaw: str = ""


class Judge:
    def __init__(
        self, landing: Landing, policy: Policy, before: LazyCommit, after: LazyCommit | None
    ) -> None:
        """These give the change's two sides. An edit that was stopped has no `after`."""
        self._repo, self._works, self._now = landing.repo, landing.state[WORK], clock.now()
        self._landing, self._policy = landing, policy
        self._before, self._after = cache(before), after and cache(after)
        self._merge, self._worktree = cache(merges.merge), cache(self._snapshot_of)
        self._rule_on_merge = cache(self._ruling_of_git)

    def clashes(
        self,
        change: FileChange,
        hunks: Sequence[Hunk],
        mine: Sequence[Claim],
        rivals: Iterable[Facing],
    ) -> Iterator[Clash]:
        """Those in which the rival came first somewhere. `hunks` may be part of the change."""
        for facing in rivals if hunks else ():
            if any(claim.session in facing.claim.yields_to for claim in mine):
                continue
            # To have renamed a file first gives no precedence in its lines.
            is_renamed = facing.needs_proof and facing.footprint.base and not change.base
            own = [] if is_renamed else list(self._own_lines(change, mine, facing))
            met = collide(hunks, own, change.on_own_base(facing.footprint))
            if any(each.is_lost for each in met):  # as is seldom so: git is not asked before
                rulings = {each: self._rule(change, facing, each) for each in sorted(met)}
                real = [each for each in rulings if rulings[each].is_real]
                stopping = [each for each in real if not rulings[each].is_combined]
                flaw = next((rulings[each].flaw for each in stopping if rulings[each].flaw), "")
                both = (Clash(facing, stopping, flaw=flaw), Clash(facing, real, is_combined=True))
                yield from [each for each in both if each.lost][:1]

    def _own_lines(
        self, change: FileChange, mine: Sequence[Claim], rival: Facing
    ) -> Iterator[Lines]:
        """Lines that the rival has built on give no precedence over what it made of them."""
        work = self._works.get(rival.footprint.work)
        for claim in mine:
            yields = rival.claim.session in claim.yields_to
            for footprint in footprints_on(change.path, claim, self._now):
                lent = self._repo.objects.commit(
                    work.builds_on.get(footprint.work, "") if work else ""
                )
                own = change.on_own_base(footprint)
                given = [lines for lines in own if contains(self._repo, lent, [lines.commit])]
                for lines in own:
                    if not any(meet(lines, each) for each in given):
                        yield lines._replace(turn=_LAST_TURN) if yields else lines

    def _rule(self, change: FileChange, facing: Facing, collision: Collision) -> _Ruling:
        work, path = self._works.get(facing.footprint.work), facing.footprint.path
        lines = collision.theirs
        by_ranges = self._by_ranges([] if facing.needs_proof else [collision], path)
        with contextlib.suppress(CannotEvaluate):  # what git cannot judge, the ranges do
            if lines.commit and work and self._is_settled(change, facing, work, lines):
                return _Ruling(False)
            if not self._after:
                has_them = (contains(self._repo, h, [lines.commit]) for h in change.baseline.heads)
                return by_ranges._replace(is_real=not any(has_them))
            theirs = self._their_side(facing, work, lines)
            if theirs and not change.merges_by_lines:
                had = map(change.version_in, change.baseline.heads)
                return _Ruling(self._repo.objects.file(theirs, path) not in (change.result, *had))
            tip = work.tip if work else ""
            if (
                met := renames.in_their_rename(change, facing.footprint, tip, self._after)
            ) is not None:
                return self._by_ranges(met, path)
            if theirs and (ours := self._after()):
                return self._rule_on_merge(ours, theirs, frozenset((change.path, path)))
            tips = work.tips if work else ()
            met = renames.in_our_rename(change, facing.footprint, lines, tips, self._after)
            if met is not None:
                return self._by_ranges(met, path)
        return by_ranges

    def _by_ranges(self, met: Sequence[Collision], path: str) -> _Ruling:
        is_beside = self._policy.combines and all(each.is_beside for each in met)
        return _Ruling(bool(met), is_beside and self._combiner.may_combine(path))

    def _is_settled(self, change: FileChange, facing: Facing, work: Work, lines: Lines) -> bool:
        """A holder that is still at work will land its own commits, so a copy does not count."""
        work = work if facing.is_claimed else work._replace(tip=lines.commit)
        scope = Scope.of_path(facing.footprint.path)
        heads = change.baseline.heads if facing.claim.is_landing(self._now) else ()
        has_a_copy = any(contains(self._repo, head, [work.tip], scope) for head in heads)
        return has_a_copy or self._landing.has(work, scope, [facing.claim])

    def _their_side(self, facing: Facing, work: Work | None, lines: Lines) -> str | None:
        if not lines.commit:
            return None if lines.until else self._worktree(facing.footprint.worktree)
        newest = work.tip if work and facing.is_claimed else lines.commit
        return self._repo.objects.commit(newest) or self._repo.objects.commit(lines.commit)

    def _ruling_of_git(self, ours: str, theirs: str, paths: frozenset[str]) -> _Ruling:
        """A conflict of a renamed file or of a folder has a name that one side lacks."""
        merged, file = self._merge(self._repo, ours, theirs), self._repo.objects.file
        strays = {p for p in merged.conflicts if not (file(ours, p) and file(theirs, p))}
        if not (merged.is_clean or merged.conflicts):
            before = self._before()
            return _Ruling(not before or self._merge(self._repo, before, theirs).is_clean)
        if strays and not merged.conflicts & paths and (before := self._before()):
            strays -= self._merge(self._repo, before, theirs).conflicts
        conflicts = {path: merged.stages[path] for path in merged.conflicts & paths or strays}
        if not (conflicts and self._policy.combines):
            return _Ruling(bool(conflicts))
        left = self._combiner.resolve(conflicts, ours_first=False).left
        return _Ruling(True, not left, max(left.values(), default=""))

    @cached_property
    def _combiner(self) -> "Combiner":
        from brain.work.combining import Combiner  # few changes meet another

        return Combiner(self._repo, self._policy, self._landing.tip or self._repo.head())

    def _snapshot_of(self, worktree: str) -> str | None:
        if not (theirs := worktrees.by_id(self._repo, worktree)):
            return None
        own = [note for folder, note in notes.in_clone(theirs) if folder == theirs.git_dir]
        # Without a note, as just after an upgrade, nothing says which files on disk are their work.
        return snapshot(theirs, {path for n in own for path in n.uncommitted}) if own else None
