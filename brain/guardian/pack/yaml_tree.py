"""YAML read past its repeated keys, so that one of them does not hide every other finding."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import yaml

from brain.core import limits
from brain.core.errors import BadInput
from brain.core.yaml_nodes import LOADER, Node, parse_yaml

_LINE_BREAK = "[\n\x85\u2028\u2029]"


def parse_yaml_leniently(text: str, path: str) -> tuple[Node, list[Node]]:
    """The tree, and each key that was given again. The first one given is kept."""
    try:
        return parse_yaml(text, path), []
    except BadInput as error:
        if error.finding.code == "duplicate-key":
            with suppress(yaml.YAMLError, BadInput):
                keys = list(_repeated_keys(text))
                tree = _without_set_aside(parse_yaml(_set_aside(text, keys), path))
                return tree, [Node(key.value, key.start_mark.line + 1) for key in keys]
        raise


def _repeated_keys(text: str) -> Iterator[Any]:
    open_collections: list[list[Any]] = [[]]
    for event in islice(yaml.parse(text, Loader=LOADER), 2 * limits.YAML_NODES):
        if isinstance(event, yaml.NodeEvent):
            open_collections[-1].append(event)
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append([])
            if len(open_collections) > limits.YAML_DEPTH + 1:
                return
        elif isinstance(event, yaml.SequenceEndEvent):
            open_collections.pop()
        elif isinstance(event, yaml.MappingEndEvent):
            seen = set()
            for key in open_collections.pop()[::2]:
                if isinstance(key, yaml.ScalarEvent) and key.value != "<<":
                    if key.value in seen:
                        yield key
                    seen.add(key.value)


def _set_aside(text: str, keys: list[Any]) -> str:
    """Renames these keys, each to its own name that starts with NUL."""
    line_starts = [0, *(match.end() for match in re.finditer(_LINE_BREAK, text))]
    spans = sorted(
        [line_starts[mark.line] + mark.column for mark in (key.start_mark, key.end_mark)]
        for key in keys
    )
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], f'"\\0{start}"']
        position = end
    return "".join([*pieces, text[position:]])


def _without_set_aside(node: Node) -> Node:
    if isinstance(node.value, list):
        return node._replace(value=[_without_set_aside(child) for child in node.value])
    if isinstance(node.value, dict):
        kept = {key: child for key, child in node.value.items() if not key.startswith("\0")}
        return node._replace(value={key: _without_set_aside(kept[key]) for key in kept})
    return node
