"""The events that a diff produces."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from brain.context.catalogue import entry_events
from brain.context.verifier import EntryVerifier
from brain.core.changes import Change
from brain.core.errors import CannotEvaluate
from brain.core.events import Event
from brain.core.scopes.scope import Scope
from brain.guardian.catalogues import registry
from brain.guardian.documents import finished_reports
from brain.guardian.folders import content_of
from brain.guardian.layout import split_mission_path
from brain.guardian.pack.model import REPORT
from brain.guardian.packs import ValidPack


def diff_events(
    valid_pack: ValidPack | None, verifier: EntryVerifier, changes: Sequence[Change]
) -> list[Event]:
    """`verifier` holds the files as the change leaves them."""
    produced: list[tuple[str, Mapping[str, Any]]] = []
    read = partial(content_of, verifier.files)
    for catalogue in registry().catalogues:
        try:
            produced += catalogue.produce(changes, read) if catalogue.produce else ()
        except Exception as error:
            message = f"the add-on {catalogue.provider} failed ({type(error).__name__}: {error})"
            raise CannotEvaluate("bad-add-on", message, "Mend or uninstall it.") from None
    produced += entry_events(verifier, changes)
    for change in changes if valid_pack else ():
        produced += _document_events(valid_pack, verifier, change) if valid_pack else ()
    return [Event(kind, 0.0, "", _summary(data), data) for kind, data in produced]


def _document_events(
    valid_pack: ValidPack, verifier: EntryVerifier, change: Change
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    mission, inside = split_mission_path(valid_pack.brain_folder, change.path) or ("", "")
    for name, kind in valid_pack.pack.documents.items() if mission else ():
        if not Scope.parse(kind.path).covers(inside):
            continue
        about = {"mission": mission, "document": name, "path": change.path, "change": change.kind}
        yield "document.changed", about
        if name == REPORT and verifier.files.is_file(change.path):
            content = {inside: content_of(verifier.files, change.path)}
            for task in finished_reports(valid_pack.pack, valid_pack.texts, content):
                yield "task.reported", {"mission": mission, "task": task}


def _summary(data: Mapping[str, Any]) -> str:
    return " ".join(map(str, data.values()))
