"""The events that decisions write to the ledger, for packs to bind."""

from brain.core.events import TEXT, Catalogue, EventType

DECISIONS = Catalogue(
    "decisions",
    (
        EventType(
            "card.answered",
            "A human answers a card",
            {"mission": TEXT, "card": TEXT, "answer": TEXT},
        ),
    ),
)
