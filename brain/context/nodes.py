"""The agents that context is distributed to, and the file that lists them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from brain.core import limits
from brain.core.encoding import decode_input
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.core.text import near_miss

_HINT = "Give a list of nodes, each with node_id, role, assigned_task and team_id."


@dataclass(frozen=True)
class Node:
    # An orchestrator's nodes carry fields of its own, and may be numbered.
    __pydantic_config__: ClassVar[Any] = {
        "coerce_numbers_to_str": True,
        "str_strip_whitespace": True,
        "use_attribute_docstrings": True,
        "extra": "ignore",
    }

    node_id: str
    assigned_task: str
    """What entries are found by."""
    role: str | None = None
    team_id: str | None = None
    domains: tuple[str, ...] = ()
    """If any, entries of other domains are left out."""
    budget: int | None = None
    """Bytes of content; by default the policy's `context.budget`."""
    limit: int = 8
    """The most entries that its task selects."""
    floor: bool = True
    """False also selects entries that have little to do with the task."""


def read_nodes(data: bytes, path: str) -> tuple[list[Node], list[Finding]]:
    """JSON or YAML: a list, or a mapping with one under `nodes`."""
    from brain.core.validation import shaped
    from brain.core.yaml_nodes import parse_yaml

    limits.check_size(len(data), limits.MARKDOWN_BYTES, "the file", path)
    text = decode_input(data, path)
    try:
        value = json.loads(text, object_pairs_hook=lambda pairs: _keyed(pairs, path))
        tree = None
    except (ValueError, RecursionError):
        tree = parse_yaml(text, path)
        value = tree.plain()
    top: tuple[str, ...] = ()
    if isinstance(value, dict) and "nodes" in (value := _keyed(value.items(), path)):
        value, top = value["nodes"], ("nodes",)
    if not isinstance(value, list):
        raise BadInput("bad-input", "this is not a list of nodes", _HINT, path=path)
    value = [_keyed(node.items(), path) if isinstance(node, dict) else node for node in value]
    nodes = shaped(
        list[Node], value, _HINT, path=path, line_of=lambda p: tree and tree.line_of([*top, *p])
    )
    return nodes, _misspelt_fields(value, path)


def check_nodes(nodes: Sequence[Node]) -> None:
    seen = set()
    for node in nodes:
        limits.check_message(node.assigned_task, f"the task of {node.node_id}")
        if not node.node_id or node.node_id in seen:
            problem = f"two nodes are called {node.node_id}" if node.node_id else "a node has no id"
            raise BadInput("bad-input", problem, "Give each its own node_id.")
        if node.limit < 1 or (node.budget or 0) < 0:
            problem = f"the limit or the budget of {node.node_id} is too small"
            raise BadInput("bad-input", problem, "Use a whole number above 0.")
        seen.add(node.node_id)


def _keyed(pairs: Any, path: str) -> dict[str, Any]:
    keyed: dict[str, Any] = {}
    for key, value in pairs:
        if (name := key.strip().lower()) in keyed:
            raise BadInput("duplicate-key", f"`{key}` is given twice", "Keep one.", path=path)
        keyed[name] = value
    return keyed


def _misspelt_fields(nodes: list[dict[str, Any]], path: str) -> list[Finding]:
    known = [field.name for field in fields(Node)]
    unknown = sorted({key for node in nodes for key in node} - set(known))
    return [
        Finding("unknown-key", WARNING, f"`{key}` is ignored", f"Did you mean `{meant}`?", path)
        for key in unknown
        if (meant := near_miss(key, known, cutoff=0.7))
    ]
