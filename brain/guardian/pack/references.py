"""Every name that is used is defined, and every definition is used."""

from collections.abc import Iterator
from typing import NamedTuple

from brain.guardian.pack.model import BUILT_IN_SUBJECTS, EVERY, REPORT, SCOPE, TASK, Pack
from brain.guardian.pack.report import Diagnostics, Place
from brain.guardian.pack.structure import PartialPack

_NOUNS = {
    "documents": "document",
    "gates": "gate",
    "modes": "mode",
    "cards": "card",
    "event_policy": "binding",
}
# For each section: those that can use its definitions, and how to use one.
_USERS = {
    "gates": (("gates", "transitions", "merge"), "Name it in a transition or in `merge`"),
    "cards": (("gates", "event_policy"), "Name it in a gate or a binding"),
    "documents": (("gates", "cards", "roles", "modes"), "Name it in a gate, a card or a role"),
    "event_policy": (("gates", "event_policy"), "Give it a `card` or `notify`, or an event gate"),
}


class _Use(NamedTuple):
    section: str
    name: str
    place: Place
    keywords: tuple[str, ...] = ()
    """What may stand there instead of a name."""
    implied_by: str = ""


def check_references(draft: PartialPack, report: Diagnostics) -> None:
    uses = list(_uses(draft))
    for use in uses:
        known = draft.names[use.section]
        if known is None or use.name in known or use.name in use.keywords:
            continue
        noun = _NOUNS[use.section]
        if use.implied_by:
            message = f"{use.implied_by} needs a {noun} named `{use.name}`"
            hint = f"Define it under `{use.section}`."
        else:
            message = f"there is no {noun} named `{use.name}`"
            choices = [*known, *use.keywords] if use.keywords else known
            hint = report.suggest(use.name, choices, f"A new {noun} goes under `{use.section}`.")
        report.error("unknown-reference", use.place, message, hint)
    _check_answers(draft, report)
    _check_reserved_names(draft.pack, report)
    _check_unused(draft, {(use.section, use.name) for use in uses}, report)


def _uses(draft: PartialPack) -> Iterator[_Use]:
    pack = draft.pack
    if draft.is_whole("initial"):
        yield _Use("modes", pack.initial, ("initial",))
    yield from _uses_in_gates(pack)
    for name, mode in pack.modes.items():
        if mode.dispatch:
            yield _Use("documents", TASK, ("modes", name, "dispatch"), implied_by="dispatch")
    for index, transition in enumerate(pack.transitions):
        yield _Use("modes", transition.source, ("transitions", index, "from"))
        yield _Use("modes", transition.target, ("transitions", index, "to"))
        yield from _each("gates", transition.gates, ("transitions", index, "gates"))
    yield from _each("gates", pack.merge, ("merge",))
    for name, role in pack.roles.items():
        yield from _each("documents", role.write, ("roles", name, "write"), SCOPE)
    for name in pack.tool_policy.mode_tools:
        yield _Use("modes", name, ("tool_policy", "mode_tools", name), (EVERY,))
    for index, binding in enumerate(pack.event_policy):
        if binding.card:
            yield _Use("cards", binding.card, ("event_policy", index, "card"))
    for name, card in pack.cards.items():
        yield _Use("documents", card.subject, ("cards", name, "subject"), BUILT_IN_SUBJECTS)
    for index, layer in enumerate(pack.layers):
        yield from _each("modes", layer.modes, ("layers", index, "modes"))


def _uses_in_gates(pack: Pack) -> Iterator[_Use]:
    for name, gate in pack.gates.items():
        place = ("gates", name, gate.kind)
        if gate.document:
            yield _Use("documents", gate.document, place)
        elif gate.card:
            yield _Use("cards", gate.card, place)
        elif gate.event:
            yield _Use("event_policy", gate.event, place)
        elif gate.tasks:
            for document in (TASK, REPORT):
                yield _Use("documents", document, place, implied_by="a `tasks` gate")
        else:
            yield from _each("gates", gate.any, place)


def _each(section: str, names: tuple[str, ...], place: Place, *keywords: str) -> Iterator[_Use]:
    return (_Use(section, name, (*place, index), keywords) for index, name in enumerate(names))


def _check_answers(draft: PartialPack, report: Diagnostics) -> None:
    for name, gate in draft.pack.gates.items():
        card = draft.pack.cards.get(gate.card)
        if card and gate.answer and gate.answer not in card.options and draft.is_whole("cards"):
            report.error(
                "unknown-reference",
                ("gates", name, "answer"),
                f"the card `{gate.card}` has no option `{gate.answer}`",
                report.suggest(gate.answer, card.options),
            )


def _check_reserved_names(pack: Pack, report: Diagnostics) -> None:
    subjects = {card.subject for card in pack.cards.values()}
    reserved = [
        ("modes", EVERY, "every mode", pack.modes),
        ("documents", SCOPE, "the paths of a task", pack.documents),
        *(
            ("documents", subject, f"the whole {subject} to a card", pack.documents)
            for subject in BUILT_IN_SUBJECTS
            if subject in subjects
        ),
    ]
    for section, name, meaning, defined in reserved:
        if name in defined:
            hint = f"Give this {_NOUNS[section]} another name."
            report.error(
                "duplicate-key", (section, name), f"`{name}` already means {meaning}", hint
            )


def _check_unused(draft: PartialPack, used: set[tuple[str, str]], report: Diagnostics) -> None:
    pack = draft.pack
    definitions: list[tuple[str, str, str | int]] = [
        *(("gates", name, name) for name in pack.gates),
        *(("cards", name, name) for name in pack.cards),
        *(("documents", name, name) for name in pack.documents),
        *(
            ("event_policy", binding.id, index)
            for index, binding in enumerate(pack.event_policy)
            if not (binding.card or binding.notify)
        ),
    ]
    for section, name, key in definitions:
        users, how_to_use = _USERS[section]
        if (section, name) not in used and name not in report.meant and draft.is_whole(*users):
            message = f"nothing uses the {_NOUNS[section]} `{name}`"
            report.warn(
                "unused-definition", (section, key), message, f"{how_to_use}, or remove it."
            )
