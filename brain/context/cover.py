"""What the seal of another tool's file is about: the file, a skill's folder, and its imports."""

import contextlib
import posixpath
from collections.abc import Callable
from typing import NamedTuple

from brain.context import imports, seals
from brain.context.hidden import hidden_text_in
from brain.context.kinds import is_skill, kind_of
from brain.context.layout import SEALS_FOLDER, folder_of
from brain.context.native import NativeFile
from brain.context.seals import ABSENT, Seal
from brain.core import limits
from brain.core.changes import LINK
from brain.core.errors import BadInput
from brain.core.findings import INFO, WARNING, Finding
from brain.core.fingerprints import fingerprint
from brain.core.text import listed, shell_words
from brain.git.files import Files
from brain.git.process import to_text

NOT_COVERED, IMPORTS_UNSEALED = "not-covered", "imports-not-sealed"
_LEAVES_ITS_SKILL = Finding(
    NOT_COVERED,
    WARNING,
    "this link leaves its skill: a seal covers where it points, not what is there",
    "Move the file in.",
)


def read_covered(files: Files, path: str) -> bytes:
    limits.check_size(files.size(path), limits.COVERED_BYTES, path, path)
    return files.read(path)


def fingerprint_of(files: Files, path: str) -> str:
    """A file that cannot be read is known by its size."""
    try:
        return fingerprint(files.mode(path), read_covered(files, path))
    except (BadInput, OSError):
        return f"{files.size(path):,} bytes"


class Cover(NamedTuple):
    """Its fingerprints are as a `Seal` keeps them."""

    path: str
    files: dict[str, str]
    untracked: dict[str, str]
    imports: dict[str, str]
    data: bytes
    """Of the entry's own file."""
    notes: list[Finding]

    def differences_from(self, seal: Seal) -> dict[str, str]:
        """By path from the root."""
        added_since = {name: each for name, each in seal.untracked.items() if name in self.files}
        own = seals.differences({**seal.files, **added_since}, self.files)
        imported = seals.differences(seal.imports, self.imports) if seal.format > 1 else {}
        return {folder_of(self.path) + name: fate for name, fate in own.items()} | imported


class CoverReader:
    def __init__(self, files: Files, folder: str, is_native: Callable[[str], bool]) -> None:
        self._files, self._folder, self._is_native = files, folder, is_native

    def read(self, path: str, seal: Seal | None) -> Cover:
        """To compare with that seal, or else to make a new one."""
        cover = Cover(path, {}, {}, {}, self._files.read_markdown(path), [])
        self._add_own(cover, seal)
        self._add_imports(cover, seal)
        return cover

    def paths(self, path: str) -> list[str]:
        return [*self._own_paths(path), *self._imports(path).paths]

    def _own_paths(self, path: str) -> list[str]:
        folder = self._files.beneath(folder_of(path)) if is_skill(path) else ()
        of_seals = self._folder + SEALS_FOLDER  # a skill at the root would cover its own seal
        return sorted({path, *(each for each in folder if not each.startswith(of_seals))})

    def _add_own(self, cover: Cover, seal: Seal | None) -> None:
        files, path = self._files, cover.path
        is_new = not (seal or files.is_tracked(path))  # then all of it is about to be added
        for each in self._own_paths(path):
            name = each.removeprefix(folder_of(path))
            is_due = (
                is_new or each == path or files.is_tracked(each) or (seal and name in seal.files)
            )
            if seal and not is_due and name not in seal.untracked:
                cover.notes.append(_untracked(path, each))
                continue
            data, mode = cover.data if each == path else read_covered(files, each), files.mode(each)
            (cover.files if is_due else cover.untracked)[name] = fingerprint(mode, data)
            if seal and not is_due and cover.untracked[name] != seal.untracked[name]:
                cover.notes.append(_untracked(path, each))
            cover.notes.extend(_hidden(data, each))
            if each != path and mode == LINK and _leaves(folder_of(path), each, data):
                cover.notes.append(_LEAVES_ITS_SKILL._replace(path=each))

    def _add_imports(self, cover: Cover, seal: Seal | None) -> None:
        files, path = self._files, cover.path
        paths, outside = self._imports(path)
        for each in paths:
            cover.imports[each] = ABSENT
            if files.is_ignored(each):
                outside.append(each)
            elif files.exists(each):
                cover.imports[each] = self._imported(each, data := read_covered(files, each))
                cover.notes.extend(_hidden(data, each))
        if outside:
            message = f"no seal can cover {listed(outside)}, which it imports from outside git"
            hint = "Whoever can write there can change what agents are told."
            cover.notes.append(Finding(NOT_COVERED, INFO, message, hint, path))
        present = [each for each, value in cover.imports.items() if value != ABSENT]
        if seal and seal.format == 1 and present:
            message = f"its seal does not cover what it imports yet: {listed(present)}"
            hint = f"A human reviews those, and runs `brain revalidate {shell_words(path)}`."
            cover.notes.append(Finding(IMPORTS_UNSEALED, WARNING, message, hint, path))

    def _imports(self, path: str) -> imports.Imports:
        """A link has those of its target, unless the target's own seal has them."""
        if self._files.mode(path) == LINK and not kind_of(path) and not self._files.resolve(path):
            return self._behind_link_to_folder(path)
        syntax, target = imports.syntax_of(path), self._files.resolve(path)
        if not (syntax and target) or (target != path and imports.syntax_of(target) is syntax):
            return imports.Imports([], [])
        return imports.imports_of(self._files, target, syntax)

    def _behind_link_to_folder(self, link: str) -> imports.Imports:
        """The folder, and those of its files that a client would load through the link."""
        links, target = self._files.follow(link)
        if target in (None, "."):
            return imports.Imports([], [to_text(self._files.read(link))])
        beneath = self._files.beneath(f"{target}/")
        loaded = [path for path in beneath if kind_of(link + path.removeprefix(str(target)))]
        return imports.Imports([*links[1:], f"{target}/", *loaded], [])

    def _imported(self, path: str, data: bytes) -> str:
        """Revalidating a native entry writes its date, which must not break what imports it."""
        if self._is_native(path):
            with contextlib.suppress(BadInput):
                return NativeFile(data, path).content_hash()
        return fingerprint(self._files.mode(path), data)


def _hidden(data: bytes, path: str) -> list[Finding]:
    return hidden_text_in(data, path) if len(data) <= limits.MARKDOWN_BYTES else []


def _untracked(skill: str, path: str) -> Finding:
    message = f"git does not track this file, so the seal of {skill} does not cover it"
    hint = "Delete it or ignore it; or have a human revalidate the skill."
    return Finding(NOT_COVERED, WARNING, message, hint, path)


def _leaves(folder: str, link: str, target: bytes) -> bool:
    path = posixpath.normpath(posixpath.join(folder_of(link), to_text(target)))
    return path.startswith(("/", "../")) or not f"{path}/".startswith(folder)
