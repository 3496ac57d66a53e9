"""A seal: what a human vouched for, in a file beside the entry. docs/formats.md describes it."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from brain.core.encoding import decode
from brain.core.errors import BadInput
from brain.core.json_style import with_short_lists_joined
from brain.core.records import EMPTY, from_json, to_json
from brain.signatures import merkle
from brain.signatures.trust import seal_statement

FORMAT = 2
ABSENT = "absent"
CONFLICT = "seal-conflict"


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
    imports: Mapping[str, str] = EMPTY
    """Likewise, from the root. One that was missing is ABSENT: it would be loaded if it came."""
    untracked: Mapping[str, str] = EMPTY
    """Files of a skill that git did not track yet. They may be added as they were, or never."""

    def hashed(self) -> "Seal":
        """A foreign entry's, in the oldest format that holds it."""
        more = (self.imports, self.untracked) if self.imports or self.untracked else ()
        listing = [self.trust_tier, *(sorted(each.items()) for each in (self.files, *more))]
        digest = hashlib.sha256(json.dumps(listing).encode()).hexdigest()
        return self._replace(format=FORMAT if more else 1, hash=f"sha256:{digest}")

    @property
    def statement(self) -> bytes:
        return seal_statement(self.path, self.hash)

    @property
    def signed_message(self) -> bytes:
        return merkle.root_of(self.statement, self.proof).encode()

    def encode(self) -> bytes:
        return with_short_lists_joined(json.dumps(to_json(self), indent=2)).encode() + b"\n"


def parse_seal(data: bytes, path: str) -> Seal:
    try:
        stored = json.loads(decode(data, path).text)
        found = stored.get("format") if isinstance(stored, dict) else None
        if isinstance(found, int) and found > FORMAT:
            message = f"its seal has format {found}, newer than this release reads"
            raise BadInput("seal-too-new", message, "Upgrade git-brain.", path=path)
        return from_json(Seal, stored)
    except (ValueError, RecursionError) as error:
        if re.search(rb"(?m)^<{7}", data):
            hint = "A human reviews the merged entry with `brain revalidate`."
            raise BadInput(CONFLICT, "its seal has a merge conflict", hint, path=path) from None
        message = f"its seal {path} cannot be read ({error})"
        raise BadInput("bad-seal", message, "Restore it from git.", path=path) from None


def signed_together(seals: Sequence[Seal], sign: Callable[[bytes], str]) -> list[Seal]:
    if not seals:
        return []
    root, proofs = merkle.build([seal.statement for seal in seals])
    signature = sign(root.encode())
    return [s._replace(signature=signature, proof=p) for s, p in zip(seals, proofs, strict=True)]


def tier_in_conflict(data: bytes) -> int:
    """The less trusted of the two sides."""
    return max(map(int, re.findall(rb'"trust_tier": (\d{1,9})\b', data)), default=0)


def differences(sealed: Mapping[str, str], present: Mapping[str, str]) -> dict[str, str]:
    """From each name that differs to what happened to it."""
    pairs = {
        n: (sealed.get(n, ABSENT), present.get(n, ABSENT)) for n in sorted({*sealed, *present})
    }
    return {
        name: "added" if old == ABSENT else "removed" if new == ABSENT else "changed"
        for name, (old, new) in pairs.items()
        if old != new
    }
