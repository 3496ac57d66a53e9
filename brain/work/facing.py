"""Finding the footprints that a change to one file could meet.

Those are the footprints on the same file, under any name that it has had; and for a file that comes
or goes, those that make its place a folder, a file, or part of a folder that is being renamed.
"""

import contextlib
import posixpath
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from brain.claims.footprints import Footprint, Lines
from brain.claims.model import HELD, SHARED, Claim
from brain.claims.work import WORK, Work
from brain.core import clock
from brain.core.changes import Version
from brain.core.errors import CannotEvaluate
from brain.core.lines import WHOLE
from brain.core.scopes.scope import path_key
from brain.git import diffs, graph
from brain.git.files import CommitFiles
from brain.ledger.state import State
from brain.work.changes import Baseline, FileChange
from brain.work.lookup import ClaimLookup


class Facing(NamedTuple):
    claim: Claim
    footprint: Footprint
    stops: bool = True
    """Work that nobody has claimed only warns."""
    needs_proof: bool = False
    """Most such pairs merge, so only git's word counts against it."""

    @property
    def is_claimed(self) -> bool:
        """If not, the claim only stands for commits that were pushed, and has its work's key."""
        return self.claim.id != self.footprint.work


def footprints_on(path: str, claim: Claim, now: float) -> list[Footprint]:
    return [each for each in claim.footprints_at(now) if path_key(each.path) == path_key(path)]


def sharers(claims: Iterable[Claim], now: float) -> list[Claim]:
    return [c for c in claims if c.access == SHARED and c.footprints and c.blocks_at(now, False)]


