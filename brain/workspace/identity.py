"""Which session, worktree and clone this process speaks for."""

import os
import re
import time

from brain.core import files
from brain.core.errors import BadInput, is_read_only
from brain.core.text import one_line, unaccented
from brain.git.repository import Repository
from brain.workspace import copies

SESSION_VARIABLE = "BRAIN_SESSION"
_LONGEST_ID = 200


class Identity:
    """Worktrees and clones are told apart by random ids, never by user, host or path."""

    def __init__(self, repo: Repository, session: str | None = None) -> None:
        """`session` takes the place of the environment's. If empty, it is the worktree's own."""
        self._repo = repo
        self._given_session = session
        self._session_file = repo.worktree_file("session")
        self._left_file = repo.worktree_file("left")
        self._original = copies.original_worktree(repo)
        self._owns_its_files = copies.part_from_original(repo) and not self._original

    @property
    def session(self) -> str:
        stored = files.read_line(self._session_file) if self._owns_its_files else ""
        return self._named_session() or stored

    @property
    def worktree(self) -> str:
        return self._id_in(self._repo.worktree_file("worktree")) if self._owns_its_files else ""

    @property
    def clone(self) -> str:
        return self._id_in(self._repo.clone_file("clone"))

    def known_worktrees(self) -> set[str]:
        folders = self._repo.git_dirs()
        return {files.read_line(os.path.join(folder, "brain", "worktree")) for folder in folders}

    def begin_session(self, label: str) -> str:
        if self._original:
            raise BadInput(
                "copied-worktree",
                f"this folder is a copy of the worktree {self._original}, and git gives both one "
                "index and one HEAD",
                "Make another with `git worktree add`. If the whole clone was copied, run "
                "`git worktree repair` in the copy.",
            )
        self.note_return()
        if existing := self.session:
            return existing
        slug = "-".join(re.findall("[a-z0-9]+", unaccented(label)))[:24].strip("-") or "agent"
        started = time.strftime("%Y%m%d-%H%M", time.gmtime())
        return self.remember_session(f"sess-{started}-{slug}-{os.urandom(3).hex()}")

    def remember_session(self, session: str) -> str:
        if self._named_session():
            return session
        return files.write_line_once(self._session_file, session)

    def remember_mission(self, mission: str) -> None:
        """For the commit trailer, which a shell script writes without reading the ledger."""
        if mission and is_session_id(mission):
            record = f"{self.session}\n{mission}\n".encode()
            files.write_atomically(self._repo.worktree_file("mission"), record)

    def forget_session(self, session: str) -> None:
        if files.read_line(self._session_file) == session:
            files.remove(self._session_file)
        self.note_return()

    @property
    def has_left(self) -> bool:
        """The session has ended, and is the worktree's only for its uncommitted lines."""
        return bool(self.session) and files.read_line(self._left_file) == self.session

    def note_leaving(self) -> None:
        files.write_atomically(self._left_file, os.fsencode(self.session))

    def note_return(self) -> None:
        if os.path.exists(self._left_file):
            files.remove(self._left_file)

    def _named_session(self) -> str:
        return _session_from_environment() if self._given_session is None else self._given_session

    def _id_in(self, file: str) -> str:
        """Empty in a read-only checkout that has never had one."""
        if not os.path.exists(file):
            try:
                files.write_line_once(file, os.urandom(6).hex())
            except OSError as error:
                if not is_read_only(error):
                    raise
        return files.read_line(file)


def is_session_id(text: str) -> bool:
    """Whether a commit trailer can carry it unchanged."""
    return 0 < len(text) <= _LONGEST_ID and text == one_line(text).strip()


def _session_from_environment() -> str:
    session = os.environ.get(SESSION_VARIABLE, "")
    if session and not is_session_id(session):
        raise BadInput(
            "bad-session",
            f"{SESSION_VARIABLE} cannot be used as a session id",
            f"Use one line of at most {_LONGEST_ID} characters, with no space at either end.",
        )
    return session
