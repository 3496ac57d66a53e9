"""Claims, trusted context and human decisions for agents that share a git repository."""

from typing import TYPE_CHECKING

from brain.version import __version__

if TYPE_CHECKING:
    from brain.commands.api import audit, call, distribute, scan

__all__ = ["__version__", "audit", "call", "distribute", "scan"]


def __getattr__(name: str) -> object:
    # On first use: every commit imports this file.
    if name not in __all__:
        raise AttributeError(f"module 'brain' has no attribute {name!r}")
    from brain.commands import api

    return getattr(api, name)
