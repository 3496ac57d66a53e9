"""Which lines differ between two versions of a file, as git's own merge would see it."""

import contextlib
import os
import re
import zlib
from collections.abc import Iterable, Iterator

from brain.core import files
from brain.core.changes import Version
from brain.core.errors import ObjectMissing
from brain.core.lines import WHOLE, Hunk, in_common
from brain.git import cache
from brain.git.process import Git, detached_environment, failure
from brain.git.repository import Repository

Run = tuple[int, int, int, int]
"""A hunk without its digest."""

_CACHE = "line-diffs"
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
    compare(repo, [(old, new)])
    found = cache.memory(repo, _CACHE).get((old.oid, new.oid))
    return [whole_file(new)] if found is None else [Hunk(*each) for each in found]


def compare(repo: Repository, pairs: Iterable[tuple[Version | None, Version | None]]) -> None:
    """Ahead of `hunks_between`, since one process can compare any number of files."""
    known, found, texts = cache.memory(repo, _CACHE), {}, {}
    for old, new in pairs:
        if not (old and new) or old.oid == new.oid or (key := (old.oid, new.oid)) in known:
            continue
        with contextlib.suppress(ObjectMissing):
            before, after = lines_in(repo, old), lines_in(repo, new)
            if before is None or after is None:
                found[key] = [tuple(whole_file(new))]
            elif run := _one_replacement(before, after):
                found[key] = [_with_digest(run, after)]
            else:
                texts[key] = (before, after)
    for (key, (_, after)), patch in zip(texts.items(), _diff([*texts.values()]), strict=True):
        found[key] = [_with_digest(run, after) for run in _changed_runs(patch)]
    if found:
        cache.remember(repo, _CACHE, found)


def whole_file(new: Version | None) -> Hunk:
    return Hunk(0, WHOLE, 0, WHOLE, zlib.crc32(new.oid.encode()) if new else 0)


def lines_in(repo: Repository, version: Version | None) -> list[bytes] | None:
    """None for what is not text. Only a line feed ends a line, as in git."""
    if not (version and version.is_file):
        return None
    data = repo.objects.read_bounded(version.oid)
    return None if b"\0" in data[:_BINARY_PROBE] else re.findall(rb"[^\n]*\n|[^\n]+", data)


def _one_replacement(before: list[bytes], after: list[bytes]) -> Run | None:
    """The commonest change, which has only one reading, so that git need not be started."""
    start = in_common(before, after)
    after_it = in_common(before[start:][::-1], after[start:][::-1])
    old, new = before[start : len(before) - after_it], after[start : len(after) - after_it]
    is_plain = old and new and set(old).isdisjoint(after) and set(new).isdisjoint(before)
    return (start, start + len(old), start, start + len(new)) if is_plain else None


def _with_digest(run: Run, after: list[bytes]) -> tuple[int, ...]:
    return (*run, zlib.crc32(b"".join(after[run[2] : run[3]])))


def _diff(texts: list[tuple[list[bytes], list[bytes]]]) -> list[bytes]:
    """Git gets a number for each line, so that no content is written and no setting converts it."""
    if not texts:
        return []
    numbers: dict[bytes, bytes] = {}
    with files.scratch_folder() as folder:
        for side, versions in zip(("old", "new"), zip(*texts, strict=True), strict=True):
            os.mkdir(f"{folder}/{side}")
            for name, lines in enumerate(versions):
                with open(f"{folder}/{side}/{name}", "wb") as file:
                    file.writelines(numbers.setdefault(n, b"%d\n" % len(numbers)) for n in lines)
        environment = {k: v for k, v in detached_environment().items() if not k.startswith("GIT_")}
        git = Git(folder, environment | _NO_CONFIG | {"GIT_DIR": os.devnull})
        result = git.attempt(*_DIFF, "old", "new")
    if result.code > 1:
        raise failure("diff", result)
    _, *parts = re.split(rb"(?m)^diff --git a/old/(\d+) .*\n", result.out)
    patches = dict(zip(map(int, parts[::2]), parts[1::2], strict=True))
    return [patches.get(name, b"") for name in range(len(texts))]


def _changed_runs(patch: bytes) -> Iterator[Run]:
    for block in re.finditer(rb"(?m)^@@ -(\d+)\S* \+(\d+).*\n((?:[-+ ].*\n)+)", patch):
        old, new = max(int(block[1]) - 1, 0), max(int(block[2]) - 1, 0)
        marks = bytes(line[0] for line in block[3].splitlines())
        for run in re.findall(rb" +|[-+]+", marks):
            old_end, new_end = old + len(run) - run.count(b"+"), new + len(run) - run.count(b"-")
            if not run.startswith(b" "):
                yield (old, old_end, new, new_end)
            old, new = old_end, new_end
