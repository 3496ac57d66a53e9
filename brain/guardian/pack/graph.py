"""Every mission can reach a final mode, and neither modes nor gates go round in a circle."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from brain.guardian.pack.model import Pack
from brain.guardian.pack.report import Diagnostics, Place
from brain.guardian.pack.structure import PartialPack

ANY_DEPTH = 32
_NAMES_SHOWN = 8

_Edges = Mapping[str, list[tuple[str, Place]]]


class _Walk(NamedTuple):
    heights: dict[str, int]
    """For each name reached, the longest way on from it."""
    cycles: list[tuple[str, Place]]
    """Each one drawn, with the place of the edge that closes it."""


def check_graph(draft: PartialPack, report: Diagnostics) -> None:
    _check_modes(draft, report)
    _check_any_gates(draft.pack, report)


def _check_modes(draft: PartialPack, report: Diagnostics) -> None:
    pack = draft.pack
    edges: _Edges = {name: [] for name in pack.modes}
    is_complete = draft.is_whole("modes", "transitions")
    for index, step in enumerate(pack.transitions):
        if step.source in edges and step.target in edges:
            edges[step.source].append((step.target, ("transitions", index)))
        else:
            is_complete = False
        if not step.gates and draft.is_whole("transitions"):
            report.warn(
                "ungated-transition",
                ("transitions", index),
                f"no gate guards the way from `{step.source}` to `{step.target}`",
                f"Add `gates`, or every mission leaves `{step.source}` at once.",
            )

    cycles = _walk(edges, sorted(edges, key=lambda name: name != pack.initial)).cycles
    for drawn, place in cycles:
        hint = "Remove this transition: a mission goes back by itself when a gate stops passing."
        report.error("cycle", place, f"the modes go round in a circle: {drawn}", hint)
    if draft.is_whole("modes") and not any(mode.final for mode in pack.modes.values()):
        hint = "Give the last mode `final: true`."
        report.error("no-final", ("modes",), "no mode is final, so no mission can end", hint)
    elif is_complete and not cycles:
        _check_ends(pack, edges, report)
    if is_complete and draft.is_whole("initial") and pack.initial in edges:
        for name in edges.keys() - _walk(edges, [pack.initial]).heights.keys():
            message = f"no transitions lead from `{pack.initial}` to `{name}`"
            hint = "Add a transition to it, or remove the mode."
            report.error("unreachable-mode", ("modes", name), message, hint)


def _check_ends(pack: Pack, edges: _Edges, report: Diagnostics) -> None:
    for name, mode in pack.modes.items():
        if not mode.final and not edges[name]:
            message = f"`{name}` is not final, and no transition leaves it"
            hint = "Add a transition from it, or give it `final: true`."
            report.error("dead-end", ("modes", name), message, hint)
        elif mode.final and edges[name]:
            message = f"`{name}` is final, yet this transition leaves it"
            hint = "Remove the transition, or that mode's `final`."
            report.error("no-final", edges[name][0][1], message, hint)


def _check_any_gates(pack: Pack, report: Diagnostics) -> None:
    edges: _Edges = {
        name: [
            (other, ("gates", name, "any", index))
            for index, other in enumerate(gate.any)
            if other in pack.gates
        ]
        for name, gate in pack.gates.items()
    }
    walk = _walk(edges, edges)
    for drawn, place in walk.cycles:
        message = f"the gates go round in a circle: {drawn}"
        report.error("cycle", place, message, "Take this gate out of the `any` list.")
    for name, height in walk.heights.items():
        if height == ANY_DEPTH + 1:
            message = f"`any` gates are nested past the limit of {ANY_DEPTH} levels"
            report.error("too-large", ("gates", name), message, "List the gates in one `any`.")


def _walk(edges: _Edges, starts: Iterable[str]) -> _Walk:
    """Depth first, without recursion: a pack can chain more names than Python has frames."""
    walk = _Walk({}, [])
    for start in starts:
        if start in walk.heights:
            continue
        trail, positions, pending = [start], {start: 0}, [iter(edges[start])]
        while trail:
            target, place = next(pending[-1], (None, ()))
            if target is None:
                name = trail.pop()
                del positions[name], pending[-1]
                onward = (1 + walk.heights.get(other, 0) for other, _ in edges[name])
                walk.heights[name] = max(onward, default=0)
            elif target in positions:
                walk.cycles.append((_drawn(trail, positions[target]), place))
            elif target not in walk.heights:
                positions[target] = len(trail)
                trail.append(target)
                pending.append(iter(edges[target]))
    return walk


def _drawn(trail: list[str], start: int) -> str:
    shown = trail[start : start + _NAMES_SHOWN]
    left_out = ["..."] if len(trail) > start + _NAMES_SHOWN else []
    return " -> ".join([*shown, *left_out, trail[start]])
