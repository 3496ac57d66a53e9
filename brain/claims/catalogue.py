"""The events that the rules of claims write to the ledger, for packs to bind."""

from brain.core.events import TEXT, TEXTS, Catalogue, EventType

_CLAIM = {"session": TEXT, "scopes": TEXTS}

CLAIMS = Catalogue(
    "claims",
    (
        EventType("claim.granted", "A session gets scopes", _CLAIM),
        EventType("claim.shared", "The lines behind shared claims change", _CLAIM),
        EventType(
            "claim.would_stop",
            "A change would have been refused, were claims enforced",
            {"session": TEXT, "step": TEXT, "code": TEXT, "path": TEXT},
        ),
        EventType("claim.queued", "A session waits for scopes", _CLAIM),
        EventType("claim.renewed", "A claim gets its full time again", _CLAIM),
        EventType("claim.released", "A claim is freed", _CLAIM),
        EventType("claim.landing", "A claim is released with commits still to land", _CLAIM),
        EventType("claim.landed", "A claim's commits reach the default branch", _CLAIM),
        EventType("claim.expired", "A claim runs out", _CLAIM),
        EventType("claim.taken_over", "A stale claim gives way to another", _CLAIM),
        EventType(
            "claim.inherited", "A worktree's next session takes on its landing claim", _CLAIM
        ),
        EventType("claim.evicted", "A claim is released by someone else", _CLAIM),
        EventType("claim.preempted", "A holder loses a contest", _CLAIM),
        EventType("claim.contest_lost", "A challenger loses a contest", _CLAIM),
        EventType("claim.handed_off", "Claims move to another session", _CLAIM | {"to": TEXT}),
        EventType(
            "work.handed_back", "A landing refuses a branch", {"branch": TEXT, "reason": TEXT}
        ),
        EventType("task.added", "A task joins the backlog", {"task": TEXT}),
        EventType("task.taken", "Some work takes a task of the backlog", {"task": TEXT}),
        EventType("task.ended", "Such a task is done or cancelled", {"task": TEXT, "how": TEXT}),
        EventType("signal.sent", "A signal is sent", {"id": TEXT}),
        EventType("signal.delivered", "A session reads a signal", {"id": TEXT}),
        EventType("signal.archived", "Old signals leave the live state"),
        EventType("session.started", "A session starts", {"session": TEXT}),
        EventType("session.ended", "A session ends", {"session": TEXT}),
        EventType(
            "task.dispatched",
            "A task is given to a session, or taken by it",
            _CLAIM | {"mission": TEXT, "task": TEXT},
        ),
    ),
)
