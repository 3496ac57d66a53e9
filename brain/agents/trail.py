"""The worktrees in which an agent's edits have started a session."""

import hashlib
import os

from brain.git.repository import Repository


def note_started(repo: Repository, agent: str) -> None:
    """An edit started a session here, which may not be the worktree that the agent quits in."""
    os.makedirs(repo.clone_file("agent"), exist_ok=True)
    with open(trail_file(repo, agent), "ab") as trail:
        trail.write(os.fsencode(repo.root) + b"\0")


def trail_file(repo: Repository, agent: str) -> str:
    name = hashlib.sha256(agent.encode(errors="replace")).hexdigest()[:16]
    return repo.clone_file(f"agent/{name}")
