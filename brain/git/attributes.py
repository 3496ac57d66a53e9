"""How `.gitattributes` say that a file is merged, and whether one is filtered."""

import os
import re

from brain.core import files
from brain.git import cache
from brain.git.process import to_bytes
from brain.git.repository import Repository

UNION = "union"
NEVER_BY_LINES = ("binary", "unset")
AS_TEXT = ("", "unspecified", "set", "text")


def merge_driver(repo: Repository, commit: str | None, path: str) -> str:
    """By that commit: a change in the work tree has no say."""
    names = _files_about(path)
    found = tuple((n, v.oid) for n in names if (v := repo.objects.file(commit, n)) and v.is_file)
    if not any(re.search(b"merge|binary", repo.objects.read(oid)) for _, oid in found):
        return ""
    return cache.remembered(repo, "merge-drivers", (found, path), lambda: _ask(repo, found, path))


def may_convert(repo: Repository, path: str) -> bool:
    """Whether `git add` might change more than line endings. For that, the work tree's count."""
    settings = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    personal = repo.setting("core.attributesfile") or f"{settings}/git/attributes"
    names = (*_files_about(path), f"{repo.common_dir}/info/attributes", personal)
    found = (files.read_bounded(os.path.join(repo.root, os.path.expanduser(n))) for n in names)
    return any(re.search(b"filter|ident|encoding", data or b"") for data in found)


def _files_about(path: str) -> list[str]:
    folders = ["", *(path[: slash.end()] for slash in re.finditer("/", path))]
    return [f"{folder}.gitattributes" for folder in folders]


def _ask(repo: Repository, found: tuple[tuple[str, str], ...], path: str) -> str:
    # Before 2.40, git reads attributes from the work tree or an index, and not from a commit.
    with files.scratch_folder() as folder:
        env = repo.git.configured_with({**repo.without_hooks(), "core.splitIndex": "false"})
        env["GIT_INDEX_FILE"] = os.path.join(folder, "index")
        entries = to_bytes("".join(f"100644 {oid}\t{name}\0" for name, oid in found))
        repo.git("update-index", "-z", "--index-info", stdin=entries, env=env)
        answer = repo.git("check-attr", "--cached", "-z", "merge", "--", path, env=env)
    return answer.text.split("\0")[2]
