"""What a clone has worked out and need not work out again. A damaged entry is never believed."""

import contextlib
import marshal
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

from brain.core import files
from brain.git.repository import Repository
from brain.version import __version__

T = TypeVar("T")

_MOST_REMEMBERED = 500


def load(repo: Repository, name: str) -> Any:
    """None if there is no sound entry from this release."""
    with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
        stored = files.read_bytes(_file(repo, name)) or b""
        if stored[:4] == _checksum(stored[4:]):
            return marshal.loads(stored[4:])
    return None


def store(repo: Repository, name: str, value: Any) -> None:
    """`value` is plain data. A folder that cannot be written only costs time."""
    data = marshal.dumps(value)
    with contextlib.suppress(OSError):
        files.write_if_changed(_file(repo, name), _checksum(data) + data)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(__version__.encode())).to_bytes(4)


def _file(repo: Repository, name: str) -> str:
    return repo.clone_file(f"cache/{name}")


def remembered(repo: Repository, name: str, key: object, work_out: Callable[[], T]) -> T:
    """For answers that never change. Only the latest are kept."""
    if key not in (known := memory(repo, name)):
        remember(repo, name, {key: work_out()})
    answer: T = known[key]
    return answer


def memory(repo: Repository, name: str) -> dict[Any, Any]:
    if name not in repo.memory:
        repo.memory[name] = load(repo, name) or {}
    return repo.memory[name]


def remember(repo: Repository, name: str, answers: dict[Any, Any]) -> None:
    (known := memory(repo, name)).update(answers)
    store(repo, name, dict(list(known.items())[-_MOST_REMEMBERED:]))
