"""What a claim is about: the repository, a folder, a file, a glob or a Markdown section.

A name with an extension is a file. Any other may be a folder, and covers what is beneath it.
Letter case, Unicode normal form and separators never make two scopes different.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from brain.core import globs
from brain.core.text import fold

T = TypeVar("T")

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_SECTION = r"(?is)(.+?\.(?:md|markdown|mdx))\s*#+\s*([^/].*|)"
_EXTENSION = r"[^/]\.(?!d$)[a-z*?][^./]*$"


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def path_key(path: str) -> str:
    return fold(path).replace("\\", "/")


def heading_key(title: str) -> str:
    """One key for a heading's text and for its anchor: `API design` and `api-design`."""
    return "".join(re.findall(r"[^\W_]+|[+#]", fold(title))) or fold(title).strip()


def split_section(text: str) -> tuple[str, str | None]:
    match = re.fullmatch(_SECTION, text) if "#" in text else None
    return (match[1], match[2].strip()) if match else (text, None)


class Scope(NamedTuple):
    text: str
    """As stored and shown: relative to the root, in the claimant's spelling."""
    path: str
    """Folded, without a final slash; empty for the whole repository."""
    section: str = ""
    relatives: tuple[str, ...] = ()
    """The headings above and below the section when it was claimed."""

    @classmethod
    def parse(cls, text: str, relatives: tuple[str, ...] = ()) -> "Scope":
        path, title = split_section(text)
        key = "" if path == "." else path_key(path).rstrip("/")
        return cls(text, key, heading_key(title) if title else "", relatives)

    @property
    def key(self) -> tuple[str, str]:
        return (self.path, self.section)

    @property
    def is_glob(self) -> bool:
        return "*" in self.path or "?" in self.path

    @property
    def anchor(self) -> str:
        """The longest leading path that has no wildcard."""
        if not self.is_glob:
            return self.path
        return re.split(r"[*?]", self.path, maxsplit=1)[0].rpartition("/")[0]

    def covers(self, path: str) -> bool:
        """Whether the file is in this scope. For a section: whether it is the section's file."""
        key = path_key(path)
        if self.is_glob:
            return any(globs.matches(pattern, key) for pattern in self._patterns())
        return key == self.path or (_is_within(key, self.path) and self._may_be_folder())

    def overlaps(self, other: "Scope") -> bool:
        if self.section and other.section and self.path == other.path:
            return (
                self.section == other.section
                or self.section in other.relatives
                or other.section in self.relatives
            )
        if not (_is_within(self.anchor, other.anchor) or _is_within(other.anchor, self.anchor)):
            return False
        if not (self.is_glob or other.is_glob):
            return True
        return any(globs.intersect(a, b) for a in self._patterns() for b in other._patterns())

    def _may_be_folder(self) -> bool:
        if self.section:
            return False
        return self.text.endswith("/") or not re.search(_EXTENSION, self.path)

    def _patterns(self) -> list[globs.Pattern]:
        if not self.path:
            return [globs.compile_glob("**")]
        suffixes = ("", "/**") if self._may_be_folder() else ("",)
        return [globs.compile_glob(self.path + suffix) for suffix in suffixes]


class ScopeIndex(Generic[T]):
    """Finds the items whose scope meets a path or another scope, without trying them all."""

    def __init__(self, items: Iterable[tuple[Scope, T]]) -> None:
        self._by_anchor: dict[str, list[tuple[Scope, T]]] = {}
        self._anchors_beneath: dict[str, list[str]] | None = None
        for scope, item in items:
            self.add(scope, item)

    def add(self, scope: Scope, item: T) -> None:
        anchor = scope.anchor
        if anchor not in self._by_anchor:
            self._by_anchor[anchor] = []
            self._file_under_parents(anchor)
        self._by_anchor[anchor].append((scope, item))

    def covering(self, path: str) -> list[T]:
        candidates = self._anchored_at(anchors_of(path))
        return [item for scope, item in candidates if scope.covers(path)]

    def overlapping(self, wanted: Scope) -> list[T]:
        if self._anchors_beneath is None:
            self._anchors_beneath = {}
            for anchor in self._by_anchor:
                self._file_under_parents(anchor)
        anchors = _lineage(wanted.anchor) + self._anchors_beneath.get(wanted.anchor, [])
        return [item for scope, item in self._anchored_at(anchors) if scope.overlaps(wanted)]

    def _file_under_parents(self, anchor: str) -> None:
        # Left unbuilt until `overlapping` needs it, which a commit never does.
        if self._anchors_beneath is not None:
            for parent in _lineage(anchor)[1:]:
                self._anchors_beneath.setdefault(parent, []).append(anchor)

    def _anchored_at(self, anchors: list[str]) -> Iterator[tuple[Scope, T]]:
        for anchor in anchors:
            yield from self._by_anchor.get(anchor, ())


def anchors_of(path: str) -> list[str]:
    """The anchors that a scope covering this file can have."""
    return _lineage(path_key(path))


def _is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def _lineage(path: str) -> list[str]:
    """The path, then each folder above it up to the root."""
    lineage = [path]
    while path:
        path = path.rpartition("/")[0]
        lineage.append(path)
    return lineage
