"""The agents at work in a worktree. They share its session, which lasts until the last one leaves.

Each has files of its own in the worktree's git folder, so that none waits for a lock.
"""

import contextlib
import json
import math
import os
import time
import zlib
from typing import NamedTuple

from brain.core import files
from brain.core.records import from_json

RECORD, MARKS, UNSAID = ".json", ".marks", ".unsaid"


class Agent(NamedTuple):
    id: str
    subagent: str = ""
    arrived_at: float = 0.0
    is_guest: bool = False
    """It came upon a session that no agent had started, and does not end that."""
    ancestors: tuple[str, ...] = ()
    """The processes above its first hook, the nearest first."""
    process: str = ""
    """The nearest that was still above its second: the client."""
    heard_as_of: str = ""
    last_event: str = ""
    client: str = ""
    is_unannounced: bool = False
    """Its client reported no start, as for a subagent that it does not tell from a chat."""
    head: str = ""
    """The commit that was checked out at its last event."""
    is_using_stash: bool = False
    """Its present command puts something in the stash, and takes it out again."""
    running: tuple[int, ...] = ()
    """Checksums of the words of its present command."""

    def is_apart_from(self, other: "Agent") -> bool:
        """A subagent works for its parent, so on its parent's lines too."""
        may_be_kin = self.client == other.client and (self.is_unannounced or other.is_unannounced)
        return not (may_be_kin or (other.id == self.id and other.subagent in ("", self.subagent)))

    def file(self, git_dir: str, kind: str = RECORD) -> str:
        return os.path.join(_folder(git_dir), self.key + kind)

    @property
    def key(self) -> str:
        name = f"{self.id}/{self.subagent}".encode(errors="replace")
        return f"{zlib.crc32(name):08x}{zlib.adler32(name):08x}"

    def last_seen(self, git_dir: str) -> float:
        with contextlib.suppress(OSError):
            return os.path.getmtime(self.file(git_dir))
        return 0.0

    def forget(self, git_dir: str) -> None:
        for kind in (MARKS, UNSAID, RECORD):
            files.remove(self.file(git_dir, kind))


def agents_in(git_dir: str) -> list[Agent]:
    names = (name for name in files.list_folder(_folder(git_dir)) if name.endswith(RECORD))
    return list(filter(None, (read_agent(os.path.join(_folder(git_dir), name)) for name in names)))


def is_there(agent: Agent, git_dir: str, longest_silence: float) -> bool:
    """A client that is killed reports no end."""
    from brain.workspace import processes  # with psutil

    is_recent = time.time() - agent.last_seen(git_dir) < longest_silence
    return is_recent and not processes.has_ended(agent.process)


def is_deserted(git_dir: str) -> bool:
    """Whether it had agents, all of which were killed."""
    agents = agents_in(git_dir)
    return bool(agents) and not any(is_there(each, git_dir, math.inf) for each in agents)


def read_agent(file: str) -> Agent | None:
    with contextlib.suppress(ValueError):
        return from_json(Agent, json.loads(files.read_bytes(file) or b""))
    return None


def _folder(git_dir: str) -> str:
    return os.path.join(git_dir, "brain", "agents")
