"""Files that git stores as something other than their text, so that a diff does not show it."""

from brain.core.fingerprints import is_lfs_pointer
from brain.git.attributes import may_convert
from brain.git.repository import Repository


def filter_of(repo: Repository, path: str, stored: bytes) -> str:
    """The filter's name, or nothing. A pointer gives Git LFS away, whatever the attributes say."""
    if is_lfs_pointer(stored):
        return "Git LFS"
    if not may_convert(repo, path):
        return ""
    name = repo.git("check-attr", "-z", "filter", "--", path).text.split("\0")[2]
    return "" if name in ("unspecified", "unset", "set", "lfs") else f"the filter {name}"
