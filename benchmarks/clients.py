"""Processes that run `brain` by forking, since starting Python is most of what a command costs."""

import gc
import importlib
import multiprocessing
import os
import pkgutil
import signal
import sys
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import brain
from brain.cli.main import main

_PATIENCE = 240
_LEFT_OUT = ("__main__", "embedding", "mcp_server")
_forks = multiprocessing.get_context("fork")


class Done(NamedTuple):
    code: int
    out: str
    err: str


def warm_up() -> None:
    for module in pkgutil.walk_packages(brain.__path__, "brain."):
        if not (module.name.endswith(_LEFT_OUT) or module.name.startswith("brain.web")):
            importlib.import_module(module.name)
    gc.freeze()  # or each fork would copy the pages that its first collection touches


class Client:
    """It is the parent of each hook that it runs, as an agent's client is, and can be killed."""

    def __init__(self, env: dict[str, str]) -> None:
        self._line, theirs = _forks.Pipe()
        self._process = _forks.Process(target=_serve, args=(theirs, env), daemon=True)
        self._process.start()
        theirs.close()

    def brain(self, folder: Path, *words: str, typed: str = "") -> Done:
        self._line.send((folder, words, typed))
        return Done(*self._line.recv())

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._line.close()


def _serve(line: Connection, env: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(env)
    while True:
        line.send(_run(*line.recv()))


def _run(folder: Path, words: tuple[str, ...], typed: str) -> Done:
    new_file = tempfile.TemporaryFile
    with new_file("w+") as given, new_file("w+") as out, new_file("w+") as err:
        given.write(typed)
        given.seek(0)
        if not (child := os.fork()):
            signal.alarm(_PATIENCE)
            os.chdir(folder)
            for number, stream in enumerate((given, out, err)):
                os.dup2(stream.fileno(), number)
            sys.stdin = os.fdopen(0)
            sys.argv = ["brain", *words]
            sys.exit(main())
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0)
        err.seek(0)
        return Done(code, out.read(), err.read())
