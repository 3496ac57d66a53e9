"""Adding our lines to one hook file, and taking them out so that it is as it was.

A shell script gets a marked block under its first line, so that it keeps its name and its place.
Anything else moves to a folder next door, under the same name, and a small script calls it.
"""

import contextlib
import os
import re
from pathlib import Path

from brain.core import files
from brain.setup.hooks import lfs

_BEGIN, _END = "# >>> git-brain >>>", "# <<< git-brain <<<"
_BLOCK = re.compile(f"{_BEGIN}.*?{_END}\r?\n?".encode(), re.DOTALL)
_SHELL = re.compile(rb"#![^\n]*\b(a|ba|da|k|z)?sh\b[^\n]*\n")
_ASIDE = ".before-brain"
_CREATED = "#!/bin/sh\n# Created by git-brain. `brain uninstall` removes it.\n"
_CALL_EARLIER = (
    'earlier="$(cd -P "$(dirname "$0")" && pwd)' + _ASIDE + '/{name}"\n'
    'if [ -x "$earlier" ]; then exec "$earlier" "$@"; fi\n'
)


def has_block(path: Path) -> bool:
    return path.is_file() and _BLOCK.search(path.read_bytes()) is not None


def is_only_for_us(path: Path) -> bool:
    """Whether there would be no such hook without git-brain."""
    text = path.read_bytes() if path.is_file() else b""
    return text.startswith(_CREATED.encode()) and _ASIDE.encode() not in text


def keeps_lfs_out(path: Path) -> bool:
    return is_only_for_us(path) and b"lfs" not in path.read_bytes()


def add_block(path: Path, hook: str, *, run_by_sh: bool = False) -> None:
    """`run_by_sh`: the file needs no first line and no execute bit, as with husky."""
    if has_block(path):
        _update_block(path, hook, run_by_sh)
    elif not os.path.lexists(path):
        block = _block(hook, in_sh=True, calls_lfs=True)
        files.write_atomically(str(path), _CREATED.encode() + block, 0o755)
    elif (position := _room_in(path, run_by_sh)) is not None:
        text = path.read_bytes()
        files.write_atomically(str(path), text[:position] + _block(hook) + text[position:])
    else:
        _move_aside(path)
        call = _CALL_EARLIER.format(name=path.name).encode()
        block = _block(hook, in_sh=True)
        files.write_atomically(str(path), _CREATED.encode() + block + call, 0o755)


def remove_block(path: Path) -> bool:
    if not has_block(path):
        return False
    rest = _BLOCK.sub(b"", path.read_bytes())
    names = (path.name, path.stem)  # a manager may have added a suffix since
    earlier = [
        name for name in names if rest == (_CREATED + _CALL_EARLIER.format(name=name)).encode()
    ]
    if earlier:
        _move_back(path, earlier[0])
    elif rest == _CREATED.encode():
        path.unlink()
    else:
        files.write_atomically(str(path.resolve()), rest)
    return True


def _block(hook: str, *, in_sh: bool = False, calls_lfs: bool = False) -> bytes:
    """It names no path of this machine and is inert where not installed, so it can be committed."""
    run = f'sh "$brain_dir/brain/hooks/launch" {hook} "$@"'
    if in_sh:  # a subshell costs less than another shell, but only sh is sure to read the launcher
        run = f'(here=$brain_dir/brain/hooks; set -- {hook} "$@"; . "$here/launch")'
    before, call, after = "", f"{run} </dev/null", ""
    if hook == "pre-push":  # whatever follows us needs git's input too
        before, call = "brain_refs=$(cat)\n", f"printf '%s\\n' \"$brain_refs\" | {run}"
        after = '[ -z "$brain_refs" ] || exec <<BRAIN_REFS\n$brain_refs\nBRAIN_REFS\n'
    if calls_lfs and hook in lfs.HOOKS:
        after = lfs.call_in(hook) + after
    return (
        f"{_BEGIN}\n{before}"
        "brain_dir=${GIT_DIR:-.git}\n"
        '[ ! -f "$brain_dir/commondir" ] || brain_dir=$brain_dir/../..\n'
        '[ -d "$brain_dir/brain/hooks" ] || brain_dir=$(git rev-parse --git-common-dir)\n'
        f'if [ -f "$brain_dir/brain/hooks/launch" ]; then\n    {call} || exit\nfi\n'
        f"{after}{_END}\n"
    ).encode()


def _update_block(path: Path, hook: str, run_by_sh: bool) -> None:
    text, mode = path.read_bytes(), path.stat().st_mode
    calls_lfs = is_only_for_us(path) and b"lfs" not in _BLOCK.sub(b"", text)
    block = _block(hook, in_sh=text.startswith(_CREATED.encode()), calls_lfs=calls_lfs)
    wanted = (_BLOCK.sub(lambda _: block, text, count=1), mode if run_by_sh else mode | 0o100)
    if wanted != (text, mode):
        files.write_atomically(str(path.resolve()), *wanted)


def _room_in(path: Path, run_by_sh: bool) -> int | None:
    """Where the block can go, if the file is a shell script that is ours to edit and does run."""
    if path.is_symlink() or not path.is_file() or not (run_by_sh or os.access(path, os.X_OK)):
        return None
    text = path.read_bytes()
    if first_line := _SHELL.match(text):
        return first_line.end()
    return 0 if run_by_sh or not (text.startswith(b"#!") or b"\0" in text) else None


def _next_door(folder: Path) -> Path:
    return folder.with_name(folder.name + _ASIDE)


def _move_aside(path: Path) -> None:
    """Links to its neighbours go with it, for a hook that looks for files beside itself."""
    aside = _next_door(path.parent)
    aside.mkdir(exist_ok=True)
    for neighbour in path.parent.iterdir():
        if neighbour != path and not os.path.lexists(aside / neighbour.name):
            with contextlib.suppress(OSError):
                (aside / neighbour.name).symlink_to(Path("..", path.parent.name, neighbour.name))
    os.replace(path, aside / path.name)


def _move_back(path: Path, name: str) -> None:
    aside = _next_door(path.parent)
    if not os.path.lexists(aside / name):
        path.unlink()
        return
    os.replace(aside / name, path)
    left = list(aside.iterdir())
    if all(f.is_symlink() and f.readlink() == Path("..", path.parent.name, f.name) for f in left):
        for link in left:
            link.unlink()
        aside.rmdir()
