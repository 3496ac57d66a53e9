"""What a session does with git itself, through the hooks: commit in its claim, and land that."""

import contextlib
import os

from benchmarks.soak.checker import answer_of, files_in
from benchmarks.soak.fleet import Fleet
from benchmarks.soak.workload import LINES


def commit(fleet: Fleet, session: str) -> None:
    """In the scope that it was last granted, which it may have lost since."""
    granted = (
        answer_of(command)["claims"][0]["scope"]
        for command in reversed(fleet.journal)
        if (command["session"], command["words"][0], command["exit"]) == (session, "claim", 0)
    )
    if (scope := next(granted, None)) and not _commit_file(fleet, session, min(files_in(scope))):
        fleet.git(session, "reset", "--hard")


def edit(fleet: Fleet, session: str, path: str, number: int) -> None:
    """One line, in place, if the hook lets it."""
    file = fleet.folder_of(session) / path
    lines = file.read_text().splitlines(keepends=True) if file.exists() else []
    if len(lines) != LINES:  # a full disk has cut it short
        fleet.git(session, "reset", "--hard")
        return
    lines[number - 1] = f"{number} {os.urandom(8).hex()}\n"
    entry = fleet.ask_hook(session, file, "".join(lines))
    with contextlib.suppress(OSError):
        if entry["exit"] == 0:
            file.write_text("".join(lines))
            entry["made"] = [path, number]


def commit_edits(fleet: Fleet, session: str) -> None:
    if fleet.git(session, "commit", "-am", "Edit lines")["exit"]:
        fleet.git(session, "reset", "--hard")


def land(fleet: Fleet, session: str) -> None:
    fleet.git(session, "reset", "--hard")
    if fleet.git(session, "pull", "--rebase", "-Xtheirs", "origin", "main")["exit"]:
        fleet.git(session, "rebase", "--abort")
    elif "push refused" in fleet.git(session, "push", "origin", "HEAD:main")["err"]:
        fleet.git(session, "reset", "--hard", "origin/main")


def prove_unwedged(fleet: Fleet, session: str) -> None:
    """Work outside every claim gets through the hooks and onto the remote."""
    fleet.git(session, "rebase", "--abort")
    fleet.git(session, "reset", "--hard", "origin/main", must_pass=True)
    _commit_file(fleet, session, f"notes/{session}.txt", must_pass=True)
    fleet.git(session, "push", "origin", "HEAD", must_pass=True)


def _commit_file(fleet: Fleet, session: str, path: str, *, must_pass: bool = False) -> bool:
    file = fleet.folder_of(session) / path
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"{os.urandom(8).hex()}\n" for _ in range(LINES)))
    except OSError:
        if must_pass:
            raise
    fleet.git(session, "add", "--all", must_pass=must_pass)
    return not fleet.git(session, "commit", "-m", f"Edit {path}", must_pass=must_pass)["exit"]
