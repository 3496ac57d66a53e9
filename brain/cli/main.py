"""The `brain` command."""

import gc
import os
import sys

from brain.git.process import exit_codes_kept


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    with exit_codes_kept():
        if words == ["agent", "hook"]:  # before every edit, so without the commands
            gc.disable()  # as in a git hook, too short-lived to gain from it or from tidying up
            from brain.agents.claude import hook

            os._exit(hook.main())
        from brain.cli.running import run

        return run(words)
