"""Tables of records, split into shards that load when first read."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, Protocol, TypeVar

from brain.core.errors import CannotEvaluate
from brain.core.records import Json, from_json, to_json

R = TypeVar("R")

SHARDS = 64
CORRUPT = "ledger-corrupt"


def shard_of(key: str) -> str:
    return f"{zlib.crc32(key.encode(errors='surrogatepass')) % SHARDS:02x}"


def corrupt(path: str, problem: str) -> CannotEvaluate:
    return CannotEvaluate(
        CORRUPT,
        f"the ledger is corrupt ({path}: {problem})",
        "Run `brain doctor --repair` to restore its last readable state.",
    )


class Source(Protocol):
    def shards(self, table: str) -> dict[str, str]:
        """Each shard's name, and a version that changes whenever its content does."""

    def fewest_records(self, table: str) -> int:
        """With fewer, one was lost."""

    def preload(self, table: str) -> None:
        """Every shard is about to be read."""

    def read_shard(self, table: str, shard: str) -> Json: ...


class Table(Generic[R]):
    """A folder of the ledger, and the type of its records."""

    def __init__(self, name: str, kind: type[R], retired: tuple[str, ...] = ()) -> None:
        self.name = name
        self.kind = kind
        self.fields = {*kind.__annotations__, *retired}
        self.decoded: dict[str, tuple[str, Mapping[str, R]]] = {}
        """For each shard, the version that was read last, and its records."""


class Records(Generic[R]):
    def __init__(self, table: Table[R], source: Source, undo: list[Callable[[], object]]) -> None:
        self._table = table
        self._source = source
        self._undo = undo
        self._rows: dict[str, R] = {}
        self._versions: dict[str, str] | None = None
        self._originals: dict[str, R | None] = {}
        self._loaded: set[str] = set()
        self._complete = False

    def shard_versions(self) -> dict[str, str]:
        if self._versions is None:
            self._versions = self._source.shards(self._table.name)
        return self._versions

    def stored_in(self, shard: str) -> Mapping[str, R]:
        """Without the edits made since it was read. One command reads the state several times."""
        version = self.shard_versions().get(shard)
        known, records = self._table.decoded.get(shard, ("", {}))
        if version and version == known:
            return records
        try:
            stored = self._source.read_shard(self._table.name, shard)
            records = {key: from_json(self._table.kind, value) for key, value in stored.items()}
        except ValueError as error:
            raise corrupt(f"{self._table.name}/{shard}.json", str(error)) from None
        self._table.decoded[shard] = (version or "", records)
        return records

    def edited_keys(self) -> list[str]:
        return list(self._originals)

    def get(self, key: str) -> R | None:
        if not self._complete:
            self._load(shard_of(key))
        return self._rows.get(key)

    def values(self) -> list[R]:
        return [record for _, record in self.items()]

    def items(self) -> list[tuple[str, R]]:
        if not self._complete:
            self._source.preload(self._table.name)
            for shard in self.shard_versions():
                self._load(shard)
            self.refuse_a_loss(sum(len(self.stored_in(shard)) for shard in self.shard_versions()))
            self._complete = True
        return list(self._rows.items())

    def put(self, key: str, record: R | None) -> None:
        previous = self.get(key)
        self._originals.setdefault(key, previous)
        self._undo.append(lambda: self._set(key, previous))
        self._set(key, record)

    def delete(self, key: str) -> None:
        self.put(key, None)

    def changed_shards(self) -> dict[str, Json]:
        shards: dict[str, Json] = {}
        for key, original in self._originals.items():
            if (record := self._rows.get(key)) == original:
                continue
            if (name := shard_of(key)) not in shards:
                shards[name] = dict(self._source.read_shard(self._table.name, name))
            shard = shards[name]
            stored = shard.pop(key, {})
            if record is not None:
                # A later release may have added fields. They are not ours to drop.
                known = self._table.fields
                shard[key] = {k: v for k, v in stored.items() if k not in known} | to_json(record)
        return shards

    def refuse_a_loss(self, stored: int) -> None:
        """`stored` is how many records the shards hold between them."""
        if stored < self._source.fewest_records(self._table.name):
            raise corrupt(self._table.name, "a record has been removed")

    def _set(self, key: str, record: R | None) -> None:
        if record is None:
            self._rows.pop(key, None)
        else:
            self._rows[key] = record

    def _load(self, shard: str) -> None:
        if shard not in self._loaded:
            self._rows.update(self.stored_in(shard))
            self._loaded.add(shard)


class State:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._tables: dict[str, Records[Any]] = {}
        self._undo: list[Callable[[], object]] = []

    def __getitem__(self, table: Table[R]) -> Records[R]:
        if table.name not in self._tables:
            self._tables[table.name] = Records(table, self._source, self._undo)
        return self._tables[table.name]

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        self._undo.clear()
        try:
            yield
        except Exception:
            while self._undo:
                self._undo.pop()()
            raise

    def changed_shards(self) -> dict[tuple[str, str], Json]:
        return {
            (table, shard): records
            for table, rows in self._tables.items()
            for shard, records in rows.changed_shards().items()
        }
