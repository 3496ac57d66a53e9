"""Which lines differ between two versions of a file, as git's own merge would see it."""

import os
import re
import zlib
from collections.abc import Iterator

from brain.core.changes import Version
from brain.core.errors import ObjectMissing
from brain.core.lines import WHOLE, Hunk
from brain.git import cache
from brain.git.process import Git, detached_environment, failure
from brain.git.repository import Repository

_BINARY_PROBE = 8000
# A merge uses these two. With no context at all, git trims the files first, and hunks slide.
_DIFF = ("diff", "--no-index", "--histogram", "--no-indent-heuristic", "--unified=1")
_NO_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}


def hunks_between(repo: Repository, old: Version | None, new: Version | None) -> list[Hunk]:
    """One that takes the whole file, if git would not merge it by lines or cannot read it."""
    if (old and old.oid) == (new and new.oid):
        return []
    if not (old and new and old.is_file and new.is_file):
        return [whole_file(new)]
    try:
        found = cache.remembered(
            repo, "line-diffs", (old.oid, new.oid), lambda: _compare(repo, old, new)
        )
    except ObjectMissing:
        return [whole_file(new)]
    return [Hunk(*each) for each in found]


def whole_file(new: Version | None) -> Hunk:
    return Hunk(0, WHOLE, 0, WHOLE, zlib.crc32(new.oid.encode()) if new else 0)


def lines_in(repo: Repository, version: Version | None) -> list[bytes] | None:
    """None for what is not text. Only a line feed ends a line, as in git."""
    if not (version and version.is_file):
        return None
    data = repo.objects.read_bounded(version.oid)
    return None if b"\0" in data[:_BINARY_PROBE] else re.findall(rb"[^\n]*\n|[^\n]+", data)


def _compare(repo: Repository, old: Version, new: Version) -> list[tuple[int, ...]]:
    before, after = lines_in(repo, old), lines_in(repo, new)
    if before is None or after is None:
        return [tuple(whole_file(new))]
    return [
        (start, end, new_start, new_end, zlib.crc32(b"".join(after[new_start:new_end])))
        for start, end, new_start, new_end in _changed_runs(_diff(before, after))
    ]


def _diff(before: list[bytes], after: list[bytes]) -> bytes:
    """Git gets a number for each line, so that no content is written and no setting converts it."""
    numbers: dict[bytes, bytes] = {}
    import tempfile  # most edits do not get here, and it loads three compressors

    with tempfile.TemporaryDirectory(prefix="brain-") as folder:
        for name, lines in (("old", before), ("new", after)):
            with open(os.path.join(folder, name), "wb") as file:
                file.writelines(numbers.setdefault(n, b"%d\n" % len(numbers)) for n in lines)
        environment = {k: v for k, v in detached_environment().items() if not k.startswith("GIT_")}
        git = Git(folder, environment | _NO_CONFIG | {"GIT_DIR": os.devnull})
        result = git.attempt(*_DIFF, "old", "new")
    if result.code > 1:
        raise failure("diff", result)
    return result.out


def _changed_runs(patch: bytes) -> Iterator[tuple[int, int, int, int]]:
    for block in re.finditer(rb"(?m)^@@ -(\d+)\S* \+(\d+).*\n((?:[-+ ].*\n)+)", patch):
        old, new = max(int(block[1]) - 1, 0), max(int(block[2]) - 1, 0)
        marks = bytes(line[0] for line in block[3].splitlines())
        for run in re.findall(rb" +|[-+]+", marks):
            old_end, new_end = old + len(run) - run.count(b"+"), new + len(run) - run.count(b"-")
            if not run.startswith(b" "):
                yield (old, old_end, new, new_end)
            old, new = old_end, new_end
