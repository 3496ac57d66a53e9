"""Claims, trusted context and human decisions for agents that share a git repository."""

__version__ = "0.1.0"
