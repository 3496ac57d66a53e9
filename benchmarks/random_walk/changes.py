"""Random changes to a few small files.

No two lines are ever alike, so a diff has only one shape, and git always recognises a rename.
"""

import itertools
import random
from typing import NamedTuple

ROOT = "code"
FIRST_PATHS = ("api/routes.py", "api/views.py", "store/models.py", "store/queries.py")
_LINES = 16
_NEW_NAMES = ("new.py", "tool", "tool/main.py")
_NEW_FOLDERS = ("core", "lib")


class File(NamedTuple):
    text: str
    is_executable: bool = False


Files = dict[str, File]


class Change(NamedTuple):
    summary: str
    files: Files
    """All the files, as they are afterwards."""
    path: str = ""
    """The file that an edit tool would write."""
    removed: frozenset[str] = frozenset()
    """The lines that go with nothing in their place."""


class Author:
    """Each method returns a change to the files, or None if its random choice does not fit them."""

    def __init__(self, chance: random.Random) -> None:
        self._chance, self._numbers = chance, itertools.count()

    def first_files(self) -> Files:
        return {f"{ROOT}/{path}": File("".join(self._lines(_LINES))) for path in FIRST_PATHS}

    def lines(self, files: Files, *, may_remove: bool = True) -> Change | None:
        chance, path = self._chance, self._chance.choice(sorted(files))
        lines = files[path].text.splitlines(keepends=True)
        start = chance.randint(0, len(lines))
        old = lines[start : start + chance.choice((0, 1, 1, 2))]
        new = self._lines(chance.choice((0, 1, 1, 2) if old and may_remove else (1, 2)))
        lines[start : start + len(old)] = new
        if len(lines) < _LINES // 2:
            return None
        after = files | {path: files[path]._replace(text="".join(lines))}
        summary = f"{path}:{start + 1} -{len(old)} +{len(new)}"
        return Change(summary, after, path, frozenset(() if new else old))

    def add(self, files: Files) -> Change | None:
        if not (path := self._free_path(files)):
            return None
        return Change(path, files | {path: File("".join(self._lines(_LINES)))}, path)

    def delete(self, files: Files) -> Change | None:
        if len(files) < len(FIRST_PATHS):
            return None
        path = self._chance.choice(sorted(files))
        return Change(path, {each: file for each, file in files.items() if each != path})

    def mode(self, files: Files) -> Change:
        path = self._chance.choice(sorted(files))
        return Change(path, files | {path: File(files[path].text, not files[path].is_executable)})

    def rename_file(self, files: Files) -> Change | None:
        old, new = self._chance.choice(sorted(files)), self._free_path(files)
        after = {new if path == old else path: file for path, file in files.items()}
        return Change(f"{old} to {new}", after) if new else None

    def rename_folder(self, files: Files) -> Change | None:
        old, new = self._folder(files), f"{ROOT}/{self._chance.choice(_NEW_FOLDERS)}/"
        if any(path.startswith(new) for path in files):
            return None
        after = {path.replace(old, new, 1): file for path, file in files.items()}
        return Change(f"{old} to {new}", after)

    def _lines(self, count: int) -> list[str]:
        bits = self._chance.getrandbits
        return [f"v{next(self._numbers)} = 0x{bits(32):08x}\n" for _ in range(count)]

    def _folder(self, files: Files) -> str:
        return f"{ROOT}/{self._chance.choice(sorted(files)).split('/')[1]}/"

    def _free_path(self, files: Files) -> str:
        new = self._folder(files) + self._chance.choice(_NEW_NAMES)
        is_taken = any(f"{p}/".startswith(f"{new}/") or new.startswith(f"{p}/") for p in files)
        return "" if is_taken else new
