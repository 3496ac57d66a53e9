"""A mission's folder, as the content of each file in it."""

from collections.abc import Mapping

from brain.core import limits
from brain.core.errors import BadInput
from brain.core.limits import UNREAD
from brain.git.files import Files
from brain.guardian.digests import files_digest


def alike(one: Mapping[str, bytes], other: Mapping[str, bytes]) -> bool:
    return files_digest(one) == files_digest(other)


def with_edits(
    landed: dict[str, bytes], base: dict[str, bytes], own: dict[str, bytes]
) -> dict[str, bytes]:
    """As a merge would leave them, file by file."""
    kept = {path: data for path, data in landed.items() if path in own or path not in base}
    edited = (p for p in own if p not in base or not alike({p: own[p]}, {p: base[p]}))
    return kept | {path: own[path] for path in edited}


def content_of(files: Files, path: str) -> bytes:
    """A file that is too large, or cannot be read, gives a stand-in, and stops no other."""
    limit = limits.MARKDOWN_BYTES if path.lower().endswith(".md") else limits.COVERED_BYTES
    try:
        limits.check_size(files.size(path), limit, "the file")
        return files.read(path)
    except BadInput as error:
        return UNREAD + error.finding.message.encode()
    except OSError as error:
        return UNREAD + f"the file cannot be read ({error.strerror})".encode()


def read_folder(files: Files, folder: str) -> dict[str, bytes]:
    """A link is never followed: it reads as a file that is not text."""
    return {
        path[len(folder) :]: (b"" if files.is_file(path) else b"\0") + content_of(files, path)
        for path in files.beneath(folder)
        if path.lower().endswith(".md") or files.is_tracked(path)
    }
