"""Judging a rename by ranges, where git's merge cannot: the other's text is on another machine.

A rename takes its whole file, and yet merges with any change to other lines of it. Each function
returns where the two sides' lines meet, or None if no rename is involved.
"""

from collections.abc import Callable, Sequence

from brain.claims.footprints import Collision, Footprint, Lines, collide
from brain.git import diffs, graph
from brain.work.changes import FileChange

LazyCommit = Callable[[], str | None]


def in_their_rename(
    change: FileChange, theirs: Footprint, tip: str, after: LazyCommit
) -> list[Collision] | None:
    """None too if their rename is at hand, and what they have changed since is out of the way."""
    if not (theirs.renamed_to and theirs.base):
        return None
    if not (change.base and change.result):
        if not (ours := _as_renamed(change, after)) or ours[1] != theirs.renamed_to:
            return None
        change = ours[0]
    at_hand = change.baseline.repo.objects.commit

    def is_seen(lines: Lines) -> bool:
        return bool(lines.commit and (at_hand(tip) or at_hand(lines.commit)))

    unseen = tuple(each for each in theirs.moved if not is_seen(each))
    met = collide(change.hunks, [], change.on_own_base(theirs._replace(lines=unseen)))
    return met if met or not any(map(is_seen, theirs.lines)) else None


def in_our_rename(
    change: FileChange, theirs: Footprint, lines: Lines, tips: Sequence[str], after: LazyCommit
) -> list[Collision] | None:
    """What it has brought in from those `tips` of their work is not its change."""
    if (change.base and change.result) or not (ours := _as_renamed(change, after)):
        return None
    change, new_name = ours
    if (theirs.renamed_from, theirs.path) == (change.path, new_name):
        return []  # the same rename, whose lines are judged under the old name
    if theirs.is_whole or not theirs.base:
        return None
    own = [each for each in change.on_own_base(theirs) if each.turn == lines.turn]
    repo, heads = change.baseline.repo, change.baseline.heads
    at_hand = filter(repo.objects.commit, tips)
    carried = (tip for tip in at_hand if any(graph.is_ancestor(repo, tip, head) for head in heads))
    return collide(change.beyond(*filter(None, map(change.version_in, carried))), [], own)


def _as_renamed(change: FileChange, after: LazyCommit) -> tuple[FileChange, str] | None:
    """What it does to the file's lines, under the old name; and the new name."""
    repo, fork = change.baseline.repo, change.baseline.fork
    if fork and (commit := after()):
        for old, new in diffs.renames(repo, fork, commit).items():
            if change.path in (old, new):
                return FileChange(change.baseline, old, repo.objects.file(commit, new)), new
    return None
