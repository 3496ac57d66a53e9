"""For the launchers of release 0.1.0, which refuse every commit unless they can import this."""

from brain.cli.hooks import run_hook


class QuickImports:
    def save(self) -> None:
        """Those launchers call this after each hook. It has them replaced."""
        run_hook("mend", [])
