"""The state as this clone knows it, without the network or a lock."""

from typing import TYPE_CHECKING

from brain.core import files
from brain.git.repository import Repository
from brain.ledger.state import State
from brain.ledger.store import Snapshot
from brain.ledger.tips import Tips

if TYPE_CHECKING:
    from brain.ledger.operations import Reducer

OUTBOX = "outbox"


def read_state(repo: Repository, tips: Tips, reducer: "Reducer") -> State:
    """The last known tip, with the outbox played on top."""
    # Outbox first: a write that is published meanwhile is then seen twice, not missed.
    deferred = []
    if files.list_folder(repo.clone_file(OUTBOX)):
        from brain.ledger.spool import Spool

        deferred = Spool(repo).deferred()
    footing = tips.footing(tips.confirmed())
    state = State(Snapshot(repo, footing.base))
    for operation in (*footing.joins, *deferred):
        from brain.ledger.operations import Turn, decide

        decide(reducer, Turn(state, operation, operation.at, preview=True))
    return state
