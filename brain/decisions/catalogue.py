"""The events that decisions write to the ledger, for packs to bind."""

from brain.core.events import TEXT, Catalogue, EventType

DECISIONS = Catalogue(
    "decisions",
    (
        EventType("decision.opened", "A human is asked", {"id": TEXT}),
        EventType("decision.escalated", "A question is sent to the chat", {"id": TEXT}),
        EventType("decision.deferred", "A human puts a question off", {"id": TEXT}),
        EventType("decision.answered", "A human answers", {"id": TEXT}),
        EventType("decision.expired", "A question runs out unanswered", {"id": TEXT}),
        EventType("decision.withdrawn", "A question no longer applies", {"id": TEXT}),
        EventType(
            "card.answered",
            "A human answers a card",
            {"mission": TEXT, "card": TEXT, "answer": TEXT},
        ),
    ),
)
