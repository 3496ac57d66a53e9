"""Writing a commit from bytes, with no index, work tree or hook involved."""

import re
import time
from collections.abc import Mapping, Sequence

from brain.git.process import to_bytes
from brain.git.repository import WITHOUT_HOOKS, Repository


def write_commit(
    repo: Repository,
    ref: str,
    parents: Sequence[str],
    files: Mapping[str, bytes],
    message: str,
) -> str:
    """The first parent's tree with `files` replaced. `ref` is moved to it."""
    name = _identity(repo.setting("user.name")) or "git-brain"
    email = _identity(repo.setting("user.email")) or "git-brain@localhost"
    stream = [
        to_bytes(f"commit {ref}\nmark :1\ncommitter {name} <{email}> {int(time.time())} +0000\n"),
        _data(to_bytes(message)),
    ]
    stream += [f"{'merge' if n else 'from'} {oid}\n".encode() for n, oid in enumerate(parents)]
    for path, content in files.items():
        stream += [f"M 100644 inline {path}\n".encode(), _data(content)]
    stream.append(b"\nget-mark :1\ndone\n")
    command = (*WITHOUT_HOOKS, "fast-import", "--quiet", "--force", "--done")
    return repo.git(*command, stdin=b"".join(stream)).text


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _identity(text: str) -> str:
    return re.sub(r"[<>\n]", "", text).strip()
