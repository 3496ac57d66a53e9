"""A mission's standing, drawn for a terminal and for Mermaid."""

import re
from collections.abc import Iterator

from brain.commands.support.report import Labelled
from brain.commands.support.standing import GateJson, MissionStatus
from brain.core.text import one_line

_MARKS = {"passed": "✓", "current": "●", "ahead": "○"}


def draw(standing: MissionStatus) -> Iterator[str | Labelled]:
    gates = {gate["id"]: gate for gate in standing["gates"]}

    def line(indent: str, name: str) -> Labelled:
        return Labelled(f"{indent}{gates[name]['state']:<8}", one_line(name), gates[name]["state"])

    for mode in standing["flowmap"]:
        here = "  (you are here)" if mode["state"] == "current" else ""
        yield Labelled(f"{_MARKS[mode['state']]} ", one_line(mode["id"]) + here, mode["state"])
        for step in mode["transitions"]:
            yield from (line("  │ ", name) for name in step["gates"])
            yield f"  └─▶ {one_line(step['to'])}"
    if standing["merge"] and standing["change_digest"]:
        yield from ("", "To land this branch")
        yield from (line("    ", name) for name in standing["merge"])


def blocker_lines(standing: MissionStatus) -> list[str]:
    blocking = [gate for gate in standing["gates"] if gate["id"] in standing["blockers"]]
    return [one_line(line) for gate in blocking for line in _explained(gate)]


def mermaid(standing: MissionStatus) -> str:
    """Nodes are numbered and labels encoded, so that no name is read as syntax."""
    states = {gate["id"]: gate["state"] for gate in standing["gates"]}
    nodes = {mode["id"]: f"m{number}" for number, mode in enumerate(standing["flowmap"])}
    lines = ["flowchart LR", *(f'  {node}["{_label(mode)}"]' for mode, node in nodes.items())]
    for mode in standing["flowmap"]:
        for step in mode["transitions"]:
            label = "<br>".join(f"{_label(name)}: {states[name]}" for name in step["gates"])
            lines.append(f'  {nodes[mode["id"]]} -->|"{label or "always"}"| {nodes[step["to"]]}')
    return "\n".join([*lines, f"  style {nodes[standing['mode']]} stroke-width:4px"])


def _explained(gate: GateJson) -> list[str]:
    evidence = [f"    {fact}" for fact in gate["evidence"][:10]]
    evidence += [f"    And {len(rest):,} more."] if (rest := gate["evidence"][10:]) else []
    return [f"- {gate['id']}: {gate['state']}", *evidence, f"    next: {gate['next']}"]


def _label(text: str) -> str:
    return re.sub(r"[^\w .-]", lambda match: f"#{ord(match[0])};", text[:80])
