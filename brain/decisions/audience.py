"""When the agent that is calling a tool was in its worktree. Its hook says so for `brain inbox`.

A later agent may carry on the asker's session, and a command cannot tell who runs it.
"""

import contextlib
import json

from brain.core import files


def note(git_dir: str, times: list[tuple[float, float]]) -> None:
    with contextlib.suppress(OSError):  # whatever needs to write says so
        files.write_if_changed(_file(git_dir), json.dumps(times).encode())


def forget(git_dir: str) -> None:
    files.remove(_file(git_dir))


def was_there(git_dir: str, moment: object) -> bool:
    """True too where no agent is at work, and for what is no moment."""
    with contextlib.suppress(ValueError, TypeError):
        times = json.loads(files.read_line(_file(git_dir)))
        return any(start <= moment <= end for start, end in times)
    return True


def _file(git_dir: str) -> str:
    return f"{git_dir}/brain/agents-audience"
