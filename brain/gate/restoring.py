"""Commands that put a tampered entry back as a commit had it. What they replace stays in git."""

import os
from collections.abc import Sequence

from brain.core.text import shell_words
from brain.git import adding
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace


def in_worktree(repo: Repository, good: str, paths: Sequence[str]) -> str:
    git = f"git -C {shell_words(repo.root)}"
    if changed := adding.changed_paths(repo, *paths):
        named = shell_words(*changed)
        # Git will not stash a path whose deletion is staged.
        return f"{git} reset --quiet -- {named} && {git} stash push --include-untracked -- {named}"
    return _commit(git, good, paths)


def on_default_branch(workspace: Workspace, good: str, paths: Sequence[str]) -> str:
    """In a worktree of its own, so that it does not matter where one stands."""
    repo, upstream = workspace.repo, workspace.upstream
    main = os.path.dirname(repo.common_dir)
    git, branch = f"git -C {shell_words(main)}", shell_words(upstream.branch)
    ref = f"refs/heads/{upstream.branch}"
    if not upstream.remote_name and (
        root := repo.git("for-each-ref", "--format=%(worktreepath)", ref).text
    ):
        return _commit(f"git -C {shell_words(root)}", good, paths)
    folder, remote = shell_words(f"{main}.restore"), shell_words(upstream.remote_name or ".")
    steps = (
        f"{git} fetch {remote} {branch}",
        f"{git} worktree add --detach {folder} FETCH_HEAD",
        _commit(f"git -C {folder}", good, paths),
        f"git -C {folder} push {remote} HEAD:{branch}",
        f"{git} worktree remove {folder}",
    )
    return " && ".join(steps)


def _commit(git: str, good: str, paths: Sequence[str]) -> str:
    named = shell_words(*paths)
    restore = f"{git} restore --source={good[:12]} --staged --worktree -- {named}"
    return f"{restore} && {git} commit --message 'Restore what was verified' -- {named}"
