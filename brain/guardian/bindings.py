"""Which of a pack's bindings some events set off. Pure."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from brain.core.events import Event
from brain.core.findings import ERROR, Finding
from brain.core.text import listed
from brain.guardian.pack import predicates
from brain.guardian.pack.model import Binding, Pack, fill


class Match(NamedTuple):
    binding: Binding
    events: list[Event]

    def text(self, template: str, **known: str) -> str:
        """Several events make one sentence, in which a field lists its values."""
        names = {name for event in self.events for name in event.data}
        values = {
            name: listed(fill("{it}", {"it": event.data.get(name)}) for event in self.events)
            for name in names
        }
        return fill(template, {**known, **values})


def explain(binding: Binding, event: Event) -> predicates.PredicateResult:
    if binding.event != event.type:
        return predicates.PredicateResult("miss", (f"it is bound to {binding.event}",))
    verdict = predicates.check(binding.where, event.data)
    return verdict._replace(reasons=verdict.reasons or (f"it takes every {event.type}",))


def match(pack: Pack, events: Sequence[Event]) -> tuple[list[Match], list[Finding]]:
    """A predicate that cannot be checked is an error, never a miss."""
    matches, errors = [], []
    for binding in pack.event_policy:
        verdicts = [(e, explain(binding, e)) for e in events if e.type == binding.event]
        if hits := [event for event, verdict in verdicts if verdict.result == "match"]:
            matches.append(Match(binding, hits))
        errors += [_error(binding, v.reasons) for _, v in verdicts if v.result == "error"][:1]
    return matches, errors


def _error(binding: Binding, reasons: Iterable[str]) -> Finding:
    message = f"the binding {binding.id} cannot judge a {binding.event}: {'; '.join(reasons)}"
    return Finding("binding-error", ERROR, message, "Mend the binding, or what makes that event.")
