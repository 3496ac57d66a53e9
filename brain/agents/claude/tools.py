"""What Claude Code's editing tools would make of a file."""

from collections.abc import Mapping
from typing import Any

from brain.core.encoding import decode_leniently
from brain.core.text import unix_newlines

SETTINGS_FILES = (".claude/settings.json", ".claude/settings.local.json")
"""They decide whether our hook runs."""


def edited(before: bytes, arguments: Mapping[str, Any]) -> bytes:
    """An edit that cannot be worked out counts as changing everything."""
    if isinstance(content := arguments.get("content"), str):
        return content.encode(errors="replace")
    text, edits = unix_newlines(decode_leniently(before)), arguments.get("edits")
    for edit in edits if isinstance(edits, list) else [arguments]:
        old, new = (
            edit.get(key) if isinstance(edit, dict) else None
            for key in ("old_string", "new_string")
        )
        if not (isinstance(old, str) and isinstance(new, str)) or unix_newlines(old) not in text:
            return b""
        new = new.encode(errors="replace").decode()
        text = text.replace(unix_newlines(old), new, -1 if old and edit.get("replace_all") else 1)
    return text.encode(errors="surrogateescape")  # or a stray byte would count as edited
