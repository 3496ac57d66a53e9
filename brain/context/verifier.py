"""The entries among some files, and the one place that decides how far each is trusted.

Each file is read once, so the text that an entry carries is the text that was verified.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from brain.context import seals
from brain.context.cover import Cover, CoverReader
from brain.context.entries import (
    BEST_FIRST,
    INVALID,
    TAMPERED,
    TRUSTED,
    UNVERIFIED,
    Content,
    Entry,
    status_at_tier,
    unreadable,
)
from brain.context.foreign import read_foreign
from brain.context.hidden import hidden_text_in
from brain.context.kinds import kind_of, may_hold_secrets
from brain.context.layout import folder_of, is_native, seal_path
from brain.context.native import NativeFile
from brain.context.newcomers import Newcomers
from brain.context.seals import Seal
from brain.core.changes import LINK, SUBMODULE
from brain.core.encoding import encoding_warnings
from brain.core.errors import BadInput
from brain.git.files import Files
from brain.signatures.signers import Signers
from brain.signatures.trust import SEALS


class EntryVerifier:
    def __init__(
        self,
        files: Files,
        folder: str,
        signers: "Callable[[], Signers | None]",
        newcomers: Sequence[Newcomers] = (),
    ) -> None:
        self.newcomers = newcomers
        self.files = files
        self.folder = folder
        self._find_signers = signers
        self._has_skill = cache(files.exists)
        self._covers = CoverReader(files, folder, self.is_native)

    @cached_property
    def signers(self) -> "Signers | None":
        return self._find_signers()

    def is_native(self, path: str) -> bool:
        return is_native(path, self.folder, self._has_skill)

    def is_sealed(self, path: str) -> bool:
        return self.files.exists(seal_path(self.folder, path))

    def why_needs_seal(self, path: str) -> str:
        """For another tool's file. One that git ignores is one person's own."""
        reason = next(filter(None, (each.why_needs_seal(path) for each in self.newcomers)), "")
        is_due = reason and self.files.exists(path) and not self.files.is_ignored(path)
        return reason if is_due and not self.is_sealed(path) else ""

    def may_hold_secrets(self, path: str) -> bool:
        return may_hold_secrets(path, is_entry=self.is_sealed(path))

    def stands_for_folder(self, path: str) -> bool:
        """It is a submodule, or a link that has no file's name and leads to no file."""
        mode = self.files.mode(path)
        return mode == SUBMODULE or (
            mode == LINK and not (kind_of(path) or self.files.resolve(path))
        )

    def seal_of(self, path: str) -> Seal | None:
        file = seal_path(self.folder, path)
        return self.read_seal(file) if self.files.exists(file) else None

    def read_seal(self, file: str) -> Seal:
        seal = seals.parse_seal(self.files.read_markdown(file), file)
        if seal_path(self.folder, seal.path) != file:
            message = f"its seal {file} is that of another file"
            raise BadInput("bad-seal", message, "Restore it from git.", path=file)
        return seal

    def inspect(self, path: str) -> Entry:
        return self.inspect_native(path) if self.is_native(path) else self._inspect_foreign(path)

    def inspect_native(self, path: str) -> Entry:
        try:
            data = self.read_native(path)
            document = NativeFile(data, path)
        except (BadInput, OSError) as error:
            return _invalid(path, error)
        notes = hidden_text_in(data, path) + encoding_warnings(data, path) + document.misspellings()
        entry = document.verify()._replace(notes=tuple(notes))
        if entry.status != TRUSTED or self.signers is None:
            return entry
        try:
            return self._with_signature(entry, self.seal_of(path), document.content_hash())
        except (BadInput, OSError) as error:
            return entry.tampered(_invalid(path, error).problem)

    def read_native(self, path: str) -> bytes:
        if not self.files.is_file(path):
            problem = "an entry must be a regular file, not a link"
            raise BadInput("entry-invalid", problem, "Replace the link with the file.", path=path)
        return self.files.read_markdown(path)

    def content_of(self, path: str) -> Content:
        """Unverified: good for finding an entry, never for handing it out."""
        if self.is_native(path):
            return NativeFile(self.read_native(path), path).content()
        return read_foreign(self.files.read_markdown(self.target_of(path)), path)[0]

    def target_of(self, path: str) -> str:
        if (target := self.files.resolve(path)) is None:
            problem = "it is a link that leads to no file of the repository"
            raise BadInput("entry-invalid", problem, "Replace the link with the file.", path=path)
        return target

    def cover(self, path: str, seal: Seal | None = None) -> Cover:
        return self._covers.read(path, seal)

    def covered_paths(self, path: str) -> list[str]:
        """All that the entry is made of, or would be if it existed."""
        return [path] if self.is_native(path) else self._covers.paths(path)

    def _inspect_foreign(self, path: str) -> Entry:
        entry = self._against_seal(path)
        if reason := self.why_needs_seal(path):
            return entry._replace(is_enforced=True).tampered(f"{reason}, and nobody has sealed it")
        return entry

    def _against_seal(self, path: str) -> Entry:
        is_sealed = self.is_sealed(path)
        entry = Entry(path, UNVERIFIED, problem="nobody has sealed it", is_enforced=is_sealed)
        try:
            seal = self.seal_of(path)
            cover = self.cover(path, seal)
            entry = entry._replace(notes=tuple(cover.notes))
            entry = self._with_seal(entry, seal, cover) if seal else entry
            if self.stands_for_folder(path):
                return entry
            if self.files.mode(path) == LINK:
                return self._through_link(entry)
            content, notes = read_foreign(cover.data, path)
            return entry._replace(content=content, notes=(*entry.notes, *notes))
        except (BadInput, OSError) as error:
            # What was sealed could be read, so this is not what was sealed.
            broken = _invalid(path, error)._replace(is_enforced=is_sealed)
            return broken.tampered(broken.problem) if is_sealed else broken

    def _with_seal(self, entry: Entry, seal: Seal, cover: Cover) -> Entry:
        tier = seal.trust_tier
        entry = entry._replace(status=status_at_tier(tier), trust_tier=tier, problem="")
        if differences := cover.differences_from(seal):
            own = folder_of(entry.path)
            changed = [
                f"{path}, which it imports, was {fate}"
                if path in seal.imports or path in cover.imports
                else f"{path.removeprefix(own)} was {fate}"
                for path, fate in differences.items()
            ]
            more = f", and {len(changed) - 3:,} more" if len(changed) > 3 else ""
            return entry.tampered(f"since it was sealed, {', '.join(changed[:3])}{more}")
        if seal.hashed() != seal:
            return entry.tampered("its seal was edited by hand")
        return self._with_signature(entry, seal, seal.hash) if tier == 0 else entry

    def _with_signature(self, entry: Entry, seal: Seal | None, content_hash: str) -> Entry:
        if self.signers is None:
            return entry

        needed = f"tier 0 needs the signature of a key in {self.signers.origin}"
        if seal is None or seal.hash != content_hash or not seal.signature:
            return entry.tampered(f"this version is not signed, and {needed}")
        if not self.signers.vouch_for(SEALS, seal.signed_message, seal.signature):
            return entry.tampered(f"its signature does not verify: {needed}")
        return entry

    def _through_link(self, link: Entry) -> Entry:
        """Its own seal covers where it points. What is there has a seal, or a hash, of its own."""
        target = self.inspect(self.target_of(link.path))
        content, _ = read_foreign(target.content.text.encode(), link.path)
        theirs = target.notes_on_text
        link = link._replace(content=content, notes=tuple(dict.fromkeys(link.notes + theirs)))
        if BEST_FIRST.index(target.status) <= BEST_FIRST.index(link.status):
            return link
        if target.is_verified:
            return link._replace(status=target.status, trust_tier=target.trust_tier)
        problem = f"it links to {target.path}, which is {target.status}: {target.problem}"
        status = TAMPERED if link.is_enforced else target.status
        return link._replace(status=status, problem=problem)


def _invalid(path: str, error: BadInput | OSError) -> Entry:
    finding = (unreadable(path, error) if isinstance(error, OSError) else error).finding
    return Entry(path, INVALID, problem=finding.message, line=finding.line)
