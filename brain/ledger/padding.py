"""Round sizes for the files that writes keep replacing, so that the ledger's history packs well.

Git stores a version as a delta against those of its path that are nearest in size, and only among
equal sizes goes by age. Unpadded, the nearest is often weeks old and has little in common with it.
"""

_SMALLEST_STEP = 2048


def padded(content: bytes) -> bytes:
    """With a last line of spaces, which neither JSON nor Markdown minds."""
    step = max(_SMALLEST_STEP, 2 ** len(content).bit_length() // 4)
    return content + b" " * (-(len(content) + 1) % step) + b"\n"
