"""Which repository an edit is in: the file's own, however its path is spelt."""

import os

from brain.config.policy_files import folder_in_work_tree
from brain.core.errors import BadInput, Refused
from brain.git.repository import Repository


def locate(typed: str) -> tuple[Repository, str] | None:
    """With the path from its root. None where git-brain has no say."""
    file = os.path.realpath(os.path.expanduser(typed))
    if ".git" in file.lower().split(os.sep):
        message = "this is git's own folder, which holds the hooks and the claims"
        raise Refused("git-folder", message, "Use git's commands, or ask a human.", path=typed)
    repo = _repository_of(file)
    return (repo, os.path.relpath(file, repo.root).replace(os.sep, "/")) if repo else None


def _repository_of(file: str) -> Repository | None:
    """None for one that does not use git-brain: it must not be given a ledger."""
    folder = os.path.dirname(file)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    repo = _repository_at(folder)
    if repo is None or os.path.isdir(repo.clone_file("hooks")):
        return repo

    if folder_in_work_tree(repo) is not None:
        return repo
    here = _repository_at(os.getcwd())
    return repo if here and here.common_dir == repo.common_dir else None


def _repository_at(folder: str) -> Repository | None:
    try:
        repo = Repository(folder)
    except BadInput as error:
        if "not a git repository (or any" in error.finding.message:
            return None
        raise  # a repository that git cannot read is no reason to let an edit through
    return None if repo.is_bare else repo
