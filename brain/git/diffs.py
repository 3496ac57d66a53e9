"""Changes between trees, and in the index."""

import re
from collections.abc import Iterable

from brain.core.changes import Change, Version
from brain.git import cache
from brain.git.repository import Repository

RAW_FORMAT = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
_DIFF_INDEX = ("diff-index", "--cached", "--ita-invisible-in-index", *RAW_FORMAT)


def between(repo: Repository, old: str | None, new: str) -> list[Change]:
    raw = repo.git("diff-tree", "-r", *RAW_FORMAT, old or repo.empty_tree, new)
    return _parse_raw(raw.text.split("\0"))


def renames(repo: Repository, old: str, new: str) -> dict[str, str]:
    """From each old name to the new one."""

    def find() -> dict[str, str]:
        options = ("-r", "-z", "--name-status", "--find-renames", "--diff-filter=R")
        fields = repo.git("diff-tree", *options, old, new).text.split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    return cache.remembered(repo, "renames", (old, new), find)


def with_conflict_markers(repo: Repository, old: str, new: str) -> list[str]:
    """The files to which a conflict's first line is added. Its middle one may underline a title."""
    check = ("-c", "core.quotePath=false", "diff-tree", "-r", "--check", "-G^<<<<<<< ", old, new)
    found = re.findall(r"(?m)^(.*):\d+: leftover conflict marker$", repo.git.attempt(*check).text)
    return list(dict.fromkeys(found))


def staged(repo: Repository, base: str | None) -> list[Change]:
    name = "HEAD" if base and base == repo.head() else base or repo.empty_tree
    raw = repo.git(*_DIFF_INDEX, name, "--", env=repo.index_environment)
    return _parse_raw(raw.text.split("\0"))


def begin_reading_staged(repo: Repository) -> None:
    repo.git.begin(*_DIFF_INDEX, "HEAD", "--", env=repo.index_environment)


def files_of(repo: Repository, commit: str) -> dict[str, Version]:
    return {change.path: change.new for change in between(repo, None, commit) if change.new}


def parse_change(header: str, path: str) -> Change:
    old_mode, new_mode, old_oid, new_oid, _ = header.strip().lstrip(":").split(" ")
    return Change(path, _version(old_mode, old_oid), _version(new_mode, new_oid))


def _parse_raw(fields: Iterable[str]) -> list[Change]:
    pairs = iter(fields)
    # An unmerged path has nothing staged yet, though git prints it like a deletion.
    listed = zip(pairs, pairs, strict=False)
    return [parse_change(header, path) for header, path in listed if not header.endswith("U")]


def _version(mode: str, oid: str) -> Version | None:
    return None if mode == "000000" else Version(mode, oid)
