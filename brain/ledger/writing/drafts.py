"""Deciding a batch of operations into one commit that nobody has seen yet."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from brain.core import clock
from brain.core.events import Event
from brain.core.records import Json
from brain.git.authoring import write_commit
from brain.git.repository import Repository
from brain.ledger.log import commit_message
from brain.ledger.operations import (
    JOIN,
    MIGRATE,
    NOT_JOINED,
    Operation,
    Outcome,
    Reducer,
    Renderer,
    Transaction,
    decide,
)
from brain.ledger.refs import DRAFT, CommitBase
from brain.ledger.snapshot import Snapshot, sequence_or_zero
from brain.ledger.state import State, shard_of
from brain.ledger.writing.encoding import files_of_write
from brain.ledger.writing.screening import SOMETHING_WITHHELD, screened


class Draft(NamedTuple):
    commit: str | None
    """The footing's own base, if nothing changed."""
    outcomes: dict[str, Outcome]


class Drafter(NamedTuple):
    repo: Repository
    reducer: Reducer
    renderer: Renderer

    def draft(
        self, commit_base: CommitBase, operations: Sequence[Operation], note: str = ""
    ) -> Draft:
        """A `note` is logged, and makes a commit even if no record changes."""
        snapshot = Snapshot(self.repo, commit_base.base)
        snapshot.refuse_a_revert()
        state = State(snapshot)
        now = clock.now()
        events = [Event("ledger.repaired", now, "", note)] if note else []
        outcomes = {}
        for given in (*snapshot.migrations(), *commit_base.joins, *operations):
            # A join carries records that were screened when they were written, and may be signed.
            operation = given if given.kind in (JOIN, MIGRATE) else screened(given)
            transaction = Transaction(state, operation, now, preview=False)
            transaction.findings += [] if operation == given else [SOMETHING_WITHHELD]
            outcomes[operation.id] = decide(self.reducer, transaction)
            events += transaction.events
        outcomes.pop(MIGRATE, None)
        if not (events or state.changed_shards() or commit_base.joins):
            return Draft(commit_base.base, outcomes)
        shards = state.changed_shards()
        for join in commit_base.joins:
            for table in outcomes[join.id].data.get(NOT_JOINED, ()):
                _copy_records(snapshot, shards, table, join.arguments["records"][table])
        # A commit must outnumber all its parents, or a clone at one would take it for older.
        sequence = 1 + max((sequence_or_zero(self.repo, p) for p in commit_base.parents), default=0)
        files = files_of_write(
            sequence, snapshot.counts_after(shards), shards, self.renderer(state, now)
        )
        applied = [key for key, outcome in outcomes.items() if not outcome.failure]
        message = commit_message(events, applied, os.urandom(4).hex())
        return Draft(write_commit(self.repo, DRAFT, commit_base.parents, files, message), outcomes)


def _copy_records(
    snapshot: Snapshot, shards: dict[tuple[str, str], Json], table: str, records: Json
) -> None:
    for key, record in records.items():
        place = (table, shard_of(key))
        shard = shards[place] if place in shards else snapshot.read_shard(*place)
        shards[place] = {k: row for k, row in (shard | {key: record}).items() if row is not None}
