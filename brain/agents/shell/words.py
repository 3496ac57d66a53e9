"""What the shell makes of a word: quotes, variables, braces and substitutions."""

import re
from collections.abc import Callable, Mapping, Sequence

from tree_sitter import Node

from brain.agents.shell.programs import UNKNOWN

_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "process_substitution")
_BETWEEN_ITEMS = "\ufffe"
_KEEPS_A_VALUE = r"\[[@*]\]$|:?[-?=].*"
"""After a variable's name, as in `${DIR:?}`: it changes nothing if the variable is set."""


def source_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


class Expander:
    def __init__(self, output_of: Callable[[Node], str]) -> None:
        """`output_of` is given each substitution, whose commands run too."""
        self._output_of = output_of
        self.variables: Mapping[str, str] = {}
        self.arguments: Sequence[str] = (UNKNOWN,)

    def words(self, node: Node) -> list[str]:
        if node.type == "command_name":
            return self.words(node.children[0])
        if re.fullmatch(r'"?\$\{?[@*]\}?"?', source_of(node)):
            return list(self.arguments)
        text = self.text(node)
        if _BETWEEN_ITEMS in text:
            return text.split(_BETWEEN_ITEMS)
        if node.type in _EXPANSIONS:
            return text.split()
        if node.type == "concatenation" and (braces := re.search(r"\{([^{}]*,[^{}]*)\}", text)):
            return [text.replace(braces[0], each, 1) for each in braces[1].split(",")]
        return [text]

    def text(self, node: Node) -> str:
        source = source_of(node).replace("\0", "")
        match node.type:
            case "raw_string":
                return source[1:-1]
            case "ansi_c_string":
                escaped = source[2:-1].encode("latin-1", "backslashreplace")
                return escaped.decode("unicode_escape", "replace").partition("\0")[0]
            case "string":
                return self._spliced(node)[1:-1]
            case "heredoc_body":
                return self._spliced(node)
            case "array":
                return _BETWEEN_ITEMS.join(
                    w for each in node.named_children for w in self.words(each)
                )
            case "concatenation":
                return "".join(map(self.text, node.children))
            case "command_substitution" | "process_substitution":
                return self._output_of(node)
            case "simple_expansion" | "expansion" | "arithmetic_expansion":
                for child in node.named_children:
                    self.text(child)
                return self._variable(re.sub(_KEEPS_A_VALUE, "", source.strip().strip("${}")))
        home = self._variable("HOME")
        return re.sub(r"^~(?=/|$)|\\(.)", lambda match: match[1] or home, source)

    def _variable(self, name: str) -> str:
        if name.isdecimal() and 0 < int(name[:9]) <= len(self.arguments):
            return self.arguments[int(name[:9]) - 1]
        return self.variables.get(name, UNKNOWN)

    def _spliced(self, node: Node) -> str:
        """Its own text, with each expansion's value in its place."""

        def literal(start: int, end: int) -> str:
            data = (node.text or b"")[start - node.start_byte : end - node.start_byte]
            return re.sub(r'\\([$`"\\])', r"\1", data.decode(errors="replace"))

        pieces, done = [], node.start_byte
        for child in (each for each in node.children if each.type in _EXPANSIONS):
            pieces += [literal(done, child.start_byte), self.text(child)]
            done = child.end_byte
        return "".join([*pieces, literal(done, node.end_byte)])
