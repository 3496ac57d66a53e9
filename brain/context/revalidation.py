"""A human's step: seeing what changed in an entry, and vouching for it again."""

import difflib
import os
import time
from functools import partial
from typing import NamedTuple

from brain.context.audit import read_entry
from brain.context.entries import Document, inspect
from brain.core import files
from brain.core.encoding import decode_leniently
from brain.core.errors import BadInput, Refused
from brain.git import graph
from brain.git.repository import Repository

_COMMITS_SEARCHED = 50


class Revalidation(NamedTuple):
    path: str
    before: bytes
    after: bytes


def prepare(root: str, path: str) -> Revalidation:
    """Writes nothing, so that one bad file among several leaves them all as they were."""
    before = read_entry(root, path)
    after = Document(before, path).stamped(time.strftime("%Y-%m-%d", time.gmtime()))
    if not inspect(path, lambda: after).is_verified:
        problem = "the hash cannot be written into this front matter"
        raise BadInput("entry-invalid", problem, "Put one `name: value` on each line.", path=path)
    return Revalidation(path, before, after)


def apply(root: str, revalidation: Revalidation) -> None:
    path, before, after = revalidation
    if read_entry(root, path) != before:
        message = "it changed while it was being reviewed"
        raise Refused("entry-changed", message, "Run `brain revalidate` again.", path=path)
    if after != before:
        files.write_atomically(os.path.join(root, path), after)


def difference(repo: Repository, revalidation: Revalidation) -> list[str]:
    """From the last committed version that verified, so a committed tampering shows too."""
    path = revalidation.path
    return list(
        difflib.unified_diff(
            decode_leniently(_last_verified(repo, path)).splitlines(),
            decode_leniently(revalidation.before).splitlines(),
            f"{path} (last validated)",
            path,
            lineterm="",
        )
    )


def _last_verified(repo: Repository, path: str) -> bytes:
    head = repo.head()
    limit = f"--max-count={_COMMITS_SEARCHED}"
    for commit in graph.revisions(repo, limit, head, paths=[path]) if head else ():
        if version := repo.objects.file(commit, path):
            read = partial(repo.objects.read_markdown, version.oid, path)
            if inspect(path, read).is_verified:
                return read()
    return b""
