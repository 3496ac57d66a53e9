"""Taking out of a clone all that git-brain has put there beside the hooks.

What git tracks is the team's to remove, and so is the ledger on the remote. Files that the user
wrote, such as the local settings and the secrets, are never deleted.
"""

import contextlib
import os
import shutil

from brain.claims.board import GENERATED, VIEWS
from brain.config import adoption
from brain.config.policy import BRAIN_FOLDERS
from brain.coordination.background import SENDER_LOCK
from brain.core import files
from brain.core.errors import Refused
from brain.core.text import counted
from brain.gate.commit import workspace_at_head
from brain.git.repository import Repository
from brain.setup.agents import installation
from brain.setup.exclusions import exclude_private_files_if_any

_OUR_REFS = "refs/brain/"
_PATIENCE = 30.0


def refuse_to_lose_writes(repo: Repository) -> None:
    waiting = workspace_at_head(repo).ledger.outbox_size()
    if waiting and not adoption.was_removed(repo):
        message = f"the outbox holds {counted(waiting, 'write')} that the remote has not seen"
        hint = "Run `brain sync` first. Plain `brain uninstall` removes only the hooks."
        raise Refused("outbox-not-empty", message, hint)


def remove_the_rest(repo: Repository) -> None:
    workspace = workspace_at_head(repo)
    for worktree in map(Repository, repo.worktree_roots()):
        installation.uninstall_untracked(worktree)
        _remove_views(worktree)
    exclude_private_files_if_any(repo)
    refs = [_OUR_REFS + name for name in repo.branches_under(_OUR_REFS)]
    if remote := workspace.upstream.remote_name:
        refs.append(f"refs/remotes/{remote}/{workspace.policy.ledger_branch}")
    # A sender that is still running would bring some of it back.
    with files.try_lock(repo.clone_file(SENDER_LOCK), _PATIENCE):
        for name in refs:
            repo.set_ref(name, None)
    for git_dir in repo.git_dirs():
        if os.path.isdir(folder := os.path.join(git_dir, "brain")):
            shutil.rmtree(folder)
    for folder in (_OUR_REFS, f"logs/{_OUR_REFS}"):  # git leaves them empty
        with contextlib.suppress(OSError):
            os.rmdir(os.path.join(repo.common_dir, folder))


def _remove_views(repo: Repository) -> None:
    for folder in BRAIN_FOLDERS:
        for path in (folder + name for name in VIEWS):
            file = os.path.join(repo.root, path)
            is_ours = os.path.isfile(file) and files.read_line(file).startswith(GENERATED.strip())
            if is_ours and not repo.is_tracked(path):
                os.remove(file)
                with contextlib.suppress(OSError):  # unless it holds anything else
                    os.rmdir(os.path.dirname(file))
