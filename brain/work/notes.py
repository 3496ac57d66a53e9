"""What a worktree remembers from one look to the next, so as to look at little."""

import contextlib
import json
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from brain.claims.footprints import Lines
from brain.core import files
from brain.core.changes import Change
from brain.core.findings import Finding
from brain.core.records import EMPTY, from_json, to_json
from brain.git.repository import Repository
from brain.ledger.lock import busy
from brain.workspace.identity import SESSION_VARIABLE

_FOLDER = "notes"
_PATIENCE = 60.0
_FILE_CLOCK_LAG = 0.02


class Denial(NamedTuple):
    """The lines of an edit that was stopped. Nothing else says what `--queue` is to wait for."""

    base: str
    lines: tuple[Lines, ...]


class Reservation(NamedTuple):
    """An edit that has passed the gate, and is about to be made."""

    change: Change
    content: bytes | None


class Note(NamedTuple):
    given_session: str = ""
    """Sessions that share a checkout by naming themselves have a note each."""
    root: str = ""
    looked_at: float = 0.0
    attended_until: float = 0.0
    """An agent is here. Until then, what changes is its work."""
    is_deserted: bool = False
    is_sharing: bool = False
    """Its session has had lines."""
    branch: str = ""
    head: str = ""
    default_tip: str = ""
    stamps: Mapping[str, str] = EMPTY
    """The stamp of each file that differs from HEAD, with a question mark if it is untracked."""
    committed: Mapping[str, tuple[int, ...]] = EMPTY
    """For each file that the branch changes: checksums of its version, and of its base's."""
    left_out: tuple[str, ...] = ()
    """Changes that were there before any agent, or were released. They count once they change."""
    contested: tuple[str, ...] = ()
    """Files with changes that are not held, since another session had those lines."""
    reserved: Mapping[str, int] = EMPTY
    """The files that an edit was last let into, with a checksum of what it would leave."""
    reserved_until: float = 0.0
    denials: Mapping[str, Denial] = EMPTY
    ledger: str = ""
    """The commit of the ledger as of which late collisions were worked out."""
    late: Mapping[str, Finding] = EMPTY
    told: tuple[str, ...] = ()
    """The warnings that its agent has had, and that still hold."""

    @property
    def place(self) -> tuple[str, str, str]:
        return (self.branch, self.head, self.default_tip)

    @property
    def uncommitted(self) -> list[str]:
        return sorted(self.stamps.keys() - set(self.left_out))

    def is_followed(self, now: float) -> bool:
        return self.is_sharing or now < self.attended_until

    def may_have_changed(self, path: str, now: float) -> bool:
        """Since the last look, other than by the edit that was let through then."""
        file = os.path.join(self.root, path)
        if path in self.reserved and now < self.reserved_until:
            if zlib.crc32(files.read_bounded(file) or b"") == self.reserved[path]:
                return False
        elif path in self.reserved:
            return True
        if path in self.stamps:
            return files.stamp(file) != self.stamps[path].rstrip("?")
        return files.changed_at(file) > self.looked_at - _FILE_CLOCK_LAG


def load(repo: Repository) -> Note:
    name = os.environ.get(SESSION_VARIABLE, "")
    return _read(_file(repo.git_dir, name)) or Note(name)


def save(repo: Repository, note: Note) -> None:
    data = json.dumps(to_json(note._replace(root=repo.root))).encode()
    files.write_atomically(_file(repo.git_dir, note.given_session), data)


def in_clone(repo: Repository) -> Iterator[tuple[str, Note]]:
    """With the git folder of each."""
    for git_dir in repo.git_dirs():
        folder = os.path.dirname(_file(git_dir, ""))
        for name in files.list_folder(folder):
            if name.endswith(".json") and (note := _read(os.path.join(folder, name))):
                yield git_dir, note


def of_others(repo: Repository) -> list[tuple[str, Note]]:
    own = (repo.git_dir, os.environ.get(SESSION_VARIABLE, ""))
    return [
        (folder, note) for folder, note in in_clone(repo) if (folder, note.given_session) != own
    ]


def outdated(repo: Repository, paths: Iterable[str], now: float) -> list[tuple[str, Note]]:
    """Of the others, those whose branch has moved, or in which one of these files has changed."""

    def is_outdated(git_dir: str, note: Note) -> bool:
        linked = f"worktrees/{os.path.basename(git_dir)}"
        head = repo.objects.commit(
            f"{'main-worktree' if git_dir == repo.common_dir else linked}/HEAD"
        )
        return (head or "") != note.head or any(note.may_have_changed(p, now) for p in paths)

    return [each for each in of_others(repo) if each[1].is_followed(now) and is_outdated(*each)]


@contextlib.contextmanager
def locked(repo: Repository) -> Iterator[None]:
    """So that two edits cannot both find lines free. Nobody holds it across the network."""
    if "locked" in repo.memory:
        yield
        return
    with files.try_lock(repo.clone_file("sharing.lock"), _PATIENCE) as acquired:
        if not acquired:
            raise busy()
        repo.memory["locked"] = {}
        try:
            yield
        finally:
            del repo.memory["locked"]


def _file(git_dir: str, given_session: str) -> str:
    name = f"{zlib.crc32(given_session.encode(errors='replace')):08x}.json"
    return os.path.join(git_dir, "brain", _FOLDER, name)


def _read(file: str) -> Note | None:
    """Without it, everything is looked at again."""
    with contextlib.suppress(ValueError):
        return from_json(Note, json.loads(files.read_bytes(file) or b""))
    return None
