"""The `brain` command."""

import sys


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if words == ["agent", "hook"]:  # before every edit, so without the parser and its imports
        from brain.agent import hook

        return hook.main()
    from brain.cli.running import run

    return run(words)
