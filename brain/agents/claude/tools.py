"""What Claude Code's editing tools would make of a file."""

import re
from collections.abc import Mapping
from typing import Any

from brain.core.encoding import decode_leniently, encode_like
from brain.core.text import unix_newlines

SETTINGS_FILES = (".claude/settings.json", ".claude/settings.local.json")
"""They decide whether our hook runs."""


def edited(before: bytes, arguments: Mapping[str, Any]) -> bytes:
    """An edit that cannot be worked out counts as changing everything."""
    if isinstance(content := arguments.get("content"), str):
        return content.encode(errors="replace")
    text, edits = decode_leniently(before), arguments.get("edits")
    for edit in edits if isinstance(edits, list) else [arguments]:
        old, new = (
            edit.get(key) if isinstance(edit, dict) else None
            for key in ("old_string", "new_string")
        )
        if not (isinstance(old, str) and isinstance(new, str)):
            return b""
        # The tools see every line ending as a line feed, and keep the file's own.
        pattern = r"(?:\r\n|\r|\n)".join(map(re.escape, unix_newlines(old).split("\n")))
        pieces = re.split(pattern, text, maxsplit=0 if old and edit.get("replace_all") else 1)
        if len(pieces) == 1:
            return b""
        new = unix_newlines(new.encode(errors="replace").decode())
        text = (new.replace("\n", "\r\n") if "\r\n" in text else new).join(pieces)
    return encode_like(before, text)
