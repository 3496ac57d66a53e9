"""What a claim is about: the repository, a folder, a file, a glob or a part of a file.

A name with an extension is a file. Any other may be a folder, and covers what is beneath it.
Letter case, Unicode normal form and separators never make two scopes different.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from brain.core import limits
from brain.core.scopes import globs
from brain.core.scopes.kinds import kind_of, split_part
from brain.core.text import fold

T = TypeVar("T")

NO_PART = ("#",)
"""As a scope's relatives: its `#` belongs to the file's name."""
_EXTENSION = r"[^/]\.(?!d$)[a-z*?][^./]*$"


def path_key(path: str) -> str:
    return fold(path).replace("\\", "/")


class Scope(NamedTuple):
    text: str
    """As stored and shown: relative to the root, in the claimant's spelling."""
    path: str
    """Folded, without a final slash; empty for the whole repository."""
    part: str = ""
    """The key of the section, or other part of a file, that it names."""
    relatives: tuple[str, ...] = ()
    """The keys of the parts around and inside that one, when it was claimed."""

    @staticmethod
    @lru_cache(maxsize=2 * limits.LIVE_CLAIMS)
    def parse(text: str, relatives: tuple[str, ...] = ()) -> "Scope":
        path, title = (text, None) if relatives == NO_PART else split_part(text)
        key = "" if path == "." else path_key(path).rstrip("/")
        kind = kind_of(path) if title else None
        return Scope(text, key, kind.key_of(title) if kind and title else "", relatives)

    @staticmethod
    def of_path(path: str) -> "Scope":
        return Scope.parse(path, () if split_part(path)[1] is None else NO_PART)

    @property
    def key(self) -> tuple[str, str]:
        return (self.path, self.part)

    @property
    def is_glob(self) -> bool:
        return "*" in self.path or "?" in self.path

    @property
    def anchor(self) -> str:
        """The longest leading path that has no wildcard."""
        if not self.is_glob:
            return self.path
        return re.split(r"[*?]", self.path, maxsplit=1)[0].rpartition("/")[0]

    @property
    def telltale(self) -> str:
        """Text that every covered path contains, once folded and written after a tab."""
        return max(f"\t{self.anchor}", *re.split(r"\*\*+/|[*?]", self.path), key=len)

    def covers(self, path: str) -> bool:
        """Whether the file is in this scope. For a section: whether it is the section's file."""
        key = path_key(path)
        if self.is_glob:
            return any(globs.matches(glob, key) for glob in self._globs())
        return key == self.path or (_is_within(key, self.path) and self._may_be_folder())

    def overlaps(self, other: "Scope") -> bool:
        if self.part and other.part and self.path == other.path:
            return (
                self.part == other.part
                or self.part in other.relatives
                or other.part in self.relatives
            )
        if not (_is_within(self.anchor, other.anchor) or _is_within(other.anchor, self.anchor)):
            return False
        if not (self.is_glob or other.is_glob):
            return True
        for one, rest in ((self, other), (other, self)):
            if not (one.is_glob or one._may_be_folder()):
                return rest.covers(one.path)
        return any(globs.intersect(a, b) for a in self._globs() for b in other._globs())

    def _may_be_folder(self) -> bool:
        if self.part:
            return False
        return self.text.endswith("/") or not re.search(_EXTENSION, self.path)

    def _globs(self) -> tuple[str, ...]:
        if not self.path:
            return ("**",)
        return (self.path, f"{self.path}/**") if self._may_be_folder() else (self.path,)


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
