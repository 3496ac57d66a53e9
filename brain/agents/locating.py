"""Which repositories an agent's event belongs to. No other module of this package opens one.

An edit belongs to the repository of its file, and a command to that of the folder it runs in. Every
event also belongs to the agent's project, wherever its shell has gone. A repository that does not
use git-brain is never returned, so nothing is written in it.
"""

import os
from collections.abc import Iterator, Mapping
from typing import TypeVar

from brain.agents.events import ClientEvent
from brain.config import adoption
from brain.core import files
from brain.core.errors import BadInput, Refused
from brain.core.text import fold
from brain.git.repository import NO_REPOSITORY, Repository

T = TypeVar("T")
UNKNOWN = b""
"""The content after an edit that cannot be worked out: it counts as changing every line."""


def repositories_of(event: ClientEvent, *, offline: bool = False) -> list[Repository]:
    """The project comes first. The shell's follows, if that is another clone.

    If the shell is in a worktree of the project, that worktree stands for the project.
    """
    at_shell = repository_at(".", offline=offline)
    for root in _project_roots(event):
        if at_shell and (root == at_shell.root or f"{root}/.git" == at_shell.common_dir):
            break
        if project := repository_at(root, offline=offline):
            if at_shell and at_shell.common_dir == project.common_dir:
                break
            return [project, at_shell] if at_shell else [project]
    return [at_shell] if at_shell else []


def by_repository(typed: Mapping[str, T]) -> list[tuple[Repository, dict[str, T]]]:
    """With the paths from each root. Files in which git-brain has no say are left out."""
    opened: dict[str, Repository | None] = {}
    found: dict[str, tuple[Repository, dict[str, T]]] = {}
    for name, value in typed.items():
        file = resolved(name)
        folder, is_git_s = _outside_git_s_folder(file)
        if folder not in opened:
            opened[folder] = repository_at(folder)
        if not (repo := opened[folder]):
            continue
        if is_git_s:
            message = "this is git's own folder, which holds the hooks and the claims"
            raise Refused("git-folder", message, "Use git's commands, or ask a human.", path=name)
        path = os.path.relpath(file, repo.root).replace(os.sep, "/")
        found.setdefault(repo.root, (repo, {}))[1][path] = value
    return list(found.values())


def content_of(typed: str) -> bytes | None:
    return files.read_bounded(resolved(typed))


def repository_at(folder: str, *, offline: bool = False) -> Repository | None:
    """The one around a folder, which need not exist yet, if it uses git-brain."""
    folder = next(filter(os.path.isdir, _upwards(os.path.abspath(folder))), "")
    try:
        repo = Repository(folder, offline=offline) if folder else None
    except BadInput as error:
        root = next(roots_around(folder), "")
        if error.finding.code != NO_REPOSITORY and root and adoption.shows_signs_of_use(root):
            raise  # a repository that git cannot read is no reason to let an edit through
        return None
    if repo is None or repo.is_bare:
        return None
    repo.begin_reading_config()  # git works while the policy is read
    return repo if adoption.is_in_use(repo) else None


def _project_roots(event: ClientEvent) -> list[str]:
    """Where the client names no project, it may be any repository around its own folder."""
    if event.project:
        return list(roots_around(event.project))[:1]
    return list(roots_around(event.started_in or "."))


def roots_around(folder: str) -> Iterator[str]:
    above = _upwards(os.path.realpath(folder))
    return (each for each in above if os.path.lexists(os.path.join(each, ".git")))


def _outside_git_s_folder(file: str) -> tuple[str, bool]:
    """The nearest folder above the file that is not git's own, and whether any between is."""
    in_git = [each for each in _upwards(file) if os.path.basename(each).lower() == ".git"]
    return os.path.dirname(in_git[-1] if in_git else file), bool(in_git)


def _upwards(path: str) -> Iterator[str]:
    """It ends at the top, even on a drive that does not exist."""
    yield path
    while path != (path := os.path.dirname(path)):
        yield path


def resolved(typed: str) -> str:
    """The file that a name really reaches: through links, and in the case that the disk keeps."""
    found = ""
    for path in reversed(list(_upwards(os.path.realpath(os.path.expanduser(typed))))):
        name = os.path.basename(path)
        if name != name.swapcase() and os.path.lexists(os.path.join(found, name.swapcase())):
            names = files.list_folder(found)
            is_respelt = name not in names and os.path.lexists(os.path.join(found, name))
            name = next((each for each in names if is_respelt and fold(each) == fold(name)), name)
        found = os.path.join(found, name) if found else path
    return found
