"""YAML as a tree that remembers its lines, within limits, with every scalar left as text.

Whoever reads a field knows its type, so `no` and `2026-01-01` are never guessed at.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import yaml

from brain.core import limits
from brain.core.errors import BadInput

LOADER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_TOO_DEEP = f"YAML is nested past the limit of {limits.YAML_DEPTH} levels"
_NULLS = ("", "~", "null", "Null", "NULL")

Value: TypeAlias = "str | list[YamlNode] | dict[str, YamlNode] | None"


class YamlNode(NamedTuple):
    value: Value
    line: int
    """From 1. For a mapping's value, the line of its key."""
    size: int = 1
    depth: int = 0

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: child.plain() for key, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value

    def line_of(self, place: Sequence[str | int]) -> int:
        """Of the deepest node that exists along these keys and indexes."""
        node = self
        for step in place:
            if isinstance(node.value, dict) and step in node.value:
                node = node.value[str(step)]
            elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
            else:
                break
        return node.line


def parse_yaml(text: str, path: str, first_line: int = 1) -> YamlNode:
    root, repeated = parse_yaml_leniently(text, path, first_line)
    if repeated:
        message, hint = f"`{repeated[0].value}` is given twice", "Correct that line."
        raise BadInput("duplicate-key", message, hint, path=path, line=repeated[0].line)
    return root


def parse_yaml_leniently(
    text: str, path: str, first_line: int = 1
) -> tuple[YamlNode, list[YamlNode]]:
    """The tree, and each key that was given again. The first one given is kept."""
    builder = _Builder(yaml.parse(text, Loader=LOADER), path, first_line)
    try:
        return builder.document(), builder.repeated_keys
    except yaml.YAMLError as error:
        problem, offset = _describe(error, text)
    line = first_line + offset
    if "nesting depth" in problem:  # libyaml's own limit, which is past ours
        raise builder.error("too-large", _TOO_DEEP, line)
    hint = "Check the indentation, brackets and quotes there."
    raise BadInput("yaml-syntax", f"this is not valid YAML ({problem})", hint, path=path, line=line)


def _describe(error: yaml.YAMLError, text: str) -> tuple[str, int]:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        # An unclosed bracket or quote is noticed far from where it was opened.
        unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
        mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
        return str(error.problem), min(mark.line, text.rstrip().count("\n"))
    position = getattr(error, "position", 0)
    return str(getattr(error, "reason", error)), text.count("\n", 0, position)


class _Builder:
    def __init__(self, events: Iterator[Any], path: str, first_line: int) -> None:
        self._events = events
        self._path = path
        self._first_line = first_line
        self._anchors: dict[str, YamlNode] = {}
        self._count = 0
        self.repeated_keys: list[YamlNode] = []

    def document(self) -> YamlNode:
        documents = [
            self._node(next(self._events), 0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        filled = [document for document in documents if document.value is not None]
        if len(filled) > 1:
            raise self.error("yaml-syntax", "a second YAML document starts here", filled[1].line)
        return filled[0] if filled else YamlNode(None, self._first_line)

    def _node(self, event: Any, depth: int) -> YamlNode:
        line = self._first_line + event.start_mark.line
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self.error("yaml-syntax", f"*{event.anchor} names no anchor", line)
            node = self._anchors[str(event.anchor)]._replace(line=line)
            self._spend(node.size, depth + node.depth, line)
            return node
        before = self._count
        self._spend(1, depth + isinstance(event, yaml.CollectionStartEvent), line)
        if isinstance(event, yaml.ScalarEvent):
            node = YamlNode(
                None if not event.style and event.value in _NULLS else event.value, line
            )
        else:
            children = []
            while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
                children.append(self._node(child, depth + 1))
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            height = 1 + max((child.depth for child in children), default=0)
            value = self._mapping(children) if is_mapping else children
            node = YamlNode(value, line, self._count - before, height)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _mapping(self, children: list[YamlNode]) -> dict[str, YamlNode]:
        inherited: dict[str, YamlNode] = {}
        own: dict[str, YamlNode] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                raise self.error("yaml-syntax", "this key is not text", key.line)
            if key.value == "<<":
                for parent in value.value if isinstance(value.value, list) else [value]:
                    if isinstance(parent.value, dict):
                        inherited = parent.value | inherited
            elif key.value in own:
                self.repeated_keys.append(key)
            else:
                own[key.value] = value._replace(line=key.line)
        return inherited | own

    def _spend(self, nodes: int, depth: int, line: int) -> None:
        self._count += nodes
        if depth > limits.YAML_DEPTH:
            raise self.error("too-large", _TOO_DEEP, line)
        if self._count > limits.YAML_NODES:
            problem = f"YAML expands past the limit of {limits.YAML_NODES:,} nodes"
            raise self.error("too-large", problem, line)

    def error(self, code: str, message: str, line: int) -> BadInput:
        return BadInput(code, message, "Correct that line.", path=self._path, line=line)
