"""What a change to the pack grants or removes, in terms of its effect rather than its text."""

import contextlib
import json
from collections.abc import Iterator
from typing import NamedTuple

from typing_extensions import TypedDict

from brain.claims.model import ROLES
from brain.core.errors import BadInput
from brain.core.fingerprints import fingerprint
from brain.guardian import scenarios
from brain.guardian.pack.model import Pack
from brain.guardian.packs import ValidPack


class Clause(NamedTuple):
    kind: str
    text: str
    permits: bool
    """A permission, as against a requirement."""


class DifferenceJson(TypedDict):
    kind: str
    change: str
    text: str
    relaxes: bool


class FlipJson(TypedDict):
    scenario: str
    changes: list[str]


class Compared(TypedDict):
    differences: list[DifferenceJson]
    flips: list[FlipJson]


def compare(old: ValidPack | None, new: ValidPack | None) -> Compared:
    flips = _flips(old, new) if old and new else []
    return Compared(differences=_differences(old, new), flips=flips)


def _differences(old: ValidPack | None, new: ValidPack | None) -> list[DifferenceJson]:
    """Those that relax the pack come first."""
    before, after = (dict.fromkeys(_clauses(each) if each else ()) for each in (old, new))
    removed = [
        DifferenceJson(kind=c.kind, change="removed", text=c.text, relaxes=not c.permits)
        for c in before
        if c not in after
    ]
    added = [
        DifferenceJson(kind=c.kind, change="added", text=c.text, relaxes=c.permits and bool(old))
        for c in after
        if c not in before
    ]
    return sorted(removed + added, key=lambda difference: not difference["relaxes"])


def _flips(old: ValidPack, new: ValidPack) -> list[FlipJson]:
    """The old pack's scenarios run too, so that deleting or editing one hides nothing."""
    found: dict[str, list[str]] = {}
    for source in (old, new):
        for name, path in scenarios.saved_scenarios(source).items():
            with contextlib.suppress(BadInput):  # replaying reports it
                scenario = scenarios.read_scenario(source, path)
                before, after = (scenarios.dry_run(each, scenario).result for each in (old, new))
                if changes := scenarios.mismatches(before, after):
                    found.setdefault(name, changes)
    return [FlipJson(scenario=name, changes=changes) for name, changes in sorted(found.items())]


def _clauses(valid_pack: ValidPack) -> Iterator[Clause]:
    pack = valid_pack.pack
    if pack.blocks:
        yield Clause("status", "failing gates block", False)
    yield from (Clause("governs", f"{glob} is governed", False) for glob in pack.governs)
    yield from _permissions(pack)
    yield from (Clause("gate", f"landing needs {name}", False) for name in pack.merge)
    for step in pack.transitions:
        way = f"{step.source} -> {step.target}"
        yield Clause("transition", way, True)
        yield from (Clause("gate", f"{way} needs {name}", False) for name in step.gates)
    definitions = {
        "gate": pack.gates.items(),
        "document": pack.documents.items(),
        "card": pack.cards.items(),
        "binding": [(binding.id, binding) for binding in pack.event_policy],
        "layer": [(layer.file, layer) for layer in pack.layers],
    }
    for kind, named in definitions.items():
        for name, definition in named:
            terms = definition.model_dump(
                exclude_defaults=True, exclude={"description", "id", "file"}
            )
            if kind == "layer":
                terms["text"] = fingerprint("", valid_pack.texts[name].encode())[1:13]
            yield Clause(kind, f"{name} is {json.dumps(terms, ensure_ascii=False)}", False)


def _permissions(pack: Pack) -> Iterator[Clause]:
    yield Clause("mode", f"missions start in {pack.initial}", True)
    for name, mode in pack.modes.items():
        yield from [Clause("mode", f"tasks may start in {name}", True)] * mode.dispatch
    for role in ROLES:
        writes = (
            pack.roles[role].write if role in pack.roles else () if pack.roles else ("anything",)
        )
        yield from (Clause("write", f"{role} may write {what}", True) for what in writes)
        modes: dict[str, list[str]] = {}
        for name in pack.modes:
            for tool in pack.tool_policy.granted(name, role):
                modes.setdefault(tool, []).append(name)
        for tool, granted in modes.items():
            places = ["every mode"] if len(granted) == len(pack.modes) else granted
            yield from (
                Clause("tool", f"{role} may use {tool} in {place}", True) for place in places
            )
