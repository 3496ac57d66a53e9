"""Importing from one file instead of a hundred.

Most of what a commit costs is Python looking for modules and opening their bytecode. This keeps
that bytecode together, ours and the standard library's. As with any `.pyc`, a module is taken from
it only while its source has the same time and size.
"""

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # importlib's own, without the cost of importing it
from _frozen_importlib_external import SourceFileLoader, spec_from_file_location

_LIBRARY = os.path.dirname(os.__file__)
# One for each install: the modules of two must never mix.
_INSTALL = f"{__file__} {_LIBRARY} {sys.version} {sys.flags.optimize}"
_CACHES = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
_FILE = f"{_CACHES}/git-brain/imports-{int.from_bytes(os.fsencode(_INSTALL)) % (2**61 - 1):x}"
# A run that needed one of these was no plain commit, and would bloat the file.
_HEAVY = ("subprocess", "yaml", "markdown_it")


class QuickImports:
    def __init__(self) -> None:
        self._kept: dict[str, tuple[str, tuple[int, int], bytes]] = {}
        self._missed: list[str] = []
        try:
            with open(_FILE, "rb") as file:
                install, kept = marshal.loads(file.read())
                is_own = not hasattr(os, "getuid") or os.fstat(file.fileno()).st_uid == os.getuid()
            # A relative folder would be the work tree, from which nothing is ever imported.
            self._kept = (
                dict(kept) if install == _INSTALL and is_own and os.path.isabs(_FILE) else {}
            )
        except (OSError, EOFError, ValueError, TypeError):
            pass
        sys.meta_path.insert(len(sys.meta_path) - 1, self)  # before the search of sys.path

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        source, stamp, code = self._kept.get(name, ("", None, b""))
        if not (source and stamp == _stamp(source)):
            self._missed.append(name)
            return None
        loader = SourceFileLoader(name, source)
        loader.get_code = lambda fullname: marshal.loads(code)  # type: ignore[method-assign]
        return spec_from_file_location(name, source, loader=loader)

    def save(self) -> None:
        """Add what this run had to look for. A folder that cannot be written only costs time."""
        specs = (getattr(sys.modules.get(name), "__spec__", None) for name in self._missed)
        new = [spec for spec in specs if spec and _is_worth_keeping(spec)]
        if not (new and os.path.isabs(_FILE)) or any(name in sys.modules for name in _HEAVY):
            return

        import contextlib

        from brain.core.files import write_atomically

        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(_FILE), mode=0o700, exist_ok=True)
            for spec in new:
                stamp = _stamp(spec.origin)
                code = marshal.dumps(spec.loader.get_code(spec.name))
                self._kept[spec.name] = (spec.origin, stamp, code)
            write_atomically(_FILE, marshal.dumps((_INSTALL, self._kept)), 0o600)


def _stamp(source: str) -> tuple[int, int]:
    try:
        status = os.stat(source)
    except OSError:
        return (-1, -1)
    return (status.st_mtime_ns, status.st_size)


def _is_worth_keeping(spec: ModuleSpec) -> bool:
    top = spec.name.partition(".")[0]
    is_standard = top in sys.stdlib_module_names and str(spec.origin).startswith(_LIBRARY)
    return isinstance(spec.loader, SourceFileLoader) and (top == "brain" or is_standard)
