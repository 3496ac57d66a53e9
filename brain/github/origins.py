"""Which repository and ref on GitHub a URL or a clone stands for. Nothing is contacted."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from brain.core.errors import BrainError
from brain.core.records import field
from brain.git import graph
from brain.git.repository import Repository

REPOSITORY = r"[\w.-]+/[\w.-]+"
REF = r"\w[\w./+-]*"

_HOSTS = ("github.com", "www.github.com", "ssh.github.com", "codeload.github.com")
_KIND = r"(?:refs/(?:heads|tags)/)?"
_DOWNLOADS = (
    rf"archive/{_KIND}({REF})\.(?:zip|tar\.gz)",
    rf"(?:zipball|tarball|zip|tar\.gz)/{_KIND}({REF})",
    rf"releases/download/({REF})/[^/]+",
)


class ActionSource(NamedTuple):
    repository: str
    ref: str


def repository_on_github(url: str) -> str:
    """OWNER/REPO of a remote's URL; empty if it is elsewhere."""
    path = _path_on_github(url).removesuffix(".git")
    return path if re.fullmatch(REPOSITORY, path, re.ASCII) else ""


def source_of_install(record: object) -> ActionSource | None:
    """From what an installer records of where a package came from (PEP 610)."""
    url, commit = (
        field(record, "url", str),
        field(field(record, "vcs_info", dict), "commit_id", str),
    )
    if field(record, "subdirectory", str):  # then actions/ is not at the repository's root
        return None
    if url.startswith("file:"):
        return _source_of_clone(url2pathname(urlsplit(url).path), commit or "HEAD")
    if commit and (repository := repository_on_github(url)):
        return ActionSource(repository, commit)
    for download in _DOWNLOADS:
        if match := re.fullmatch(f"({REPOSITORY})/{download}", _path_on_github(url), re.ASCII):
            return ActionSource(match[1], match[2])
    return None


def _path_on_github(url: str) -> str:
    """Only the path is ever used, since the rest may hold a password."""
    if "://" not in url:  # git's short form of an SSH address
        url = "ssh://" + url.replace(":", "/", 1) if ":" in url else ""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return unquote(parts.path).strip("/") if parts.hostname in _HOSTS else ""


def _source_of_clone(folder: str, installed: str) -> ActionSource | None:
    """The commit nearest to the installed one that GitHub is known to have."""
    try:
        repo = Repository(folder)
        # With a prefix, this is a copy inside some other project's repository.
        if repo.prefix or not (commit := repo.objects.commit(installed)):
            return None
        return min(
            _published(repo, commit),
            key=lambda source: len(graph.revisions(repo, commit, f"^{source.ref}")),
            default=None,
        )
    except BrainError:
        return None


def _published(repo: Repository, commit: str) -> Iterator[ActionSource]:
    for remote in sorted(repo.remotes(), key=lambda name: name != "origin"):
        # As written, and as `insteadOf` rewrites it: either may be the one that names GitHub.
        urls = repo.setting(f"remote.{remote}.url"), repo.git("remote", "get-url", remote).text
        repository = next(filter(None, map(repository_on_github, urls)), "")
        if repository and (tips := _fetched_tips(repo, remote)):
            shared = repo.git.attempt("merge-base", commit, *tips).text
            if shared and repo.objects.file(shared, "actions/check/action.yml"):
                yield ActionSource(repository, shared)


def _fetched_tips(repo: Repository, remote: str) -> list[str]:
    """By its refspecs, since a clone of one tag has no remote-tracking branch."""
    refspecs = (value for key, value in repo.config if key == f"remote.{remote}.fetch")
    places = [place for spec in refspecs if (place := spec.partition(":")[2].partition("*")[0])]
    if not places:
        return []
    return repo.git("for-each-ref", "--format=%(objectname)", *places).text.split()
