"""Blobs that are read together, kept in one file. In a pack, each may end a long chain of deltas.

What comes from the file is checked against its id, so a damaged one only costs time.
"""

import contextlib
import hashlib
import marshal
from collections.abc import Collection

from brain.core import files
from brain.git.repository import Repository

_WORTH_A_FILE = 8


def preload(repo: Repository, name: str, oids: Collection[str]) -> None:
    objects, file = repo.objects, repo.clone_file(f"cache/blobs-{name}")
    if len(set(oids) - objects.in_memory.keys()) < _WORTH_A_FILE:
        return
    kept: dict[str, bytes] = {}
    with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
        stored = dict(marshal.loads(files.read_bytes(file) or b""))
        kept = {oid: data for oid, data in stored.items() if oid in oids and _is_blob(oid, data)}
    current = {oid: kept[oid] if oid in kept else objects.read(oid) for oid in oids}
    objects.in_memory |= current
    if len(current) - len(kept) >= _WORTH_A_FILE:
        with contextlib.suppress(OSError):
            files.write_atomically(file, marshal.dumps(current))


def _is_blob(oid: str, data: bytes) -> bool:
    algorithm = "sha1" if len(oid) == 40 else "sha256"
    stored = b"blob %d\0%s" % (len(data), data)
    return hashlib.new(algorithm, stored, usedforsecurity=False).hexdigest() == oid
