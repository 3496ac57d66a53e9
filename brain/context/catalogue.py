"""What a diff does to entries, for packs to bind."""

from collections.abc import Iterator, Sequence

from brain.context.layout import is_foreign, skills_over
from brain.context.verifier import EntryVerifier
from brain.core.changes import Change
from brain.core.events import TEXT, Catalogue, EventType
from brain.core.records import Json

CONTEXT = Catalogue(
    "context",
    (
        EventType(
            "context.changed",
            "An entry is added, modified or deleted",
            {"path": TEXT, "change": TEXT, "status": TEXT},
        ),
        EventType("context.tampered", "A changed entry does not verify", {"path": TEXT}),
    ),
)


def entry_events(verifier: EntryVerifier, changes: Sequence[Change]) -> Iterator[tuple[str, Json]]:
    touched: dict[str, str] = {}
    for change in changes:
        for skill in skills_over(change.path, verifier.files.exists):
            touched.setdefault(skill, "modified")
        if verifier.is_native(change.path) or is_foreign(change.path):
            touched[change.path] = change.kind
    for path, kind in touched.items():
        status = "absent" if kind == "deleted" else verifier.inspect(path).status
        yield "context.changed", {"path": path, "change": kind, "status": status}
        if status == "tampered":
            yield "context.tampered", {"path": path}
