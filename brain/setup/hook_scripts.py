"""Adding our lines to one hook file, and taking them out so that it is as it was.

A shell script gets a marked block under its first line, so that it keeps its name and its place.
Anything else moves to a folder next door, under the same name, and a small script calls it.
"""

import contextlib
import os
import re
from pathlib import Path

from brain.core import files

_BEGIN, _END = "# >>> git-brain >>>", "# <<< git-brain <<<"
_BLOCK = re.compile(f"{_BEGIN}.*?{_END}\r?\n?".encode(), re.DOTALL)
_SHELL = re.compile(rb"#![^\n]*\b(a|ba|da|k|z)?sh\b[^\n]*\n")
_ASIDE = ".before-brain"
_CREATED = "#!/bin/sh\n# Created by git-brain. `brain uninstall` removes it.\n"
_CALL_EARLIER = (
    'earlier="$(cd -P "$(dirname "$0")" && pwd)' + _ASIDE + '/{name}"\n'
    'if [ -x "$earlier" ]; then exec "$earlier" "$@"; fi\n'
)


def block_for(hook: str, *, in_sh: bool) -> bytes:
    """It names no path of this machine and is inert where not installed, so it can be committed."""
    run = f'sh "$brain_dir/brain/hooks/launch" {hook} "$@"'
    if in_sh:  # a subshell costs less than another shell, but only sh is sure to read the launcher
        run = f'(here=$brain_dir/brain/hooks; set -- {hook} "$@"; . "$here/launch")'
    call = f"    {run} </dev/null || exit\n"
    if hook == "pre-push":
        call = (
            "    brain_refs=$(cat)\n"
            f"    printf '%s\\n' \"$brain_refs\" | {run} || exit\n"
            '    [ -z "$brain_refs" ] || exec <<BRAIN_REFS\n$brain_refs\nBRAIN_REFS\n'
        )
    return (
        f"{_BEGIN}\n"
        "brain_dir=${GIT_DIR:-.git}\n"
        '[ -d "$brain_dir/brain/hooks" ] || brain_dir=$(git rev-parse --git-common-dir)\n'
        'if [ -f "$brain_dir/brain/hooks/launch" ]; then\n'
        f"{call}fi\n{_END}\n"
    ).encode()


def has_block(path: Path) -> bool:
    return path.is_file() and _BLOCK.search(path.read_bytes()) is not None


def add_block(path: Path, hook: str, *, run_by_sh: bool) -> None:
    """`run_by_sh`: the file needs no first line and no execute bit, as with husky."""
    is_ours = path.is_file() and path.read_bytes().startswith(_CREATED.encode())
    block, own_block = block_for(hook, in_sh=is_ours), block_for(hook, in_sh=True)
    if has_block(path):
        text = _BLOCK.sub(lambda _: block, path.read_bytes(), count=1)
        files.write_atomically(
            str(path.resolve()), text, path.stat().st_mode | 0o100 * (not run_by_sh)
        )
    elif not os.path.lexists(path):
        files.write_atomically(str(path), _CREATED.encode() + own_block, 0o755)
    elif (position := _room_in(path, run_by_sh)) is not None:
        text = path.read_bytes()
        files.write_atomically(str(path), text[:position] + block + text[position:])
    else:
        _move_aside(path)
        call = _CALL_EARLIER.format(name=path.name)
        files.write_atomically(str(path), _CREATED.encode() + own_block + call.encode(), 0o755)


def remove_block(path: Path) -> bool:
    if not has_block(path):
        return False
    rest = _BLOCK.sub(b"", path.read_bytes())
    # The pre-commit framework may have renamed the file since, to NAME.legacy.
    names = (path.name, path.name.removesuffix(".legacy"))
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
