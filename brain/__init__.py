"""Claims, trusted context and human decisions for agents that share a git repository."""

TYPE_CHECKING = False  # not from `typing`, which the hooks import their own way
if TYPE_CHECKING:
    from brain.tools.api import audit, call, distribute, scan

__version__ = "0.2.0"
__all__ = ["audit", "call", "distribute", "scan"]


def __getattr__(name: str) -> object:
    # On first use: every commit imports this file.
    if name not in __all__:
        raise AttributeError(f"module 'brain' has no attribute {name!r}")
    from brain.tools import api

    return getattr(api, name)
