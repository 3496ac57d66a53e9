"""Deciding a batch of operations into one commit that nobody has seen yet."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from brain.core import clock
from brain.core.events import Event
from brain.git.authoring import write_commit
from brain.git.repository import Repository
from brain.ledger.log import commit_message
from brain.ledger.operations import Operation, Outcome, Reducer, Renderer, Turn, decide
from brain.ledger.state import State
from brain.ledger.store import Snapshot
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
        files = snapshot.files_after(state) | self.renderer(state, now)
        applied = [key for key, outcome in outcomes.items() if not outcome.failure]
        message = commit_message(events, applied, os.urandom(8).hex())
        return Draft(write_commit(self.repo, DRAFT, footing.parents, files, message), outcomes)
