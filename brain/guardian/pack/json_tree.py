"""JSON as the same tree as YAML: with lines, within the same limits, and scalars as text."""

import json
import re
from collections.abc import Iterator

from brain.core import limits
from brain.core.errors import BadInput
from brain.core.yaml_nodes import YamlNode

_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[\[\]{}\n]|[^\s,:\[\]{}]+')
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"JSON is nested past the limit of {limits.YAML_DEPTH} levels"


def parse_json(text: str, path: str) -> tuple[YamlNode, list[YamlNode]]:
    """The tree, and each key that was given again. The first one given is kept."""
    builder = _JsonReader(text, path)
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise builder.error(
            "syntax", f"this is not valid JSON ({error.msg})", error.lineno
        ) from None
    except RecursionError:
        raise builder.error("too-large", _TOO_DEEP, 1) from None
    return builder.root(), builder.repeated_keys


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for match in _TOKEN.finditer(text):
        if match[0] == "\n":
            line += 1
        else:
            yield match[0], line


class _JsonReader:
    """Reads text that `json` has accepted, so commas and colons need no checking."""

    def __init__(self, text: str, path: str) -> None:
        self._tokens = _tokens(text)
        self._path = path
        self._count = 0
        self.repeated_keys: list[YamlNode] = []

    def root(self) -> YamlNode:
        return self._node(*next(self._tokens), depth=0)

    def error(self, code: str, message: str, line: int) -> BadInput:
        hint = "Check the commas, brackets and quotes there." if code == "syntax" else "Shorten it."
        return BadInput(code, message, hint, path=self._path, line=line)

    def _node(self, token: str, line: int, depth: int) -> YamlNode:
        self._count += 1
        if self._count > limits.YAML_NODES:
            problem = f"JSON goes past the limit of {limits.YAML_NODES:,} nodes"
            raise self.error("too-large", problem, line)
        if token not in ("{", "["):
            return YamlNode(self._scalar(token, line), line)
        if depth >= limits.YAML_DEPTH:
            raise self.error("too-large", _TOO_DEEP, line)
        children = []
        while (child := next(self._tokens))[0] not in ("}", "]"):
            children.append(self._node(*child, depth + 1))
        return YamlNode(self._mapping(children) if token == "{" else children, line)

    def _scalar(self, token: str, line: int) -> str | None:
        if not token.startswith('"'):
            return None if token == "null" else token
        text: str = json.loads(token)
        if _HALF_A_CHARACTER.search(text):
            raise self.error("syntax", "this \\u escape is only half of a character", line)
        return text

    def _mapping(self, children: list[YamlNode]) -> dict[str, YamlNode]:
        pairs: dict[str, YamlNode] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if key.value in pairs:
                self.repeated_keys.append(key)
            else:
                pairs[str(key.value)] = value._replace(line=key.line)
        return pairs
