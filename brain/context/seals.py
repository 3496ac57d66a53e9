"""A seal: what a human vouched for, in a file beside the entry. docs/formats.md describes it."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from brain.context.layout import SEALS_FOLDER, folder_of, is_skill
from brain.core.encoding import decode
from brain.core.errors import BadInput
from brain.core.records import EMPTY, from_json, to_json
from brain.git.files import Files
from brain.signatures import merkle
from brain.signatures.trust import seal_statement

FORMAT = 1


class Seal(NamedTuple):
    format: int
    path: str
    trust_tier: int
    hash: str
    last_verified: str
    files: Mapping[str, str] = EMPTY
    """For a foreign entry: the mode and digest of each file, from the entry's folder."""
    signature: str = ""
    proof: tuple[str, ...] = ()
    """From this seal's statement to the root that was signed."""

    @property
    def statement(self) -> bytes:
        return seal_statement(self.path, self.hash)

    @property
    def signed_message(self) -> bytes:
        return merkle.root_of(self.statement, self.proof).encode()

    def encode(self) -> bytes:
        return json.dumps(to_json(self), indent=2).encode() + b"\n"


def parse_seal(data: bytes, path: str) -> Seal:
    try:
        stored = json.loads(decode(data, path).text)
        found = stored.get("format") if isinstance(stored, dict) else None
        if isinstance(found, int) and found > FORMAT:
            message = f"its seal has format {found}, newer than this release reads"
            raise BadInput("seal-too-new", message, "Upgrade git-brain.", path=path)
        return from_json(Seal, stored)
    except (ValueError, RecursionError) as error:
        message = f"its seal {path} cannot be read ({error})"
        raise BadInput("bad-seal", message, "Restore it from git.", path=path) from None


def signed_together(seals: Sequence[Seal], sign: Callable[[bytes], str]) -> list[Seal]:
    if not seals:
        return []
    root, proofs = merkle.build([seal.statement for seal in seals])
    signature = sign(root.encode())
    return [s._replace(signature=signature, proof=p) for s, p in zip(seals, proofs, strict=True)]


def covered_paths(files: Files, brain_folder: str, path: str) -> list[str]:
    if not is_skill(path):
        return [path]
    seals = brain_folder + SEALS_FOLDER  # a skill at the root would cover its own seal
    return sorted({path, *(p for p in files.beneath(folder_of(path)) if not p.startswith(seals))})


def foreign_hash(trust_tier: int, fingerprints: Mapping[str, str]) -> str:
    listing = json.dumps([trust_tier, sorted(fingerprints.items())])
    return "sha256:" + hashlib.sha256(listing.encode()).hexdigest()


def differences(sealed: Mapping[str, str], present: Mapping[str, str]) -> list[str]:
    def fate(name: str) -> str:
        return "added" if name not in sealed else "changed" if name in present else "removed"

    names = sorted({*sealed, *present})
    return [f"{name} was {fate(name)}" for name in names if sealed.get(name) != present.get(name)]
