"""What a holder has made of its lines, where this clone has its worktree or its commit."""

import contextlib

from brain.claims.footprints import Footprint, Lines
from brain.core.changes import REGULAR, Version
from brain.core.encoding import decode_leniently
from brain.core.errors import CannotEvaluate
from brain.core.lines import WHOLE, meet
from brain.git import adding
from brain.git.line_diffs import hunks_between, lines_in
from brain.git.repository import Repository
from brain.work import worktrees
from brain.work.collisions import Clash


def what_they_made(repo: Repository, clash: Clash) -> str:
    footprint = clash.facing.footprint
    turns = {each.theirs.turn for each in clash.lost}
    contested = [lines for lines in footprint.lines if lines.turn in turns]
    with contextlib.suppress(CannotEvaluate, OSError):
        if footprint.base and (version := _their_version(repo, footprint, contested)):
            text = lines_in(repo, version) or []
            hunks = hunks_between(repo, Version(REGULAR, footprint.base), version)
            made = (h for h in hunks if h.end != WHOLE and any(meet(h, c) for c in contested))
            kept = b"".join(line for h in made for line in text[h.new_start : h.new_end])
            return decode_leniently(kept).strip()
    return ""


def _their_version(
    repo: Repository, footprint: Footprint, contested: list[Lines]
) -> Version | None:
    if all(lines.commit for lines in contested):
        return repo.objects.file(repo.objects.commit(contested[-1].commit), footprint.path)
    theirs = worktrees.by_id(repo, footprint.worktree)
    # Only a path that git itself names: the ledger's could lead anywhere.
    if not (theirs and footprint.path in adding.changed_paths(theirs)):
        return None
    version = adding.on_disk(theirs, footprint.path)
    repo.objects.in_memory |= theirs.objects.in_memory
    return version
