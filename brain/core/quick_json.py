"""Reading JSON on the commit path.

Importing `json` compiles six regular expressions, a twentieth of what a commit costs. Its C scanner
needs none of them, so plain input goes straight there and the rest is left to `json`.
"""

import contextlib
from typing import Any


class _Defaults:
    """What the scanner asks of a decoder."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(data: bytes) -> Any:
    """The same results and errors as `json.loads`."""
    with contextlib.suppress(Exception):  # without `json`, the scanner cannot word its errors
        from _json import make_scanner

        text = data.decode()
        value, end = make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if not text[end:].strip(" \t\r\n"):
            return value

    import json

    return json.loads(data)
