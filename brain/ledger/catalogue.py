"""The events of the ledger's own upkeep, by a clone or by the supervisor, for packs to bind."""

from brain.core.events import BOOLEAN, TEXT, TEXTS, Catalogue, EventType

LEDGER = Catalogue(
    "ledger",
    (
        EventType("ledger.imported", "A hand-kept index is imported"),
        EventType("ledger.joined", "The writes of another history are carried over"),
        EventType("ledger.probed", "A clone checks that it may write"),
        EventType("ledger.repaired", "The ledger is restored"),
        EventType("operation.dropped", "A write that was made offline is refused"),
        EventType("record.removed", "A record that no rule explains is removed", {"id": TEXT}),
        EventType("supervisor.ran", "A pass of the supervisor has something to record"),
        EventType(
            "conflict.predicted",
            "Two branches will not merge",
            {"branches": TEXTS, "files": TEXTS, "can_combine": BOOLEAN},
        ),
    ),
)
