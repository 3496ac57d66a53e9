"""Keeping the ledger's loose objects from piling up in a clone. The caller holds its lock.

Each write leaves several, and nothing that we run starts git's own housekeeping.
"""

import contextlib

from brain.core import files
from brain.core.errors import CannotEvaluate
from brain.git.packs import pack_loose_objects
from brain.git.repository import Repository
from brain.ledger.refs import LedgerRefs
from brain.ledger.snapshot import Snapshot

WRITES_PER_PACK = 200
_PACKED_AT = "cache/packed-at"
_LOST_DRAFTS = "cache/lost-drafts"


def note_lost_draft(repo: Repository, commit: str) -> None:
    """No ref will lead to it, and it would stay loose."""
    path = repo.clone_file(_LOST_DRAFTS)
    with contextlib.suppress(OSError):
        files.write_atomically(path, f"{files.read_line(path)} {commit}".encode())


def pack_if_due(repo: Repository, refs: LedgerRefs) -> None:
    """Best effort: the write that it follows has been answered."""
    with contextlib.suppress(OSError, CannotEvaluate):
        tip = refs.unpublished() or refs.confirmed()
        period = str(Snapshot(repo, tip).sequence // WRITES_PER_PACK)
        if not tip or period == (files.read_line(repo.clone_file(_PACKED_AT)) or "0"):
            return
        # First, so that a failure is not paid for again by every write.
        files.write_atomically(repo.clone_file(_PACKED_AT), period.encode())
        lost = files.read_line(repo.clone_file(_LOST_DRAFTS)).split()
        pack_loose_objects(repo, [tip, *filter(repo.objects.commit, lost)])
        files.remove(repo.clone_file(_LOST_DRAFTS))
