"""The files that `rm`, `cp`, a redirection and their like would delete or overwrite."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice

from brain.agents.shell.programs import ShellCommand
from brain.agents.shell.scripts import paths_named

_MOST_COPIED = 1_000


def destroyed_by(command: ShellCommand) -> list[str]:
    """Only those that exist."""
    program, folder = command.program, command.folder
    words = [word for word in command.arguments if not word.startswith("-")]
    appends = bool({"-a", "--append"} & set(command.arguments))
    deleted = {"rm": words, "unlink": words, "mv": words[:-1]}.get(program, [])
    emptied = words if program == "truncate" or (program == "tee" and not appends) else []
    # Deleting a link leaves its target alone.
    paths = [p for name in deleted for p in paths_named(folder, name) if not os.path.islink(p)]
    paths += (p for name in (*emptied, *command.overwrites) for p in paths_named(folder, name))
    paths += replaced_by_copying(folder, words) if program in ("cp", "mv") else []
    return list(filter(os.path.exists, paths))


def replaced_by_copying(folder: str, words: Sequence[str]) -> list[str]:
    """Or by moving. The last word is the destination."""
    *sources, target = [path for word in words for path in paths_named(folder, word) or [""]] or [
        ""
    ]
    if not os.path.isdir(target):
        return [target] * os.path.isfile(target)
    copies = (os.path.join(target, name) for source in sources for name in _files_of(source))
    return list(filter(os.path.isfile, islice(copies, _MOST_COPIED)))


def _files_of(source: str) -> Iterator[str]:
    yield (name := os.path.basename(source.rstrip("/")))
    for parent, _, names in os.walk(source):
        yield from (os.path.join(name, os.path.relpath(parent, source), each) for each in names)
