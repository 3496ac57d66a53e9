"""A repository's files by path, read the same way from a commit or from the work tree."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping

from brain.core import limits
from brain.core.changes import EXECUTABLE, LINK, REGULAR, Change, Version
from brain.git.process import to_text
from brain.git.repository import Repository

_MOST_LINKS = 40


class Files(ABC):
    @abstractmethod
    def mode(self, path: str) -> str:
        """As git records it; empty for a folder, and for what is absent."""

    @abstractmethod
    def size(self, path: str) -> int: ...

    @abstractmethod
    def read(self, path: str) -> bytes:
        """A file's content, a link's target, or a submodule's commit id."""

    @abstractmethod
    def beneath(self, folder: str) -> list[str]:
        """Sorted. `folder` is empty, or ends with a slash."""

    def is_tracked(self, path: str) -> bool:
        return True

    def is_unmerged(self, path: str) -> bool:
        return False

    def is_ignored(self, path: str) -> bool:
        return False

    def exists(self, path: str) -> bool:
        return bool(self.mode(path))

    def is_file(self, path: str) -> bool:
        return self.mode(path) in (REGULAR, EXECUTABLE)

    def read_markdown(self, path: str) -> bytes:
        """Like `read`, but refuses an oversized file before loading it."""
        limits.check_size(self.size(path), limits.MARKDOWN_BYTES, "the file", path)
        return self.read(path)

    def resolve(self, path: str) -> str | None:
        """The file that links lead to. None if they leave the repository, dangle or loop."""
        target = self.follow(path)[1]
        return target if target and self.is_file(target) else None

    def follow(self, path: str) -> tuple[list[str], str | None]:
        """The links on the way, and where they end, if that is in the repository."""
        here, ahead = "", path.split("/")
        links: list[str] = []
        while ahead:
            here = posixpath.normpath(posixpath.join(here, ahead.pop(0)))
            if here.partition("/")[0].lower() in ("..", ".git"):
                return links, None
            if self.mode(here) == LINK:
                links.append(here)
                if (target := to_text(self.read(here))).startswith("/") or len(links) > _MOST_LINKS:
                    return links, None
                here, ahead = posixpath.dirname(here), [*target.split("/"), *ahead]
        return links, here


class CommitFiles(Files):
    def __init__(
        self, repo: Repository, commit: str | None, changes: Iterable[Change] = ()
    ) -> None:
        """The commit, with the changes laid over it."""
        self._objects = repo.objects
        self._commit = commit
        self._changed = {change.path: change.new for change in changes}

    def version(self, path: str) -> Version | None:
        if path in self._changed:
            return self._changed[path]
        return self._objects.file(self._commit, path)

    def mode(self, path: str) -> str:
        version = self.version(path)
        return version.mode if version else ""

    def size(self, path: str) -> int:
        version = self.version(path)
        return self._objects.size(version.oid) if version else 0

    def read(self, path: str) -> bytes:
        version = self.version(path)
        return self._objects.content(version) if version else b""

    def beneath(self, folder: str) -> list[str]:
        changed = (path for path in self._changed if path.startswith(folder))
        return sorted(p for p in {*self.walk(folder), *changed} if self._changed.get(p, True))

    def walk(self, folder: str) -> Iterator[str]:
        """The commit's own files there, read only as far as they are asked for."""
        top = self._objects.version(self._commit, folder[:-1]) if folder else None
        root = (top.oid if top and top.is_folder else None) if folder else self._commit
        return self._walk(root, folder) if root else iter(())

    def _walk(self, tree: str, folder: str) -> Iterator[str]:
        for name, version in self._objects.tree(tree).items():
            if version.is_folder:
                yield from self._walk(version.oid, f"{folder}{name}/")
            else:
                yield folder + name


class OverlaidFiles(Files):
    """Other files, with some written over them in memory. None deletes one."""

    def __init__(self, real: Files, written: Mapping[str, bytes | None]) -> None:
        self._real, self._written = real, written

    def mode(self, path: str) -> str:
        if path not in self._written:
            return self._real.mode(path)
        return "" if self._written[path] is None else REGULAR

    def size(self, path: str) -> int:
        return len(self.read(path))

    def read(self, path: str) -> bytes:
        return (self._written[path] or b"") if path in self._written else self._real.read(path)

    def beneath(self, folder: str) -> list[str]:
        paths = {*self._real.beneath(folder), *(p for p in self._written if p.startswith(folder))}
        return sorted(filter(self.exists, paths))
