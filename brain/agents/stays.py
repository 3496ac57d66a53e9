"""When each conversation was in a worktree, and under which session. This outlives its agent.

A later agent may carry on the same session, and must not take the answers to its questions.
"""

import contextlib
import json
import math
import os
from typing import NamedTuple

from brain.core import clock, files
from brain.core.records import from_json, to_json
from brain.decisions import audience
from brain.workspace.attendance import Agent

_MOST_KEPT = 200


class Stay(NamedTuple):
    agent: str
    session: str
    start: float
    end: float

    def covers(self, session: str, moment: float) -> bool:
        return session == self.session and self.start <= moment <= self.end


def of(agent: Agent, git_dir: str, session: str) -> list[Stay]:
    """The present one too."""
    earlier = (stay for stay in _load(git_dir) if stay.agent == agent.key)
    return [*earlier, Stay(agent.key, session, agent.arrived_at, math.inf)]


def note_end(agent: Agent, git_dir: str, session: str) -> None:
    audience.forget(git_dir)
    kept = [*_load(git_dir), Stay(agent.key, session, agent.arrived_at, clock.now())]
    files.write_atomically(_file(git_dir), json.dumps(to_json(kept[-_MOST_KEPT:])).encode())


def _load(git_dir: str) -> list[Stay]:
    with contextlib.suppress(ValueError, TypeError):
        return [from_json(Stay, s) for s in json.loads(files.read_bytes(_file(git_dir)) or b"")]
    return []


def _file(git_dir: str) -> str:
    return os.path.join(git_dir, "brain", "agents-stays")
