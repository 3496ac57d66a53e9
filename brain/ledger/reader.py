"""The state as this clone knows it, without the network or a lock."""

from brain.git.repository import Repository
from brain.ledger.operations import Reducer, Transaction, decide
from brain.ledger.queues import Spool
from brain.ledger.refs import LedgerRefs
from brain.ledger.snapshot import Snapshot
from brain.ledger.state import State


def read_state(repo: Repository, refs: LedgerRefs, reducer: "Reducer") -> State:
    """The last known tip, with the outbox and the clone's own writes played on top."""
    # Outbox first: a write that is published meanwhile is then seen twice, not missed.
    deferred = [*Spool(repo).deferred(), *Spool(repo).kept.values()]
    commit_base = refs.commit_base(refs.confirmed())
    state = State(snapshot := Snapshot(repo, commit_base.base))
    for operation in (*snapshot.migrations(), *commit_base.joins, *deferred):
        decide(reducer, Transaction(state, operation, operation.at, preview=True))
    return state
