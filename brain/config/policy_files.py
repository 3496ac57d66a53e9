"""Finding the policy in a commit or in the work tree, and caching it once parsed."""

import os
import zlib
from typing import TypeVar, cast

from brain.config.policy import (
    BRAIN_FOLDERS,
    DEFAULT_FOLDER,
    LOCAL_FILE,
    PACK_FOLDER,
    POLICY_FILE,
    LocalSettings,
    Policy,
    find_brain_folder,
)
from brain.core.changes import Version
from brain.core.errors import BadInput
from brain.core.files import read_markdown
from brain.core.records import from_json, to_json
from brain.git import cache
from brain.git.repository import Repository

T = TypeVar("T")


def folders_in_commit(repo: Repository, commit: str | None) -> list[str]:
    """More than one is an error, which only reading the policy reports."""
    return [f for f in BRAIN_FOLDERS if repo.objects.file(commit, f + POLICY_FILE)]


def folders_or_default(repo: Repository, commit: str | None) -> list[str]:
    return folders_in_commit(repo, commit) or [DEFAULT_FOLDER]


def folder_or_default(repo: Repository, commit: str | None) -> str:
    return folders_or_default(repo, commit)[0]


def pack_tree(repo: Repository, commit: str | None) -> Version | None:
    """Without one, nothing of the guardian is even imported."""
    return repo.objects.version(commit, folder_or_default(repo, commit) + PACK_FOLDER[:-1])


def folder_in_work_tree(repo: Repository) -> str | None:
    """A sparse checkout has one even if it does not show it."""
    return find_brain_folder(
        lambda path: os.path.isfile(os.path.join(repo.root, path)) or repo.is_left_out(path)
    )


def policy_in_commit(repo: Repository, commit: str | None) -> Policy:
    folder = find_brain_folder(lambda path: repo.objects.file(commit, path) is not None)
    version = None if folder is None else repo.objects.file(commit, folder + POLICY_FILE)
    if version is None:
        return Policy()
    path = f"{folder}{POLICY_FILE}"
    return policy_from(repo, repo.objects.read_markdown(version.oid, path), path)


def is_same_in(repo: Repository, one: str | None, other: str) -> bool:
    """Whether two commits have the same policy, without reading it."""
    paths = (folder + POLICY_FILE for folder in BRAIN_FOLDERS)
    return all(repo.objects.file(one, path) == repo.objects.file(other, path) for path in paths)


def policy_or_defaults(repo: Repository, commit: str | None) -> Policy:
    """Enough to find the ledger and the default branch. The gate reports a broken policy."""
    try:
        return policy_in_commit(repo, commit)
    except BadInput:
        return Policy()


def policy_in_work_tree(repo: Repository) -> Policy:
    """HEAD's stands in where the file is not checked out, as in a sparse checkout."""
    folder = folder_in_work_tree(repo)
    path = f"{folder}{POLICY_FILE}"
    if folder is None or (data := read_markdown(repo.root, path)) is None:
        return policy_in_commit(repo, repo.head())
    return policy_from(repo, data, path)


def policy_from(repo: Repository, data: bytes, path: str) -> Policy:
    return _parsed(repo, Policy, path, data)


def local_settings(repo: Repository, folder: str) -> LocalSettings:
    """Git does not copy an ignored file into new worktrees, so they use the main one's."""
    path = folder + LOCAL_FILE
    roots = (repo.root, os.path.dirname(repo.common_dir))
    found = (read_markdown(root, path) for root in roots)
    data = next((content for content in found if content is not None), b"")
    return _parsed(repo, LocalSettings, path, data) if data else LocalSettings()


def _parsed(repo: Repository, kind: type[T], path: str, data: bytes) -> T:
    """The cache is keyed by content, so that a command warms it for the commit that follows."""
    source = f"{kind.__annotations__} {path}\n{data.decode('latin-1')}"
    name = f"policy-{zlib.crc32(source.encode()):08x}"
    if (cached := cache.load(repo, name)) and cached[0] == source:
        return from_json(kind, cached[1])

    from brain.config.parser import parse_local_settings, parse_policy  # with YAML

    parsed = (parse_policy if kind is Policy else parse_local_settings)(data, path)
    cache.store(repo, name, (source, to_json(parsed)))
    return cast(T, parsed)
