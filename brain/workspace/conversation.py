"""Which agent was last at work in a worktree, so that it can be resumed there."""

import contextlib
import json
from typing import NamedTuple

from brain.core import files
from brain.core.records import from_json, to_json
from brain.git.repository import Repository

_FILE = "conversation"


class Conversation(NamedTuple):
    client: str = ""
    id: str = ""
    """As its client's hooks have reported it."""
    heard_at: float = 0.0
    command: str = ""
    """The user's own, in place of a client."""
    told_free: tuple[str, ...] = ()
    """The claims that it had waited for, and has been told are free."""
    told_at_stop: str = ""


def load(repo: Repository) -> Conversation:
    with contextlib.suppress(ValueError):
        return from_json(
            Conversation, json.loads(files.read_bytes(repo.worktree_file(_FILE)) or b"")
        )
    return Conversation()


def save(repo: Repository, conversation: Conversation) -> None:
    files.write_if_changed(repo.worktree_file(_FILE), json.dumps(to_json(conversation)).encode())
