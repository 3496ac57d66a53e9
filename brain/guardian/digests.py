"""What an approval or a review is bound to."""

import hashlib
import json
from collections.abc import Iterable, Mapping

from brain.config.policy import MISSIONS_FOLDER
from brain.core.changes import Change
from brain.core.fingerprints import fingerprint


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def work_in(changes: Iterable[Change], brain_folder: str) -> list[Change]:
    """Without the missions' documents, which talk about the work."""
    return [c for c in changes if not c.path.startswith(brain_folder + MISSIONS_FOLDER)]


def change_digest(work: Iterable[Change]) -> str:
    """Over paths, modes and blobs. `git patch-id` would miss a re-indented line."""
    listing = sorted(work, key=lambda change: change.path)
    return digest_of(listing) if listing else ""


def files_digest(files: Mapping[str, bytes]) -> str:
    return digest_of({path: fingerprint("", data) for path, data in files.items()})
