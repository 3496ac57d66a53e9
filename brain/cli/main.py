"""The `brain` command."""

import sys


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if words == ["agent", "hook"]:  # before every edit, so without the parser and its imports
        return _agent_hook()

    from brain.cli.running import run

    return run(words)


def _agent_hook() -> int:
    import gc
    import os

    from brain.cli.quick_imports import QuickImports

    # As in a git hook: too short-lived to gain from collecting garbage, or from tidying up at exit.
    gc.disable()
    imports = QuickImports()

    from brain.agent import hook

    status = hook.main()
    imports.save()
    os._exit(status)
