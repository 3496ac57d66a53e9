"""What a holder has made of its lines, where this clone has its worktree or its commit."""

import contextlib
import os

from brain.claims.footprints import Lines
from brain.coordination.sharing import notes
from brain.coordination.sharing.collisions import Clash
from brain.core import files
from brain.core.changes import REGULAR, Version
from brain.core.encoding import decode_leniently
from brain.core.errors import ObjectMissing
from brain.core.lines import WHOLE, meet
from brain.git.adding import as_stored
from brain.git.line_diffs import hunks_between, lines_in
from brain.git.repository import Repository


def what_they_made(repo: Repository, clash: Clash) -> str:
    footprint = clash.footprint
    turns = {each.theirs.turn for each in clash.lost}
    contested = [lines for lines in footprint.lines if lines.turn in turns]
    with contextlib.suppress(ObjectMissing, OSError):
        if footprint.base and (version := _their_version(repo, clash, contested)):
            text = lines_in(repo, version) or []
            hunks = hunks_between(repo, Version(REGULAR, footprint.base), version)
            made = (h for h in hunks if h.end != WHOLE and any(meet(h, c) for c in contested))
            kept = b"".join(line for h in made for line in text[h.new_start : h.new_end])
            return decode_leniently(kept).strip()
    return ""


def _their_version(repo: Repository, clash: Clash, contested: list[Lines]) -> Version | None:
    footprint = clash.footprint
    if all(lines.commit for lines in contested):
        return repo.objects.file(repo.objects.commit(footprint.commits[0]), footprint.path)
    for _, note in notes.in_clone(repo):
        # Only a path that this clone itself has noted: the ledger's could lead anywhere.
        if note.session == clash.rival.session and footprint.path in note.stamps:
            data = files.read_bounded(os.path.join(note.root, footprint.path))
            return None if data is None else as_stored(repo, footprint.path, data, REGULAR)
    return None
