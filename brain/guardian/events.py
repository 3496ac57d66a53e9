"""The catalogues of every module and add-on, and the events that a diff produces."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import metadata
from typing import Any, NamedTuple

from brain.claims.catalogue import CLAIMS
from brain.context.catalogue import CONTEXT, entry_events
from brain.context.library import Library
from brain.core.changes import Change
from brain.core.errors import CannotEvaluate
from brain.core.events import FILES, TEXT, Catalogue, Event, EventType
from brain.core.findings import WARNING, Finding
from brain.core.scopes import Scope
from brain.decisions.catalogue import DECISIONS
from brain.guardian.documents import read_documents, template_of
from brain.guardian.layout import split_mission_path
from brain.guardian.pack.model import REPORT
from brain.guardian.packs import Rulebook

ENTRY_POINTS = "git_brain.events"

GUARDIAN = Catalogue(
    "guardian",
    (
        EventType(
            "document.changed",
            "A mission's document is added, modified or deleted",
            dict.fromkeys(("mission", "document", "path", "change"), TEXT),
        ),
        EventType(
            "task.reported",
            "A change has a task's finished report",
            {"mission": TEXT, "task": TEXT},
        ),
        EventType(
            "mode.changed",
            "A mission is seen in another mode on the default branch",
            {"mission": TEXT, "from": TEXT, "to": TEXT},
        ),
    ),
)
LEDGER_EVENTS = frozenset({"mode.changed", *(t.name for t in (*CLAIMS.types, *DECISIONS.types))})


class Registry(NamedTuple):
    catalogues: list[Catalogue]
    findings: list[Finding]

    @property
    def types(self) -> dict[str, EventType]:
        return {kind.name: kind for catalogue in self.catalogues for kind in catalogue.types}


@cache
def registry() -> Registry:
    """One broken add-on is reported and left out; a pack that needs it then fails validation."""
    found = Registry([FILES, CLAIMS, DECISIONS, CONTEXT, GUARDIAN], [])
    for point in sorted(metadata.entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        try:
            offered = point.load()
            catalogue = Catalogue(*(offered() if callable(offered) else offered))
            if taken := sorted({kind.name for kind in catalogue.types} & found.types.keys()):
                raise ValueError(f"{taken[0]} is already declared")
            found.catalogues.append(catalogue)
        except Exception as error:
            message = f"the add-on {point.name} was left out ({type(error).__name__}: {error})"
            found.findings.append(Finding("bad-add-on", WARNING, message, "Mend or uninstall it."))
    return found


def diff_events(
    rulebook: Rulebook | None, library: Library, changes: Sequence[Change]
) -> list[Event]:
    """`library` holds the files as the change leaves them."""
    produced: list[tuple[str, Mapping[str, Any]]] = []
    for catalogue in registry().catalogues:
        try:
            produced += catalogue.produce(changes, library.files.read) if catalogue.produce else ()
        except Exception as error:
            message = f"the add-on {catalogue.provider} failed ({type(error).__name__}: {error})"
            raise CannotEvaluate("bad-add-on", message, "Mend or uninstall it.") from None
    produced += entry_events(library, changes)
    for change in changes if rulebook else ():
        produced += _document_events(rulebook, library, change) if rulebook else ()
    return [Event(kind, 0.0, "", _summary(data), data) for kind, data in produced]


def _document_events(
    rulebook: Rulebook, library: Library, change: Change
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    mission, inside = split_mission_path(rulebook.brain_folder, change.path) or ("", "")
    for name, kind in rulebook.pack.documents.items() if mission else ():
        if not Scope.parse(kind.path).covers(inside):
            continue
        about = {"mission": mission, "document": name, "path": change.path, "change": change.kind}
        yield "document.changed", about
        if name == REPORT and library.files.is_file(change.path):
            content = {inside: library.files.read(change.path)}
            for report in read_documents(kind, template_of(kind, rulebook.texts), content):
                if not report.problems:
                    yield "task.reported", {"mission": mission, "task": report.task}


def _summary(data: Mapping[str, Any]) -> str:
    return " ".join(map(str, data.values()))
