"""Lefthook writes its hooks again whenever it likes, but has each of them read an `rc` file.

We name ours in a local configuration file, the last that lefthook looks for, so that any of the
user's takes its place. Someone who has an `rc` or a local file of their own keeps it, and our lines
are then put back each time that they go.
"""

import re
from pathlib import Path

from brain.core import files
from brain.git.repository import Repository
from brain.setup.exclusions import set_excluded

_RC = "brain/hooks/lefthook"
_OURS = ".lefthook-local.toml"
_SETTING = f"""\
# Written by git-brain, so that lefthook's hooks run it. `brain uninstall` removes this file.
rc = '"$(git rev-parse --git-common-dir)/{_RC}"'
""".encode()
_EXCLUSION = f"/{_OURS}\n".encode()
_FORMATS = ("yml", "yaml", "json", "jsonc", "toml")


def calls_us(script: Path) -> bool:
    return script.is_file() and _RC.encode() in script.read_bytes()


def extend(repo: Repository, hook_folder: Path) -> None:
    root = Path(repo.root)
    main = _configurations(root, "lefthook")
    local = [file for file in _configurations(root, "lefthook-local") if not _is_ours(file)]
    if not main or local or _has_an_rc(main, hook_folder):
        _remove(root)
    elif not (root / _OURS).exists():
        set_excluded(repo, _EXCLUSION, is_wanted=True)
        files.write_atomically(str(root / _OURS), _SETTING)


def withdraw(repo: Repository, hook_folders: list[Path]) -> None:
    for script in filter(calls_us, (each for folder in hook_folders for each in folder.glob("*"))):
        kept = re.sub(rf"(?m)^\[ -f .*{_RC}.*\n".encode(), b"", script.read_bytes())
        files.write_atomically(str(script), kept)
    for root in repo.worktree_roots():
        _remove(Path(root))
    set_excluded(repo, _EXCLUSION, is_wanted=False)


def _configurations(root: Path, stem: str) -> list[Path]:
    names = (f"{start}{stem}.{end}" for start in ("", ".", ".config/") for end in _FORMATS)
    return [root / name for name in names if (root / name).is_file()]


def _has_an_rc(main: list[Path], hook_folder: Path) -> bool:
    """One that comes from a shared configuration only shows in the hooks."""
    if any(re.search(rb"(?m)^[\s{\"']*rc[\"']?\s*[:=]", file.read_bytes()) for file in main):
        return True
    hooks = (hook for hook in hook_folder.glob("*") if hook.is_file() and not calls_us(hook))
    generated = (text for hook in hooks if b"call_lefthook" in (text := hook.read_bytes()))
    return any(re.search(rb"(?m)^\[ -f (.+) \] && \. \1$", text) for text in generated)


def _is_ours(file: Path) -> bool:
    return file.name == _OURS and files.read_bytes(str(file)) == _SETTING


def _remove(root: Path) -> None:
    if _is_ours(root / _OURS):
        (root / _OURS).unlink()
