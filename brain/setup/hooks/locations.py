"""Which hook folders a clone was installed in, and which clones share a folder outside them."""

from pathlib import Path

from brain.core import files
from brain.git.repository import Repository

_FOLDERS_RECORD = "hooks/folders"
_SHARERS_RECORD = "git-brain.repositories"


def installed_folders(repo: Repository) -> list[Path]:
    """Without those of the original, if this clone is a copy."""
    listed = map(Path, _lines(Path(repo.clone_file(_FOLDERS_RECORD))))
    own = [repo.common_dir, *repo.worktree_roots()]
    return [
        path
        for path in listed
        if any(map(path.is_relative_to, own)) or (path / _SHARERS_RECORD).is_file()
    ]


def remember(repo: Repository, path: Path) -> None:
    _add_line(Path(repo.clone_file(_FOLDERS_RECORD)), str(path))
    if not (path.is_relative_to(repo.common_dir) or path.is_relative_to(repo.root)):
        _add_line(path / _SHARERS_RECORD, repo.common_dir)


def leave(repo: Repository, path: Path) -> list[str]:
    """The other clones that still use the folder."""
    record = path / _SHARERS_RECORD
    if others := [other for other in _lines(record) if other != repo.common_dir]:
        _write_lines(record, others)
    elif record.is_file():
        record.unlink()
    return others


def _lines(record: Path) -> list[str]:
    return files.read_line(str(record)).splitlines()


def _write_lines(record: Path, lines: list[str]) -> None:
    files.write_atomically(str(record), "\n".join([*lines, ""]).encode(errors="surrogateescape"))


def _add_line(record: Path, line: str) -> None:
    _write_lines(record, list(dict.fromkeys([*_lines(record), line])))
