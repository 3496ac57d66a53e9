"""Folders of small records through which the processes of one clone pass writes."""

import contextlib
import json
import os
from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from brain.core import clock, files
from brain.core.errors import CannotEvaluate
from brain.core.records import from_json, to_json
from brain.git.repository import Repository
from brain.ledger.operations import Operation, Outcome

R = TypeVar("R")


class Attempt(NamedTuple):
    """Recorded before a push, because a push can land while its answer is lost."""

    commit: str
    base: str | None
    outcomes: Mapping[str, Outcome]


class RecordFolder(Generic[R]):
    def __init__(self, folder: str, kind: type[R], prefix: str = "") -> None:
        self._folder = folder
        self._prefix = prefix
        self._kind = kind

    def put(self, key: str, record: R) -> None:
        files.write_atomically(self._path(key), json.dumps(to_json(record)).encode())

    def get(self, key: str) -> R | None:
        data = files.read_bytes(self._path(key))
        try:
            return None if data is None else from_json(self._kind, json.loads(data))
        except ValueError as error:
            raise CannotEvaluate(
                "outbox-corrupt",
                f"this pending write cannot be read ({error})",
                "Delete the file, then check `brain status` for what it would have done.",
                path=self._path(key),
            ) from None

    def keys(self) -> list[str]:
        names = (name.rpartition("-") for name in files.list_folder(self._folder))
        own = (name for prefix, dash, name in names if prefix + dash == self._prefix)
        return [name.removesuffix(".json") for name in own if name.endswith(".json")]

    def values(self) -> list[R]:
        """One that goes between the listing and the reading may have been replaced."""
        while None in (records := list(map(self.get, keys := self.keys()))) and keys != self.keys():
            pass
        return [record for record in records if record is not None]

    def remove(self, key: str) -> None:
        files.remove(self._path(key))

    def touch(self, key: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.utime(self._path(key))

    def age(self, key: str) -> float:
        """By the file system's clock, which on a network share may not be this machine's."""
        try:
            os.utime(self._folder)
            return os.path.getmtime(self._folder) - os.path.getmtime(self._path(key))
        except FileNotFoundError:
            return float("inf")

    def sweep(self, older_than: float) -> None:
        for key in self.keys():
            if self.age(key) > older_than:
                self.remove(key)

    def _path(self, key: str) -> str:
        return os.path.join(self._folder, f"{self._prefix}{key}.json")


class Spool:
    def __init__(self, repo: Repository) -> None:
        self.waiting = RecordFolder(repo.clone_file("waiting"), Operation)
        """Writes whose process is waiting for an outcome."""
        self.outcomes = RecordFolder(repo.clone_file("outcomes"), Outcome)
        self.outbox = RecordFolder(repo.clone_file(OUTBOX), Operation)
        """Writes already acknowledged, which the remote has yet to see."""
        self.kept = RecordFolder(repo.clone_file(OUTBOX), Operation, "kept-")
        """Writes that bind only this clone, and are never sent. The shell's shortcut sees them."""
        self.attempts = RecordFolder(repo.clone_file("attempts"), Attempt)

    def deferred(self) -> list[Operation]:
        return sorted(self.outbox.values(), key=lambda operation: (operation.place, operation.at))

    def defer(self, operation: Operation, instead_of: Operation | None = None) -> None:
        place = 1 + max((earlier.place for earlier in self.outbox.values()), default=0)
        place = instead_of.place if instead_of else place
        self.outbox.put(operation.id, operation._replace(deferred=True, place=place))
        if instead_of:
            self.outbox.remove(instead_of.id)

    def finish(self, operation_id: str, outcome: Outcome) -> None:
        self.answer(operation_id, outcome)
        self.outbox.remove(operation_id)

    def answer(self, operation_id: str, outcome: Outcome) -> None:
        if self.waiting.get(operation_id):
            self.outcomes.put(operation_id, outcome)
            self.waiting.remove(operation_id)


def new_operation(kind: str, caller: object, arguments: Mapping[str, Any]) -> Operation:
    return Operation(os.urandom(8).hex(), kind, clock.now(), to_json(caller), to_json(arguments))


OUTBOX = "outbox"
