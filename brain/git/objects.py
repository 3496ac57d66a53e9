"""Reading refs and objects through one long-lived `git cat-file`."""

import contextlib
import re
from subprocess import Popen
from typing import IO

from brain.core import limits
from brain.core.changes import FOLDER, SUBMODULE, Version
from brain.core.errors import ObjectMissing
from brain.core.files import UNREAD
from brain.git.process import Git, to_bytes, to_text


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._reader: Popen[bytes] | None = None
        self._trees: dict[str, dict[str, Version]] = {}
        self.in_memory: dict[str, bytes] = {}
        """Blobs that git need not be asked for."""
        self._still: dict[str, str | None] | None = None

    def __del__(self) -> None:
        self._close()

    def commit(self, name: str) -> str | None:
        """The commit that a ref or id names, if this clone has it."""
        if self._still is not None and name in self._still:
            return self._still[name]
        header = self._ask("info", f"{name}^{{commit}}") if name else None
        oid = header[0] if header else None
        if self._still is not None:
            self._still[name] = oid
        return oid

    def hold_still(self) -> None:
        """For a short process that moves no ref: git is started now, and asked each thing once."""
        self._still = {}
        self._pipes()

    def look_again(self) -> None:
        self._still = None

    def has(self, oid: str) -> bool:
        with contextlib.suppress(ObjectMissing):
            return self._ask("info", oid) is not None
        return False

    def pretend(self, data: bytes) -> str:
        """An id under which this reader, and no other, finds content that git does not have."""
        oid = f"unsaved-{len(self.in_memory)}"
        self.in_memory[oid] = data
        return oid

    def read(self, oid: str) -> bytes:
        if oid in self.in_memory:
            return self.in_memory[oid]
        header = self._ask("contents", oid)
        if header is None:
            raise _missing(oid)
        data = self._body(header)
        if self._still is not None and len(data) <= limits.KIB:  # the policy, and manifests
            self.in_memory[oid] = data
        return data

    def read_bounded(self, oid: str) -> bytes:
        """Like `files.read_bounded`, it gives a stand-in for what is too large."""
        return UNREAD + oid.encode() if self.size(oid) > limits.SHARED_BYTES else self.read(oid)

    def content(self, version: Version) -> bytes:
        """A submodule has none but its commit id."""
        return version.oid.encode() if version.mode == SUBMODULE else self.read(version.oid)

    def size(self, oid: str) -> int:
        if oid in self.in_memory:
            return len(self.in_memory[oid])
        header = self._ask("info", oid)
        return header[1] if header else 0

    def read_markdown(self, oid: str, path: str) -> bytes:
        """Like `read`, but refuses an oversized file before loading it."""
        limits.check_size(self.size(oid), limits.MARKDOWN_BYTES, "the file", path)
        return self.read(oid)

    def read_start(self, oid: str, most: int) -> bytes:
        """The first bytes of a blob of any size."""
        if oid in self.in_memory or self.size(oid) <= most:
            return self.read(oid)[:most]
        with self._git.start("cat-file", "blob", oid) as reader:
            assert reader.stdout
            return reader.stdout.read(most)

    def tree(self, oid: str) -> dict[str, Version]:
        """The entries of a tree, or of a commit's tree."""
        if oid not in self._trees:
            header = self._ask("contents", f"{oid}^{{tree}}")
            if header is None:
                raise _missing(oid)
            self._trees[oid] = _parse_tree(self._body(header), len(header[0]) // 2)
        return self._trees[oid]

    def version(self, root: str | None, path: str) -> Version | None:
        """What a commit or tree has at a path. No commit has nothing."""
        found = Version(FOLDER, root) if root else None
        for name in path.split("/"):
            found = self.tree(found.oid).get(name) if found and found.is_folder else None
        return found

    def file(self, root: str | None, path: str) -> Version | None:
        """Like `version`, but a folder counts as absent, as it does in a diff."""
        found = self.version(root, path)
        return None if found is None or found.is_folder else found

    def _ask(self, command: str, name: str) -> tuple[str, int] | None:
        if "\n" in name or "\0" in name:
            return None
        questions, answers = self._pipes()
        with contextlib.suppress(BrokenPipeError):
            questions.write(to_bytes(f"{command} {name}\n"))
            questions.flush()
        fields = answers.readline().split()
        if not fields:  # git dies on an object that a partial clone cannot get
            self._close()
            raise _missing(name)
        return (fields[0].decode(), int(fields[-1])) if fields[-1].isdigit() else None

    def _body(self, header: tuple[str, int]) -> bytes:
        data = self._pipes()[1].read(header[1] + 1)
        if len(data) <= header[1]:
            raise _missing(header[0])
        return data[:-1]

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        self._reader = reader = self._reader or self._git.start("cat-file", "--batch-command")
        assert reader.stdin
        assert reader.stdout
        return reader.stdin, reader.stdout

    def _close(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            with contextlib.suppress(OSError), reader:  # closes its pipes, and waits for it
                pass


def is_object_id(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{40,64}", text) is not None


def _parse_tree(data: bytes, oid_size: int) -> dict[str, Version]:
    entries = {}
    position = 0
    while position < len(data):
        name_end = data.index(b"\0", position)
        mode, _, name = to_text(data[position:name_end]).partition(" ")
        position = name_end + 1 + oid_size
        entries[name] = Version(mode.lstrip("0"), data[name_end + 1 : position].hex())
    return entries


def _missing(name: str) -> ObjectMissing:
    return ObjectMissing.because(f"git cannot read the object {name}")
