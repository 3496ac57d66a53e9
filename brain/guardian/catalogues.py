"""Every event that a pack may bind: ours, and those of add-ons."""

from functools import cache
from importlib import metadata
from typing import NamedTuple

from brain.claims.catalogue import CLAIMS
from brain.context.catalogue import CONTEXT
from brain.core.events import FILES, TEXT, Catalogue, EventType
from brain.core.findings import WARNING, Finding
from brain.decisions.catalogue import DECISIONS
from brain.ledger.catalogue import LEDGER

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
        EventType("binding.fired", "A binding is set off", {"mission": TEXT, "binding": TEXT}),
        EventType(
            "binding.notified", "A binding gives its notice", {"mission": TEXT, "message": TEXT}
        ),
        EventType(
            "mode.changed",
            "A mission is seen in another mode on the default branch",
            {"mission": TEXT, "from": TEXT, "to": TEXT},
        ),
    ),
)


LEDGER_EVENTS = frozenset(
    {"mode.changed", "binding.fired", "binding.notified"}
    | {kind.name for catalogue in (CLAIMS, DECISIONS, LEDGER) for kind in catalogue.types}
)


class Registry(NamedTuple):
    catalogues: list[Catalogue]
    findings: list[Finding]

    @property
    def types(self) -> dict[str, EventType]:
        return {kind.name: kind for catalogue in self.catalogues for kind in catalogue.types}


@cache
def registry() -> Registry:
    """One broken add-on is reported and left out; a pack that needs it then fails validation."""
    found = Registry([FILES, CLAIMS, DECISIONS, CONTEXT, GUARDIAN, LEDGER], [])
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
