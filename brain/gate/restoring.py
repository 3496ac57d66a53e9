"""Commands that put a tampered entry back as a commit had it. What they replace stays in git."""

import os
from collections.abc import Sequence

from brain.config.policy import PULL_REQUEST
from brain.core.text import pathspecs, shell_words
from brain.git import adding, graph
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

_BRANCH = "restore-what-was-verified"
_COMMIT = "commit --message 'Restore what was verified'"


def in_worktree(repo: Repository, default: str | None, good: str, paths: Sequence[str]) -> str:
    git = f"git -C {shell_words(repo.root)}"
    if changed := adding.changed_paths(repo, *paths):
        named = pathspecs(*changed)
        # Git will not stash a path whose deletion is staged.
        return f"{git} reset --quiet -- {named} && {git} stash push --include-untracked -- {named}"
    if repo.branch() and _is_only_behind(repo, default, paths):
        return f"{git} brain catch-up"
    return f"{_restore(git, good, paths)} && {git} {_COMMIT} -- {pathspecs(*paths)}"


def on_default_branch(workspace: Workspace, good: str, paths: Sequence[str]) -> str:
    """In a worktree of its own, so that it does not matter where one stands."""
    repo, upstream = workspace.repo, workspace.upstream
    git, branch = f"git -C {shell_words(repo.root)}", shell_words(upstream.branch)
    folder, remote = shell_words(f"{repo.root}.restore"), shell_words(upstream.remote_name or ".")
    there, removal = f"git -C {folder}", f"{git} worktree remove --force {folder}"
    is_protected = workspace.policy.landing_via == PULL_REQUEST
    steps = (
        *[removal] * os.path.isdir(f"{repo.root}.restore"),  # of a try that failed
        f"{git} fetch {remote} {branch}",
        f"{git} worktree add {f'-B {_BRANCH}' if is_protected else '--detach'} {folder} FETCH_HEAD",
        _restore(there, good, paths),
        # An Invariant, or a file that someone holds, needs a yes.
        f"({there} {_COMMIT} || ({there} brain approve . && {there} {_COMMIT}))",
        f"{there} brain land" if is_protected else f"{there} push {remote} HEAD:{branch}",
        removal,
    )
    return " && ".join(steps)


def _is_only_behind(repo: Repository, default: str | None, paths: Sequence[str]) -> bool:
    """It has those files from the default branch, which has changed them since."""
    head = repo.head()
    base = head and graph.merge_base(repo, default, head)
    own, at_base, latest = ([repo.objects.file(c, p) for p in paths] for c in (head, base, default))
    return bool(base) and own == at_base != latest


def _restore(git: str, good: str, paths: Sequence[str]) -> str:
    return f"{git} restore --source={good[:12]} --staged --worktree -- {pathspecs(*paths)}"
