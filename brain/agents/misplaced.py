"""Edits that would be lost through where or when they are made."""

import os
import re
import time
from collections.abc import Iterable

from brain.agents.locating import repository_at
from brain.core.errors import Refused
from brain.git.repository import Repository
from brain.workspace.attendance import Agent, agents_in

_PATIENCE, _POLL = 20.0, 0.1
_RUNS_HOOKS = (
    r"(\S*\b((ba|da|z)?sh|[Pp]ython[\d.]*|node)( -\S+)* (-m)?)?(\S*/)?"
    r"(pre[-_]commit|prek|lefthook|lint-staged)(\.js)?( |$)"
)


def wait_for_commit_hooks(repo: Repository, agent: Agent) -> bool:
    """They put unstaged changes aside, and drop whatever keeps them from putting those back.

    Returns whether it had to wait, since the files may then have changed.
    """
    if all(each.key == agent.key for each in agents_in(repo.git_dir)):
        return False
    from brain.workspace import processes  # with psutil

    deadline, has_waited = time.monotonic() + _PATIENCE, False
    while any(re.match(_RUNS_HOOKS, each) for each in processes.running_in(repo.root)):
        if time.monotonic() > deadline:
            message = "pre-commit hooks are running in this checkout, and could erase this edit"
            raise Refused("hooks-running", message, "Make it again in a moment.")
        has_waited = True
        time.sleep(_POLL)
    return has_waited


def refuse_the_wrong_checkout(repo: Repository, agent: Agent, paths: Iterable[str]) -> None:
    """A subagent with a worktree of its own may still use the main checkout's paths."""
    shell = os.path.realpath(os.curdir)
    if not agent.subagent or repo.git_dir != repo.common_dir or shell == repo.root:
        return
    own = repository_at(shell, offline=True)
    if not own or own.common_dir != repo.common_dir or own.git_dir == repo.git_dir:
        return
    if any(each.key == agent.key for each in agents_in(repo.git_dir)):
        return  # it started there, and has only moved its shell
    message = f"this file is in the main checkout, and you work in the worktree {own.root}"
    if path := next((each for each in paths if not repo.is_ignored(each)), ""):
        raise Refused("wrong-checkout", message, f"Edit {own.root}/{path} instead.", path=path)
