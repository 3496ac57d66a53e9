"""What a session does with git itself, through the hooks: commit in its claim, and land that."""

import os

from benchmarks.soak.checker import answer_of, files_in
from benchmarks.soak.fleet import Fleet


def commit(fleet: Fleet, session: str) -> None:
    """In the scope that it was last granted, which it may have lost since."""
    granted = (
        answer_of(command)["claims"][0]["scope"]
        for command in reversed(fleet.journal)
        if (command["session"], command["words"][0], command["exit"]) == (session, "claim", 0)
    )
    if (scope := next(granted, None)) and not _commit_file(fleet, session, min(files_in(scope))):
        fleet.git(session, "reset", "--hard")


def land(fleet: Fleet, session: str) -> None:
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
        file.write_text(os.urandom(8).hex())
    except OSError:
        if must_pass:
            raise
    fleet.git(session, "add", "--all", must_pass=must_pass)
    return not fleet.git(session, "commit", "-m", f"Edit {path}", must_pass=must_pass)["exit"]
