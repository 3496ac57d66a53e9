"""The findings of one run, each placed at its line of the pack file."""

from collections.abc import Collection
from typing import TypeAlias

from brain.core.findings import ERROR, WARNING, Finding
from brain.core.text import near_miss
from brain.core.validation import spelt
from brain.core.yaml_nodes import YamlNode

Place: TypeAlias = tuple[str | int, ...]

_LISTED_AT_MOST = 12
# Looking for a near miss is slow, and a huge pack could ask for billions of comparisons.
_CHARACTERS_COMPARED_AT_MOST = 1_000_000


class Diagnostics:
    def __init__(self, path: str, tree: YamlNode) -> None:
        self.path = path
        self.tree = tree
        """What places refer to. It loses the parts that turn out to have no usable shape."""
        self.findings: list[Finding] = []
        self.by_binding: dict[str, list[Finding]] = {}
        self.meant: set[str] = set()
        """Names suggested for a misspelling. Calling them unused as well would be noise."""
        self._comparisons_left = _CHARACTERS_COMPARED_AT_MOST

    def error(self, code: str, place: Place, message: str, hint: str) -> Finding:
        finding = Finding(code, ERROR, message, hint, self.path, self.tree.line_of(place))
        self.findings.append(finding)
        if binding := self.binding_at(place):
            self.blame(binding, finding)
        return finding

    def warn(self, code: str, place: Place, message: str, hint: str) -> None:
        line = self.tree.line_of(place)
        self.findings.append(Finding(code, WARNING, message, hint, self.path, line))

    def blame(self, binding: str, finding: Finding) -> None:
        self.by_binding.setdefault(binding, []).append(finding)

    def binding_at(self, place: Place) -> str | None:
        """The id of the binding that holds this place; its position if it has no id."""
        if len(place) < 2 or place[0] != "event_policy":
            return None
        name = self.node_at((*place[:2], "id"))
        return name.value if name and isinstance(name.value, str) else spelt(place[:2])

    def node_at(self, place: Place) -> YamlNode | None:
        node = self.tree
        for step in place:
            if isinstance(node.value, dict) and step in node.value:
                node = node.value[str(step)]
            elif isinstance(node.value, list) and isinstance(step, int):
                node = node.value[step]
            else:
                return None
        return node

    def nearest(self, word: str, known: Collection[str]) -> str | None:
        self._comparisons_left -= len(known) * max(len(word), 10)
        if self._comparisons_left < 0:
            return None
        return near_miss(word, known) or near_miss(word.lower(), known)

    def suggest(self, word: str, known: Collection[str], otherwise: str = "") -> str:
        """A fix for a name that is not among the known ones."""
        sentences = []
        if match := self.nearest(word, known):
            self.meant.add(match)
            sentences.append(f"Did you mean {match}?")
        if 0 < len(known) <= _LISTED_AT_MOST:
            sentences.append(f"Use one of: {', '.join(sorted(known))}.")
        return " ".join([*sentences, otherwise]).strip() or "Correct the name, or remove it."
