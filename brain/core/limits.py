"""Sizes past which input is refused quickly rather than processed slowly."""

from brain.core.errors import BadInput

KIB = 1024
MARKDOWN_BYTES = 2 * KIB * KIB
SHARED_BYTES = 4 * KIB * KIB
"""A larger file is claimed whole."""
COVERED_BYTES = 64 * KIB * KIB
"""Of a file that a seal covers along with its entry."""
FRONT_MATTER_BYTES = 64 * KIB
MESSAGE_BYTES = 16 * KIB
SCOPE_BYTES = 4 * KIB
YAML_DEPTH = 64
YAML_NODES = 100_000
OPEN_TASKS = 10_000
LIVE_CLAIMS = 10_000

UNREAD = b"\0unread "
"""It starts the stand-in for a file that is too large, or cannot be read."""


def check_size(size: int, limit: int, what: str, path: str | None = None) -> None:
    if size > limit:
        named = f"{limit // KIB**2} MiB" if limit >= KIB**2 else f"{limit // KIB} KiB"
        raise BadInput(
            "too-large",
            f"{what} is {size:,} bytes, over the limit of {named}",
            "Shorten it or split it.",
            path=path,
        )


def check_message(text: str, what: str) -> None:
    check_size(len(text.encode(errors="replace")), MESSAGE_BYTES, what)
