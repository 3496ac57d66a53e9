"""A human's step: vouching for entries as they are now."""

import contextlib
import os
import re
import time
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from brain.context import imports, seals
from brain.context.foreign import read_foreign
from brain.context.hidden import HIDDEN_TEXT, hidden_text_in
from brain.context.kinds import is_skill
from brain.context.layout import seal_path
from brain.context.native import NativeFile
from brain.context.seals import Seal
from brain.context.verifier import EntryVerifier
from brain.core import files
from brain.core.changes import LINK
from brain.core.encoding import encoding_warnings
from brain.core.errors import BadInput, Refused
from brain.core.findings import WARNING, Finding
from brain.core.progress import track
from brain.git.repository import Repository
from brain.signatures.signing import sign
from brain.signatures.trust import SEALS


class Revalidation(NamedTuple):
    """What would be vouched for. A native entry only keeps its seal if that is signed."""

    seal: Seal
    hidden: list[Finding]
    warnings: list[Finding]
    before: bytes = b""
    after: bytes = b""
    """A native entry's file, with its hash written in."""
    odd: Sequence[Finding] = ()
    """What an audit will say of it."""

    @property
    def path(self) -> str:
        return self.seal.path


def prepare(
    verifier: EntryVerifier, path: str, tier: int | None = None, date: str = ""
) -> list[Revalidation]:
    """Writes nothing, so that one bad file among several leaves them all as they were."""
    if not verifier.files.exists(path) and verifier.is_sealed(path):
        hint = f"Put it back, or delete its seal, {seal_path(verifier.folder, path)}."
        raise BadInput("not-found", "this is sealed, and has been deleted", hint, path=path)
    if verifier.is_native(path):
        return [_prepare_native(verifier, path, tier, date or _today())]
    cover = verifier.cover(path)
    if verifier.files.is_unmerged(path) and re.search(rb"(?m)^<{7} ", cover.data):
        hint = "Resolve that, then run this again."
        raise BadInput("unmerged", "this still has the marks of a merge conflict", hint, path=path)
    tier = _earlier_tier(verifier, path) if tier is None else tier
    seal = Seal(1, path, tier, "", _today(), cover.files)
    seal = seal._replace(imports=cover.imports, untracked=cover.untracked).hashed()
    hidden = [note for note in cover.notes if note.code == HIDDEN_TEXT]
    own = [note for note in cover.notes if note not in hidden and note.path == path]
    odd = [note for note in cover.notes if note not in hidden]
    if is_skill(path) and ("/" not in path or not path.endswith("/SKILL.md")):
        message = f"as a skill, its seal covers all {len(seal.files):,} files of its folder"
        hint = "Each change there will need a human. If that is too much, seal other paths only."
        odd.append(Finding("wide-skill", WARNING, message, hint, path))
    prepared = [Revalidation(seal, hidden, encoding_warnings(cover.data, path) + own, odd=odd)]
    if verifier.stands_for_folder(path):
        return prepared
    if verifier.files.mode(path) != LINK:
        odd += read_foreign(cover.data, path)[1]  # raises for what could never be handed out
    elif not verifier.inspect(target := verifier.target_of(path)).is_verified:
        prepared += prepare(verifier, target, None if verifier.is_native(target) else tier)
    return prepared


def importers(verifier: EntryVerifier, among: Iterable[str], paths: Collection[str]) -> list[str]:
    """The sealed entries that are tampered only because they import one of those paths."""
    found = []
    for entry in (each for each in among if imports.syntax_of(each) and each not in paths):
        with contextlib.suppress(BadInput, OSError):
            if (seal := verifier.seal_of(entry)) and seal.hashed() == seal:
                differing = verifier.cover(entry, seal).differences_from(seal)
                found += [entry] if differing and all(p in paths for p in differing) else []
    return found


def apply(repo: Repository, verifier: EntryVerifier, prepared: Sequence[Revalidation]) -> list[str]:
    """Returns the files written. One signature covers them all, and is made before any write."""
    together = []
    if signers := verifier.signers:
        trusted = [each.seal for each in prepared if each.seal.trust_tier == 0]
        together = seals.signed_together(trusted, partial(sign, repo, signers, SEALS))
    return write(repo, verifier, prepared, together)


def write(
    repo: Repository,
    verifier: EntryVerifier,
    prepared: Sequence[Revalidation],
    signed_seals: Iterable[Seal],
) -> list[str]:
    signed = {seal.path: seal for seal in signed_seals}
    writes: dict[str, bytes] = {}
    for each in prepared:
        _refuse_if_changed(verifier, each)
        if each.after != each.before:
            writes[each.path] = each.after
        if each.path in signed or not each.before:
            seal = signed.get(each.path, each.seal)
            writes[seal_path(verifier.folder, each.path)] = seal.encode()
    for folder in {os.path.dirname(path) for path in writes}:
        _refuse_link(repo, folder)
    for path in track(list(writes), "Writing"):
        files.write_atomically(os.path.join(repo.root, path), writes[path])
    return list(writes)


def _prepare_native(
    verifier: EntryVerifier, path: str, tier: int | None, date: str
) -> Revalidation:
    before = verifier.read_native(path)
    document = NativeFile(before, path)
    if tier not in (None, document.trust_tier):
        problem = f"--tier is for other tools' files; this entry says {document.trust_tier} itself"
        raise BadInput("usage", problem, "Edit its `trust_tier`.", path=path)
    after = document.stamped(date)
    if not _verifies(after, path):
        problem = "the hash cannot be written into this front matter"
        raise BadInput("entry-invalid", problem, "Put one `name: value` on each line.", path=path)
    seal = Seal(1, path, document.trust_tier, document.content_hash(), date)
    hidden, warnings = hidden_text_in(before, path), encoding_warnings(before, path)
    return Revalidation(seal, hidden, warnings, before, after)


def _verifies(data: bytes, path: str) -> bool:
    with contextlib.suppress(BadInput):
        return NativeFile(data, path).verify().is_verified
    return False


def _earlier_tier(verifier: EntryVerifier, path: str) -> int:
    try:
        seal = verifier.seal_of(path)
    except BadInput as error:
        if error.finding.code == "seal-too-new":
            raise
        return seals.tier_in_conflict(
            verifier.files.read_markdown(seal_path(verifier.folder, path))
        )
    return seal.trust_tier if seal else 0


def _refuse_if_changed(verifier: EntryVerifier, each: Revalidation) -> None:
    if each.before:
        is_same = verifier.read_native(each.path) == each.before
    else:
        is_same = not verifier.cover(each.path, each.seal).differences_from(each.seal)
    if not is_same:
        message = "it changed while it was being reviewed"
        raise Refused("entry-changed", message, "Run `brain revalidate` again.", path=each.path)


def _refuse_link(repo: Repository, folder: str) -> None:
    absolute = os.path.join(os.path.realpath(repo.root), folder)
    if os.path.realpath(absolute) != os.path.normpath(absolute):
        message = "this folder is behind a link, so nothing is written there"
        raise BadInput("path-escapes", message, "Replace the link with a folder.", path=folder)


def _today() -> str:
    return time.strftime("%Y-%m-%d", time.gmtime())
