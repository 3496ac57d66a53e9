"""Blobs that are read together, in one file. In a pack, each may end a long chain of deltas."""

from collections.abc import Collection

from brain.git import cache
from brain.git.repository import Repository

_WORTH_A_FILE = 8


def preload(repo: Repository, name: str, oids: Collection[str]) -> None:
    objects = repo.objects
    if len(set(oids) - objects.in_memory.keys()) < _WORTH_A_FILE:
        return
    kept: dict[str, bytes] = cache.load(repo, f"blobs-{name}") or {}
    current = {oid: kept[oid] if oid in kept else objects.read(oid) for oid in oids}
    objects.in_memory |= current
    if len(current.keys() - kept.keys()) >= _WORTH_A_FILE:
        cache.store(repo, f"blobs-{name}", current)
