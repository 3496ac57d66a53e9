"""The YAML block that opens a Markdown file, read as people write it."""

import json
import re
from typing import TYPE_CHECKING, NamedTuple

from brain.core import limits
from brain.core.errors import BadInput
from brain.core.markdown import locate_front_matter

if TYPE_CHECKING:
    from brain.core.yaml_nodes import YamlNode


class FrontMatter(NamedTuple):
    fields: "dict[str, YamlNode]"
    """By lower-case name."""
    end: int
    """Index of the closing line."""

    def text(self, name: str) -> str:
        value = self.fields[name].value if name in self.fields else None
        return value.strip() if isinstance(value, str) else ""


def body_of(text: str) -> str:
    lines = text.split("\n")
    span = locate_front_matter(lines)
    return "\n".join(lines[span[1] + 1 :]) if span else text


def read_front_matter(lines: list[str], path: str) -> FrontMatter | None:
    """`lines` carry no line ends."""
    from brain.core.yaml_nodes import parse_yaml

    span = locate_front_matter(lines)
    if span is None:
        return None
    start, end = span
    # YAML counts these three as line breaks, which would shift every line number.
    block = [re.sub("[\x85\u2028\u2029]", " ", line) for line in lines[start + 1 : end]]
    size = sum(len(line.encode(errors="replace")) + 1 for line in block)
    limits.check_size(size, limits.FRONT_MATTER_BYTES, "the front matter", path)
    try:
        root = parse_yaml("\n".join(block), path, start + 2)
    except BadInput as error:
        if error.finding.code != "yaml-syntax":
            raise
        root = parse_yaml("\n".join(map(_quote_sloppy_value, block)), path, start + 2)
    if root.value is not None and not isinstance(root.value, dict):
        problem = "the front matter is not a list of `name: value` lines"
        raise BadInput("wrong-type", problem, "Correct it.", path=path, line=root.line)
    fields: dict[str, YamlNode] = {}
    for name, node in (root.value or {}).items():
        if fields.setdefault(name.lower(), node) is not node:
            problem = f"`{name}` is given twice"
            raise BadInput("duplicate-key", problem, "Keep one.", path=path, line=node.line)
    return FrontMatter(fields, end)


def _quote_sloppy_value(line: str) -> str:
    """`description: Use when: x` and `globs: **/*.ts` are not YAML, but are common and clear."""
    match = re.fullmatch(r"([\w-]+)[ \t]*:[ \t]+([^\s\"'\[{|>#].*)", line)
    if match and re.search(r"^[*@`%]|:(\s|$)", match[2]):
        return f"{match[1]}: {json.dumps(match[2].rstrip(), ensure_ascii=False)}"
    return line
