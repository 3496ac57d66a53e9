"""The `brain` command in a process of its own, forked from one that has done the importing.

Starting Python is most of what a command costs. Hooks, scripts, the manual's examples and
`Checkout.run("brain", ...)` still start the installed command, and with COLD=1 everything does.
"""

import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
import time

import brain

_READ_AT_START = ("PYTHON", "LC_", "LANG")
_LEFT_OUT = ("__main__", "embedding", "mcp_server")

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        __name__,
        "markdown_it",
        *(
            module.name
            for module in pkgutil.walk_packages(brain.__path__, "brain.")
            if not (module.name.endswith(_LEFT_OUT) or module.name.startswith("brain.web"))
        ),
    ]
)


def can_fork(env):
    """Not if the test sets something that Python reads only as it starts."""
    changed = (name for name in env if env[name] != os.environ.get(name))
    return not (env.get("COLD") or any(name.startswith(_READ_AT_START) for name in changed))


def fork_brain(words, folder, env, timeout):
    with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
        child = _forks.Process(target=_become_brain, args=(words, folder, env, out.name, err.name))
        child.start()
        child.join(timeout)
        if child.exitcode is None:
            child.kill()
            raise subprocess.TimeoutExpired(words, timeout)
        said = (stream.read().decode(errors="replace") for stream in (out, err))
        return subprocess.CompletedProcess(words, child.exitcode, *said)


def _become_brain(words, folder, env, out, err):
    from brain.cli.main import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    for stream, path in enumerate((os.devnull, out, err)):
        os.dup2(os.open(path, os.O_RDWR), stream)
    if "COVERAGE_PROCESS_START" in env:  # see scripts/coverage
        sys.executable += "-covered"
    sys.argv = ["brain", *words]
    sys.exit(main())
