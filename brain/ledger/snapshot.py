"""Reading the ledger from the files of a commit. docs/formats.md describes them."""

import contextlib
import json
from collections.abc import Mapping
from typing import NamedTuple

from brain.core import clock
from brain.core.changes import Version
from brain.core.errors import CannotEvaluate
from brain.core.records import Json, field
from brain.git import blob_cache, graph
from brain.git.repository import Repository
from brain.ledger.operations import MIGRATE, Operation
from brain.ledger.state import SHARDS, corrupt

FORMAT = 2
MANIFEST = "ledger.json"
_SHARD_FILES = {f"{number:02x}.json" for number in range(SHARDS)}
_AREAS = ("live", "archive")

Shards = Mapping[tuple[str, str], Json]
"""Records, by table and shard."""


class Counts(NamedTuple):
    """By table, the least that it must have, so that a loss is noticed."""

    files: Json
    records: Json
    """Of live tables only: an archive is never read whole."""


class Snapshot:
    """One commit of the ledger, or with none, the empty ledger."""

    def __init__(self, repo: Repository, commit: str | None) -> None:
        self.commit = commit
        self._repo = repo
        self._objects = repo.objects
        self.format = FORMAT
        self.sequence, self._counts = self._read_manifest() if commit else (0, Counts({}, {}))

    def tables(self) -> list[str]:
        return [f"{area}/{name}" for area in _AREAS for name in self._folder(area)]

    def shards(self, table: str) -> dict[str, str]:
        entries = self._folder(table)
        if unexpected := entries.keys() - _SHARD_FILES:
            raise corrupt(f"{table}/{min(unexpected)}", "unexpected file")
        if len(entries) < field(self._counts.files, table, int):
            raise corrupt(table, "a file has been deleted")
        return {name.removesuffix(".json"): version.oid for name, version in entries.items()}

    def fewest_records(self, table: str) -> int:
        return field(self._counts.records, table, int)

    def preload(self, table: str) -> None:
        oids = {version.oid for version in self._folder(table).values() if version.is_file}
        blob_cache.preload(self._repo, table.replace("/", "-"), oids)

    def read_shard(self, table: str, shard: str) -> Json:
        version = self._folder(table).get(f"{shard}.json")
        return self._read_object(f"{table}/{shard}.json", version) if version else {}

    def records(self, table: str) -> Json:
        shards = (self.read_shard(table, shard) for shard in self.shards(table))
        return {key: record for shard in shards for key, record in shard.items()}

    def migrations(self) -> list[Operation]:
        """What brings it to today's format. Readers replay that until the first write stores it."""
        if self.format == FORMAT:
            return []
        return [
            Operation(MIGRATE, MIGRATE, clock.now(), {}, {"claims": self.records("live/claims")})
        ]

    def counts_after(self, written: Shards) -> Counts:
        """Carried forward, not taken afresh: a write that goes past a loss must not hide it."""
        files, records = dict(self._counts.files), dict(self._counts.records)
        for table in {table for table, _ in written}:
            shards = {shard: rows for (name, shard), rows in written.items() if name == table}
            files[table] = len({f"{shard}.json" for shard in shards}.union(self._folder(table)))
            if table.startswith("live/"):
                added = sum(
                    len(rows) - len(self.read_shard(table, s)) for s, rows in shards.items()
                )
                records[table] = (self.fewest_records(table) or len(self.records(table))) + added
        return Counts(dict(sorted(files.items())), dict(sorted(records.items())))

    def shortfall(self, table: str) -> int:
        """How many files and records its counts promise that cannot be read."""
        names, stored = self._folder(table), 0
        for name in names:
            with contextlib.suppress(CannotEvaluate):
                stored += len(self.read_shard(table, name.removesuffix(".json")))
        files = field(self._counts.files, table, int) - len(names)
        return max(0, files) + max(0, self.fewest_records(table) - stored)

    def refuse_a_revert(self) -> None:
        """A revert takes the counts back too. Only the sequence number, falling, gives it away."""
        commit, sequence = self.commit, self.sequence
        with contextlib.suppress(CannotEvaluate):  # earlier damage has been mended by hand
            while commit and sequence == self.sequence:
                commit = self._objects.commit(f"{commit}^")
                sequence = Snapshot(self._repo, commit).sequence
        if sequence > self.sequence:
            raise corrupt(MANIFEST, "a write has been reverted")

    def _read_manifest(self) -> tuple[int, Counts]:
        version = self._objects.version(self.commit, MANIFEST)
        if version is None:
            raise corrupt(MANIFEST, "missing; is this branch really a ledger?")
        manifest = self._read_object(MANIFEST, version)
        found, sequence = manifest.get("format"), manifest.get("sequence")
        if isinstance(found, int) and found > FORMAT:
            raise CannotEvaluate(
                "ledger-too-new",
                f"the ledger has format {found}, newer than the {FORMAT} that this release reads",
                "Upgrade git-brain.",
            )
        if found not in (1, FORMAT) or not isinstance(sequence, int):
            raise corrupt(MANIFEST, "no format or sequence number")
        self.format = int(found)
        return sequence, Counts(field(manifest, "files", dict), field(manifest, "records", dict))

    def _folder(self, path: str) -> dict[str, Version]:
        parent, _, name = path.rpartition("/")
        if self.commit is None:
            return {}
        version = (self._folder(parent) if parent else self._objects.tree(self.commit)).get(name)
        if version and not version.is_folder:
            raise corrupt(path, "not a folder")
        return self._objects.tree(version.oid) if version else {}

    def _read_object(self, path: str, version: Version) -> Json:
        try:
            content = json.loads(self._objects.read(version.oid)) if version.is_file else None
        except (ValueError, RecursionError) as error:
            raise corrupt(path, str(error)) from None
        if not isinstance(content, dict):
            raise corrupt(path, "not a JSON object")
        return content


def sequence_or_zero(repo: Repository, commit: str) -> int:
    """Zero for a commit that cannot be read as a ledger."""
    try:
        return Snapshot(repo, commit).sequence
    except CannotEvaluate:
        return 0


def began_as_ledger(repo: Repository, tip: str) -> bool:
    """By its first commit, since the last one may be the damage."""
    roots = graph.revisions(repo, "--first-parent", "--max-parents=0", tip)
    return all(repo.objects.file(root, MANIFEST) for root in roots)


def difference(old: Snapshot, new: Snapshot) -> Json:
    """By table, the records that `new` sets, and None for those that it removes."""
    changed = {}
    for table in sorted({*old.tables(), *new.tables()}):
        before, after = old.records(table), new.records(table)
        keys = [key for key in sorted(before | after) if before.get(key) != after.get(key)]
        changed[table] = {key: after.get(key) for key in keys}
    return changed
