"""Whether a change meets another's work: one rule for the edit, the commit, the push and the check.

Line ranges say where two changes may meet, and their turns say which came first. Git's merge then
has the last word wherever both sides are at hand: a commit, or a worktree of this clone. So a
rename beside an edit and two equal changes pass, and a file against a folder does not.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from brain.claims.footprints import Collision, Lines, collide
from brain.claims.model import Claim
from brain.claims.work import WORK, Work
from brain.core import clock
from brain.core.changes import Version
from brain.core.errors import CannotEvaluate
from brain.core.lines import WHOLE, Hunk
from brain.core.records import EMPTY
from brain.core.scopes.scope import Scope
from brain.git import adding, merges
from brain.git.repository import Repository
from brain.work import notes, worktrees
from brain.work.changes import FileChange
from brain.work.facing import Facing, footprints_on
from brain.work.landing import Landing, contains

LazyCommit = Callable[[], str | None]

_LAST_TURN = WHOLE


class Clash(NamedTuple):
    facing: Facing
    collisions: list[Collision]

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


class Judge:
    def __init__(self, landing: Landing, before: LazyCommit, after: LazyCommit | None) -> None:
        """These give the change's two sides. An edit that was stopped has no `after`."""
        self._repo, self._works, self._now = landing.repo, landing.state[WORK], clock.now()
        self._landing = landing
        self._before, self._after = cache(before), after and cache(after)
        self._merge, self._worktree = cache(merges.merge), cache(self._snapshot_of)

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
                real = (each for each in met if self._is_real(change, facing, each.theirs))
                if (clash := Clash(facing, sorted(real))).lost:
                    yield clash

    def _own_lines(
        self, change: FileChange, mine: Sequence[Claim], rival: Facing
    ) -> Iterator[Lines]:
        """A commit that the rival has built on gives no precedence over what it made of that."""
        work = self._works.get(rival.footprint.work)
        for claim in mine:
            yields = rival.claim.session in claim.yields_to
            for footprint in footprints_on(change.path, claim, self._now):
                lent = self._repo.objects.commit(
                    work.builds_on.get(footprint.work, "") if work else ""
                )
                for lines in change.on_own_base(footprint):
                    if not contains(self._repo, lent, [lines.commit]):
                        yield lines._replace(turn=_LAST_TURN) if yields else lines

    def _is_real(self, change: FileChange, facing: Facing, lines: Lines) -> bool:
        work, path = self._works.get(facing.footprint.work), facing.footprint.path
        with contextlib.suppress(CannotEvaluate):  # what git cannot judge, the ranges do
            if lines.commit and work and self._is_settled(change, facing, work):
                return False
            if not self._after:
                return not any(
                    contains(self._repo, h, [lines.commit]) for h in change.baseline.heads
                )
            theirs = self._their_side(facing, work, lines)
            if theirs and not change.merges_by_lines:
                had = map(change.version_in, change.baseline.heads)
                return self._repo.objects.file(theirs, path) not in (change.result, *had)
            if theirs and (ours := self._after()):
                return self._conflict(ours, theirs, {change.path, path})
        return not facing.needs_proof

    def _is_settled(self, change: FileChange, facing: Facing, work: Work) -> bool:
        """A holder that is still at work will land its own commits, so a copy does not count."""
        scope = Scope.of_path(facing.footprint.path)
        heads = change.baseline.heads if facing.claim.is_landing(self._now) else ()
        has_a_copy = any(contains(self._repo, head, [work.tip], scope) for head in heads)
        return has_a_copy or self._landing.has(work, scope, [facing.claim])

    def _their_side(self, facing: Facing, work: Work | None, lines: Lines) -> str | None:
        if not lines.commit:
            return None if lines.until else self._worktree(facing.footprint.worktree)
        newest = work.tip if work and facing.is_claimed else lines.commit
        return self._repo.objects.commit(newest) or self._repo.objects.commit(lines.commit)

    def _conflict(self, ours: str, theirs: str, paths: set[str]) -> bool:
        """A conflict of a renamed file or of a folder has a name that one side lacks."""
        conflicts, file = self._merge(self._repo, ours, theirs).conflicts, self._repo.objects.file
        strays = {path for path in conflicts if not (file(ours, path) and file(theirs, path))}
        if strays and not conflicts & paths and (before := self._before()):
            strays -= self._merge(self._repo, before, theirs).conflicts
        return bool(conflicts & paths or strays)

    def _snapshot_of(self, worktree: str) -> str | None:
        if not (theirs := worktrees.by_id(self._repo, worktree)):
            return None
        own = (note for folder, note in notes.in_clone(theirs) if folder == theirs.git_dir)
        return snapshot(theirs, {path for note in own for path in note.uncommitted})
