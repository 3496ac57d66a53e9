"""A command reads a named file, standard input, signals, or the repository around it."""

import signal
import sys
import threading

from brain.core import limits
from brain.core.errors import BadInput
from brain.core.text import shell_words
from brain.workspace.workspace import Workspace


def read_source(path: str) -> bytes:
    """`-` is standard input. A pipe will do too."""
    try:
        if path == "-":
            data = sys.stdin.buffer.read(limits.MARKDOWN_BYTES + 1)
        else:
            with open(path, "rb") as file:
                data = file.read(limits.MARKDOWN_BYTES + 1)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        raise BadInput("no-such-file", "this is not a file", "Check the path.", path=path) from None
    if len(data) > limits.MARKDOWN_BYTES:
        raise BadInput("too-large", "this is over the limit of 2 MiB", "Split it.", path=path)
    return data


def workspace_if_any() -> Workspace | None:
    try:
        return Workspace.open()
    except BadInput as error:
        if error.finding.code != "no-repository":
            raise
        return None


def stop_on_signals() -> threading.Event:
    """From now on, SIGINT and SIGTERM only set this event. It needs the main thread."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def missing_extra(extra: str) -> BadInput:
    install = f"pip install {shell_words(f'git-brain[{extra}]')}"
    return BadInput("extra-missing", f"`brain {shell_words(extra)}` needs an extra: {install}")
