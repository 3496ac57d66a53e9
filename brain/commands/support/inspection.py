"""Why each binding does or does not match one event."""

from typing import Any

from typing_extensions import TypedDict

from brain.core.events import Event
from brain.core.text import one_line
from brain.guardian import bindings
from brain.guardian.pack.model import Binding, Pack


class BindingVerdict(TypedDict):
    id: str
    result: str
    """`match`, `miss`, `error`, or `invalid` for a binding that the validator refuses."""
    reasons: list[str]
    effect: str | None


class Inspected(TypedDict):
    type: str
    data: dict[str, Any]
    bindings: list[BindingVerdict]


def inspect(pack: Pack, event: Event) -> Inspected:
    verdicts = [_verdict(binding, event) for binding in pack.event_policy]
    return Inspected(type=event.type, data=dict(event.data), bindings=verdicts)


def lines(inspected: Inspected) -> list[str]:
    fields = ", ".join(f"{name}={value}" for name, value in inspected["data"].items())
    shown = [f"{inspected['type']} ({fields})"]
    for verdict in inspected["bindings"]:
        effect = f", {verdict['effect']}" if verdict["effect"] else ""
        shown += [f"- {verdict['id']}: {verdict['result']}{effect}"]
        shown += [f"    {reason}" for reason in verdict["reasons"]]
    return list(map(one_line, shown))


def _verdict(binding: Binding, event: Event) -> BindingVerdict:
    result, reasons = bindings.explain(binding, event)
    notice = bindings.Match(binding, [event]).text(binding.notify)
    effect = f"opens the card {binding.card}" if binding.card else notice and f"notifies: {notice}"
    shown = (effect or "is recorded for event gates") if result == "match" else None
    return BindingVerdict(id=binding.id, result=result, reasons=list(reasons), effect=shown)
