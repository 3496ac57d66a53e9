"""Deciding a batch of operations into one commit that nobody has seen yet."""

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from brain.core import clock
from brain.core.errors import CannotEvaluate
from brain.core.events import Event
from brain.core.records import Json
from brain.git.authoring import write_commit
from brain.git.repository import Repository
from brain.ledger.log import commit_message
from brain.ledger.operations import NOT_JOINED, Operation, Outcome, Reducer, Renderer, Turn, decide
from brain.ledger.state import State, shard_of
from brain.ledger.store import Snapshot, one_record_a_line
from brain.ledger.tips import DRAFT, Footing


class Draft(NamedTuple):
    commit: str | None
    """The footing's own base, if nothing changed."""
    outcomes: dict[str, Outcome]


class Drafter(NamedTuple):
    repo: Repository
    reducer: Reducer
    renderer: Renderer

    def draft(self, footing: Footing, operations: Sequence[Operation], note: str = "") -> Draft:
        """A `note` is logged, and makes a commit even if no record changes."""
        snapshot = Snapshot(self.repo, footing.base)
        state = State(snapshot)
        now = clock.now()
        events = [Event("ledger.repaired", now, "", note)] if note else []
        outcomes = {}
        for operation in (*footing.joins, *operations):
            turn = Turn(state, operation, now, preview=False)
            outcomes[operation.id] = decide(self.reducer, turn)
            events += turn.events
        if not (events or state.changed_shards() or footing.joins):
            return Draft(footing.base, outcomes)
        snapshot.sequence = max([snapshot.sequence, *map(self._sequence, footing.parents[1:])])
        files = snapshot.files_after(state) | self.renderer(state, now)
        for join in footing.joins:
            for table in outcomes[join.id].data.get(NOT_JOINED, ()):
                _copy_records(snapshot, files, table, join.arguments["records"][table])
        applied = [key for key, outcome in outcomes.items() if not outcome.failure]
        message = commit_message(events, applied, os.urandom(8).hex())
        return Draft(write_commit(self.repo, DRAFT, footing.parents, files, message), outcomes)

    def _sequence(self, parent: str) -> int:
        """A commit must outnumber all its parents, or a clone at one would take it for older."""
        try:
            return Snapshot(self.repo, parent).sequence
        except CannotEvaluate:
            return 0


def _copy_records(
    snapshot: Snapshot, files: dict[str, bytes | None], table: str, records: Json
) -> None:
    for key, record in records.items():
        path = f"{table}/{shard_of(key)}.json"
        if path in files:
            shard = json.loads(files[path] or "{}")
        else:
            shard = snapshot.read_shard(table, shard_of(key))
        kept = {name: row for name, row in (shard | {key: record}).items() if row is not None}
        files[path] = one_record_a_line(kept) if kept else None
