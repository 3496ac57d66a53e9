"""A file's content as one line of text, for seals and approvals to be bound to."""

import codecs
import hashlib
import re

_LFS_POINTER = rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize \d+\n"


def is_lfs_pointer(data: bytes) -> bool:
    return re.fullmatch(_LFS_POINTER, _normalised(data)) is not None


def fingerprint(mode: str, data: bytes) -> str:
    """The same in every checkout, whatever git did to line ends and large files."""
    data = _normalised(data)
    pointer = re.fullmatch(_LFS_POINTER, data)
    return f"{mode} {pointer[1].decode() if pointer else hashlib.sha256(data).hexdigest()}"


def _normalised(data: bytes) -> bytes:
    return data if b"\0" in data else data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