class Surroundings:
    def __init__(self, state: State, claims: ClaimLookup, baseline: Baseline) -> None:
        self._repo, self._state, self._now = baseline.repo, state, clock.now()
        self._claims, self._baseline = claims, baseline
        self._added_beneath = cache(self._find_additions)
        self._emptying = cache(self._find_emptiers)

    def of(self, path: str, result: Version | None) -> list[Facing]:
        objects, fork, found = self._repo.objects, self._baseline.fork, []
        is_new = objects.file(fork, path) is None
        for name in dict.fromkeys([path, *(() if is_new else self._other_names(path))]):
            # Two names that differ only in case are one file, unless the tree has both.
            for each in self._on(name):
                is_twin = each.footprint.path != name and objects.file(fork, each.footprint.path)
                found += [each] if is_new or not is_twin else []
            found += self._pushed(name)
        for new_name in {each.footprint.renamed_to for each in found} - {"", path}:
            found += [each._replace(needs_proof=True) for each in self._pushed(new_name)]
        if is_new:
            former = {n for old in self.old_names(path) for n in (old, *self._other_names(old))}
            renamed = (each for name in former for each in (*self._on(name), *self._pushed(name)))
            found += [each._replace(needs_proof=True) for each in renamed]
            above = (each for folder in _folders_of(path) for each in self._on(folder))
            home = next((each for each in _folders_of(path) if objects.version(fork, each)), "")
            found += map(_whole, (*above, *self._added_beneath(path), *self._emptying(home)))
        elif result is None and "/" in path:  # git takes new files along with a renamed folder
            added = self._added_beneath(path.partition("/")[0])
            found += [_whole(each)._replace(needs_proof=True) for each in added]
        return found

    @cached_property
    def _works(self) -> list[Work]:
        return [work for work in self._state[WORK].values() if work.tip or work.is_dirty]

    def _on(self, path: str) -> list[Facing]:
        claims = sharers(self._claims.covering(path), self._now)
        return [self._facing(c, f) for c in claims for f in footprints_on(path, c, self._now)]

    def _facing(self, claim: Claim, footprint: Footprint) -> Facing:
        work, objects = self._state[WORK].get(footprint.work), self._repo.objects
        # If the target has made the same rename, only what they changed in the file is theirs.
        is_made = footprint.renamed_from and objects.file(self._baseline.fork, footprint.path)
        fork = objects.commit(work.fork) if work and is_made else None
        if old := objects.file(fork, footprint.renamed_from):
            footprint = footprint.without_its_rename(old.oid)
        return Facing(claim, footprint, stops=not (work and work.is_cancelled))

    def _pushed(self, path: str) -> list[Facing]:
        return list(filter(None, (self._pushed_to(w, path) for w in self._works if w.tip)))

    def _other_names(self, path: str) -> Iterator[str]:
        """The default branch may have renamed it between where two branches left that."""
        repo, fork = self._repo, self._baseline.fork
        for other in {work.fork for work in self._works} - {fork}:
            with contextlib.suppress(CannotEvaluate):
                if fork and repo.objects.commit(other) and not repo.objects.file(other, path):
                    yield diffs.renames(repo, fork, other).get(path, path)

    def old_names(self, path: str) -> Iterator[str]:
        """The branch itself may have renamed it, also since other work came to build on it."""
        repo, fork = self._repo, self._baseline.fork
        lent = {commit for work in self._works for commit in work.builds_on.values()}
        for head in (
            each for each in self._baseline.heads if fork and repo.objects.file(each, path)
        ):
            at_hand = filter(repo.objects.commit, sorted(lent))
            for start in (str(fork), *(c for c in at_hand if graph.is_ancestor(repo, c, head))):
                yield from (
                    old for old, new in diffs.renames(repo, start, head).items() if new == path
                )

    def _pushed_to(self, work: Work, path: str) -> Facing | None:
        """What a reviewer has added, or all of a branch with no session, as if it were claimed."""
        at_hand, file = self._repo.objects.commit, self._repo.objects.file
        if not (work.seen in work.turns and at_hand(work.seen)):
            return self._as_claimed(work, _as_recorded(work, path)) if path in work.ranges else None
        with contextlib.suppress(CannotEvaluate):
            known = (*work.own_tips, work.fork) if work.clone else (work.fork,)
            recorded = next(filter(None, map(at_hand, known)), None)
            if file(work.seen, path) == file(recorded, path):
                return None
            shared = graph.merge_base(self._repo, work.seen, recorded) if recorded else None
            if file(work.seen, path) != file(shared, path):  # else the holder has changed it since
                own = [file(commit, path) for commit in (recorded, shared)]
                return self._as_claimed(work, self._pushed_lines(work, path, own))
        return None

    def _pushed_lines(self, work: Work, path: str, own: list[Version | None]) -> Footprint:
        """Each has the turn at which it was first seen."""
        baseline = Baseline(self._repo, self._baseline.default_tip, [work.seen])
        change = FileChange(baseline, path, self._repo.objects.file(work.seen, path))
        turns = {
            hunk.identity: turn
            for tip, turn in sorted(work.turns.items(), key=lambda seen: -seen[1])
            if self._repo.objects.commit(tip)
            for hunk in change.hunks_of(change.version_in(tip))
        }
        hunks = change.beyond(*own)
        lines = tuple(
            Lines(each.start, each.end, turns[each.identity], work.seen) for each in hunks
        )
        return Footprint(path, work.clone, work.branch, work.worktree, change.base_id, lines=lines)

    def _as_claimed(self, work: Work, footprint: Footprint) -> Facing:
        name, until = work.session or "someone with no session", self._now + 1
        claim = Claim(work.key, name, footprint.path, HELD, work.active_at, until, 0, SHARED)
        claim = claim._replace(worktree=work.worktree, clone=work.clone)
        own = self._claims.of_session(work.session)
        is_held = any(
            each.access == SHARED and work.key in (*each.works, *(f.work for f in each.footprints))
            for each in own
        )
        return Facing(claim.with_footprints([footprint]), footprint, stops=is_held)

    def _find_additions(self, folder: str) -> list[Facing]:
        claims = sharers(self._claims.beneath(folder), self._now)
        footprints = ((c, f) for c in claims for f in c.footprints_at(self._now))
        return [
            self._facing(claim, footprint) for claim, footprint in footprints if not footprint.base
        ]

    def _find_emptiers(self, folder: str) -> list[Facing]:
        """Work that takes every file out of the folder, and so may be renaming it."""
        files = CommitFiles(self._repo, self._baseline.fork if folder else None)
        found: dict[str, Facing] | None = None
        for path in files.walk(f"{folder}/"):
            whole = {
                each.footprint.work: each for each in self._on(path) if each.footprint.is_whole
            }
            found = {key: each for key, each in whole.items() if found is None or key in found}
            if not found:
                break
        return list(found.values()) if found else []


def _as_recorded(work: Work, path: str) -> Footprint:
    base, *words = work.ranges[path].split(" ")
    places, turn = [int(word) for word in words if word.isdecimal()], work.turns.get(work.seen, 0)
    spans = zip(places[::2], places[1::2], strict=False)
    lines = tuple(Lines(start, end, turn, work.seen) for start, end in spans)
    return Footprint(path, work.clone, work.branch, base=base, lines=lines)


def _folders_of(path: str) -> Iterator[str]:
    """The nearest first."""
    while path := posixpath.dirname(path):
        yield path


def _whole(facing: Facing) -> Facing:
    lines = tuple(each._replace(start=0, end=WHOLE) for each in facing.footprint.lines)
    return facing._replace(footprint=facing.footprint._replace(base="", lines=lines))
