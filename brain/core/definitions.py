"""What a file defines, so that two changes which were combined are known not to define it twice."""

import ast
import json
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from brain.core.encoding import decode_leniently
from brain.core.scopes import symbols
from brain.core.scopes.parts import NoOutline
from brain.core.text import unix_newlines

_BINDINGS = ("const_spec", "var_spec", "import_specifier", "enum_variant", "enum_constant")
"""These define a name too, though nobody would claim one."""
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError, yaml.YAMLError, NoOutline)


def flaw_in(path: str, combined: bytes, *sides: bytes) -> str:
    """What is wrong with it that is wrong with neither side. Empty if there is nothing."""
    before = [_definitions(path, side) for side in sides]
    if None in before:  # a dialect that we cannot read, or an edit that is half made
        return ""
    if (after := _definitions(path, combined)) is None:
        return "it would not parse"
    for name, count in after.items():
        if count > max(1, *(each[name] for each in before if each is not None)):
            return f"it would define {name} twice"
    return ""


def _definitions(path: str, data: bytes) -> Counter[str] | None:
    """None if it does not parse, or if its language is not known."""
    text, name = unix_newlines(decode_leniently(data)), path.lower()
    try:
        for suffixes, read in _READERS.items():
            if name.endswith(suffixes):
                return Counter(read(text))
        if name.endswith(symbols.SOURCE_SUFFIXES):
            parts = symbols.find_definitions(text.split("\n"), path, also=_BINDINGS)
            return Counter(part.title for part in parts if part.title != "_")
    except _UNREADABLE:
        pass
    return None


def _in_python(text: str) -> Iterator[str]:
    with warnings.catch_warnings(action="ignore"):
        compile(text, "", "exec", dont_inherit=True)  # only this refuses a repeated argument
        return _in_scope(ast.parse(text), "", is_function=False)


def _in_scope(scope: ast.AST, around: str, *, is_function: bool) -> Iterator[str]:
    """A function's variables, and whatever is bound under a condition, may well be bound again."""
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield around + node.name
            is_class = isinstance(node, ast.ClassDef)
            yield from _in_scope(node, f"{around}{node.name}.", is_function=not is_class)
        elif not is_function:
            yield from (around + name for name in _bound_by(node) if name != "_")


def _bound_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield from (each.asname or each.name for each in node.names if each.name != "*")
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        for name in (each.id for each in targets if isinstance(each, ast.Name)):
            yield name
            keys = node.value.keys if isinstance(node.value, ast.Dict) else ()
            yield from (f"{name}[{ast.unparse(key)}]" for key in keys if key)


def _in_json(text: str) -> list[str]:
    repeated: list[str] = []

    def note(pairs: list[tuple[str, Any]]) -> None:
        repeated.extend(_repeated([key for key, _ in pairs]))

    json.loads(text, object_pairs_hook=note)
    return repeated


def _in_yaml(text: str) -> Iterator[str]:
    pending, seen = list(yaml.compose_all(text, yaml.SafeLoader)), set()
    while pending:
        if id(node := pending.pop()) in seen:  # by an alias
            continue
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            yield from _repeated([str(key.value) for key, _ in node.value])
            pending += (value for _, value in node.value)
        elif isinstance(node, yaml.SequenceNode):
            pending += node.value


def _repeated(keys: list[str]) -> list[str]:
    """Two mappings may each have a key, so only those count that one of them has twice."""
    counts = Counter(keys)
    return [key for key in keys if counts[key] > 1]


_READERS: dict[tuple[str, ...], Callable[[str], Iterator[str] | list[str]]] = {
    (".py", ".pyi"): _in_python,
    (".json",): _in_json,
    (".yml", ".yaml"): _in_yaml,
    (".toml",): lambda text: list(tomllib.loads(text)),  # it refuses a repeated key itself
}
