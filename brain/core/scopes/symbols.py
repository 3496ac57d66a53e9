"""Definitions in source code, named as in `Login.check`."""

import importlib
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from brain.core import limits
from brain.core.scopes.parts import NoOutline, Part
from brain.core.text import fold

if TYPE_CHECKING:
    from tree_sitter import Node


class Grammar(NamedTuple):
    package: str
    definitions: str
    """Types of node."""
    entry: str = "language"


_SCRIPT = (
    "function_declaration generator_function_declaration class_declaration method_definition "
    "field_definition variable_declarator"
)
_TYPED_SCRIPT = (
    f"{_SCRIPT} abstract_class_declaration interface_declaration type_alias_declaration "
    "enum_declaration internal_module function_signature method_signature "
    "abstract_method_signature public_field_definition"
)
_GRAMMARS = {
    ".py .pyi": Grammar("python", "function_definition class_definition"),
    ".js .jsx .mjs .cjs": Grammar("javascript", _SCRIPT),
    ".ts .mts .cts": Grammar("typescript", _TYPED_SCRIPT, "language_typescript"),
    ".tsx": Grammar("typescript", _TYPED_SCRIPT, "language_tsx"),
    ".go": Grammar("go", "function_declaration method_declaration type_spec type_alias"),
    ".rs": Grammar(
        "rust",
        "function_item function_signature_item struct_item enum_item union_item trait_item "
        "impl_item mod_item type_item const_item static_item macro_definition",
    ),
    ".java": Grammar(
        "java",
        "class_declaration interface_declaration enum_declaration record_declaration "
        "annotation_type_declaration method_declaration constructor_declaration",
    ),
}
_BY_SUFFIX = {suffix: grammar for names, grammar in _GRAMMARS.items() for suffix in names.split()}
SOURCE_SUFFIXES = tuple(_BY_SUFFIX)

_WRAPPERS = (
    "decorated_definition",
    "export_statement",
    "lexical_declaration",
    "variable_declaration",
    "type_declaration",
)
_LEADING = ("comment", "line_comment", "block_comment", "attribute_item", "decorator")


def name_key(name: str) -> str:
    """One key for `Login.check`, `Login::check`, `Login#check()` and Go's `(*Login).check`."""
    return ".".join(re.findall(r"[\w$]+", fold(name))) or fold(name)


def find_definitions(lines: list[str], path: str, also: Collection[str] = ()) -> list[Part]:
    """Each with its decorators, and the comment directly above it. `also` are types of node."""
    grammar = _BY_SUFFIX[path[path.rindex(".") :].lower()]
    from tree_sitter import Language, Parser  # a commit seldom needs it

    package = importlib.import_module(f"tree_sitter_{grammar.package}")
    source = "\n".join(lines).encode(errors="replace")
    if len(source) > limits.MARKDOWN_BYTES:
        raise NoOutline("it is too large to parse", "")
    root = Parser(Language(getattr(package, grammar.entry)())).parse(source).root_node
    if root.has_error:
        raise NoOutline("it does not parse", "Mend its syntax first.")
    return sorted(_walk(root, {*grammar.definitions.split(), *also}), key=lambda part: part.start)


def _walk(root: "Node", definitions: set[str]) -> Iterator[Part]:
    pending = [(root, "")]
    while pending:
        node, around = pending.pop()
        if node.type in definitions and (name := _name_of(node, is_nested=bool(around))):
            around = f"{around}.{name}" if around else name
            yield Part(around, name_key(around), *_extent(node))
        pending += ((child, around) for child in node.named_children)


def _name_of(node: "Node", *, is_nested: bool) -> str:
    field = node.child_by_field_name
    if node.type == "variable_declarator" and is_nested:
        value = field("value")
        if not (value and "function" in value.type):
            return ""  # a local variable
    if node.type == "impl_item":
        return _type_name(field("type"))
    name = _text(field("alias") or field("name") or field("property"))
    if receiver := field("receiver"):
        return f"{_type_name(receiver.named_children[0].child_by_field_name('type'))}.{name}"
    return name if re.fullmatch(r"#?[\w$.]+", name) else ""


def _type_name(node: "Node | None") -> str:
    """Without its path, its pointer or its parameters."""
    words: list[str] = re.findall(r"\w+", re.split(r"[<\[]", _text(node))[0])
    return words[-1] if words else ""


def _extent(node: "Node") -> tuple[int, int]:
    while node.parent and node.parent.type in _WRAPPERS:
        if sum(sibling.type == node.type for sibling in node.parent.named_children) > 1:
            break
        node = node.parent
    first = node
    while (above := _before(first)) and above.type in _LEADING:
        before = above.prev_named_sibling
        ends_a_line = before and _end_line(before) > above.start_point[0]
        if _end_line(above) < first.start_point[0] or ends_a_line:
            break
        first = above
    return first.start_point[0], _end_line(node)


def _before(node: "Node") -> "Node | None":
    """Python's grammar puts the comment above a body's first statement outside that body."""
    if not node.prev_named_sibling and node.parent and node.parent.type == "block":
        return node.parent.prev_named_sibling
    return node.prev_named_sibling


def _end_line(node: "Node") -> int:
    """The one after its last."""
    row, column = node.end_point
    return row + bool(column)


def _text(node: "Node | None") -> str:
    return (node.text or b"").decode() if node else ""
