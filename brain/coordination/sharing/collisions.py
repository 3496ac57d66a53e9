"""Whether a change meets another session's lines, from the edit to the pull request."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from brain.claims.footprints import Collision, Footprint, Lines, collide
from brain.claims.model import SHARED, Claim
from brain.coordination.sharing.changes import FileChange
from brain.core.errors import ObjectMissing
from brain.core.lines import WHOLE, Hunk, without
from brain.core.scopes.scope import path_key

_LAST_TURN = WHOLE


class Clash(NamedTuple):
    rival: Claim
    footprint: Footprint
    collisions: list[Collision]

    @property
    def lost(self) -> list[Collision]:
        return [collision for collision in self.collisions if collision.is_lost]


def footprints_on(path: str, claim: Claim, now: float) -> list[Footprint]:
    return [each for each in claim.footprints_at(now) if path_key(each.path) == path_key(path)]


def sharers(claims: Iterable[Claim], now: float) -> list[Claim]:
    return [c for c in claims if c.access == SHARED and c.footprints and c.blocks_at(now, False)]


def find_clashes(
    change: FileChange,
    hunks: Sequence[Hunk],
    mine: Sequence[Claim],
    rivals: Iterable[Claim],
    now: float,
    *,
    is_in_review: bool = False,
) -> Iterator[Clash]:
    """Those in which the rival came first somewhere. `hunks` are some or all of the change's.

    A commit that a rival has built on gives no precedence over what it made of that, unless the
    change `is_in_review`: a stack must not stop the review of the work below it.
    """
    for rival in rivals if hunks else ():
        if any(claim.session in rival.yields_to for claim in mine):
            continue
        for footprint in footprints_on(change.path, rival, now):
            built_on = () if is_in_review else footprint.commits
            own = list(_own_lines(change, mine, rival, built_on, now))
            try:
                found = _collisions(change, hunks, own, footprint, has_let_go=rival.is_landing(now))
            except ObjectMissing:  # a commit that came without its files is not at hand
                found = collide(hunks, own, change.on_own_base(footprint))
            clash = Clash(rival, footprint, found)
            if clash.lost:
                yield clash


def _collisions(
    change: FileChange,
    hunks: Sequence[Hunk],
    own: list[Lines],
    footprint: Footprint,
    *,
    has_let_go: bool,
) -> list[Collision]:
    theirs = change.on_own_base(footprint)
    if not collide(hunks, own, theirs):
        return []  # as nearly always, and without a look at the history
    # Integrating is not trespassing: what this branch has of their work is no change of its own.
    contained = change.baseline.contained(footprint.commits)
    # A holder that is still at work will land its own commits, which a copy would conflict with.
    lacks_some = len(contained) < len(footprint.commits)
    if has_let_go and lacks_some and change.has_a_copy_of(footprint.commits[0]):
        contained = list(footprint.commits)
    if contained:
        hunks = _beyond(change, hunks, contained[0])
    if footprint.commits and change.has_landed(footprint.commits[0]):
        contained = list(footprint.commits)
    collisions = []
    for commit in {lines.commit for lines in theirs}.difference(contained):
        is_here = commit and change.baseline.repo.objects.commit(commit) == commit
        differing = _beyond(change, hunks, commit) if is_here else hunks  # git merges equal changes
        collisions += collide(differing, own, [each for each in theirs if each.commit == commit])
    return sorted(collisions)


def _beyond(change: FileChange, hunks: Sequence[Hunk], commit: str) -> list[Hunk]:
    return without(hunks, change.hunks_of(change.version_in(commit)))


def _own_lines(
    change: FileChange, mine: Sequence[Claim], rival: Claim, built_on: Sequence[str], now: float
) -> Iterator[Lines]:
    for claim in mine:
        for footprint in footprints_on(change.path, claim, now):
            for lines in change.on_own_base(footprint):
                if lines.commit not in built_on:
                    yields = rival.session in claim.yields_to
                    yield lines._replace(turn=_LAST_TURN) if yields else lines
