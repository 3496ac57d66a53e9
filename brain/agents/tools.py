"""What the clients' tools do, and what those that edit would make of the files."""

import contextlib
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from brain.agents.locating import UNKNOWN, content_of
from brain.core.encoding import decode_leniently, encode_like
from brain.core.records import field
from brain.core.text import unix_newlines

Contents = dict[str, bytes | None]
"""By path. None for a file that is deleted."""

EDITS, RUNS, IS_OURS, IS_HARMLESS = "edits", "runs", "is ours", "is harmless"
_USES = {
    EDITS: "(multi|notebook)?edit|(write|create)(_?file)?|delete|(apply_?)?patch|editfiles"
    "|(str_?)?replace(_editor)?|(multi_)?replace_string_in_file|insert_edit_into_file"
    "|edit_notebook_file",
    RUNS: "bash|(power)?shell|run_shell_command|run_in_terminal|runterminalcommand",
    IS_OURS: "mcp__git-brain__.*",
    IS_HARMLESS: "(mcp|git-brain|read|grep|list|web|todo|get_|manage_|fetch_).*|.*_search|view|glob"
    "|ls|agent|task|skill|runsubagent|create_directory",
}
_PATH = ("notebook_path", "file_path", "filePath", "path")
_CONTENT = ("content", "contents", "file_text")
_OLD, _NEW = (
    ("old_string", "old_str", "oldString"),
    ("new_string", "new_str", "newString", "insert_text"),
)
_EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple")
_PATCH = ("command", "patchText", "patch", "input")
_LINE_BREAK = r"(?:\r\n|\r|\n)"
_ANY_QUOTES = str.maketrans({'"': '["\u201c\u201d]', "'": "['\u2018\u2019]"})


def use_of(tool: str, arguments: Any = None) -> str:
    """Empty for one that is unknown."""
    if (fields := _fields(arguments)).get("command") == "view" and "path" in fields:
        return IS_HARMLESS
    return next((use for use, names in _USES.items() if re.fullmatch(names, tool.lower())), "")


def script_of(arguments: Any) -> str | None:
    return _text(_fields(arguments), "command")


def names_a_folder(arguments: Any) -> bool:
    return _text(_fields(arguments), "dir_path") not in (None, "", ".")


def outcome(tool: str, arguments: Any) -> Contents:
    """Empty if the arguments name no file."""
    fields = _fields(arguments)
    if several := _edits_by_file(fields):
        edited = (outcome(tool, {"path": path, "edits": each}) for path, each in several.items())
        return {path: content for each in edited for path, content in each.items()}
    if not (path := _text(fields, *_PATH)):
        from brain.agents.patches import apply_patch

        return apply_patch(_text(fields, *_PATCH) or "")
    if tool.lower() == "delete":
        return {path: None}
    if (content := _text(fields, *_CONTENT)) is not None:
        return {path: content.encode(errors="replace")}
    before, edits = content_of(path) or b"", fields.get("edits")
    text: str | None = decode_leniently(before)
    if "notebook_path" in fields:
        return {path: _with_cell(text or "", fields)}
    for edit in edits if isinstance(edits, list) else [fields]:
        text = _replaced(text, edit) if text is not None and isinstance(edit, dict) else None
    return {path: UNKNOWN if text is None else encode_like(before, text)}


def _edits_by_file(fields: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Of a tool that names several. A bare name is an edit that cannot be worked out."""
    found: dict[str, list[Any]] = {}
    for edit in (*field(fields, "replacements", list), *field(fields, "files", list)):
        if path := edit if isinstance(edit, str) else _text(_fields(edit), *_PATH):
            found.setdefault(path, []).append(edit)
    return found


def _with_cell(text: str, edit: Mapping[str, Any]) -> bytes:
    """The notebook after one cell is replaced, inserted or deleted."""
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
        cells, name = (notebook := json.loads(text))["cells"], str(edit.get("cell_id") or "")
        ids = [cell.get("id") for cell in cells]
        place = ids.index(name) if name in ids else int(name.removeprefix("cell-") or -1)
        source, mode = edit.get("new_source", ""), edit.get("edit_mode")
        if mode == "delete":
            del cells[place]
        elif mode == "insert":
            cells.insert(place + 1, {"cell_type": edit.get("cell_type"), "source": source})
        else:
            cells[place]["source"] = source
            if "outputs" in cells[place]:
                cells[place] |= {"execution_count": None, "outputs": []}
        indent = re.match(r"\{\r?\n( +)", text)
        written = json.dumps(notebook, indent=len(indent[1]) if indent else 1, ensure_ascii=False)
        return (written + text[len(text.rstrip()) :]).encode(errors="replace")
    return UNKNOWN


def _replaced(text: str, edit: Mapping[str, Any]) -> str | None:
    old, new = _text(edit, *_OLD), _text(edit, *_NEW)
    if old is None and new is not None and isinstance(after := edit.get("insert_line"), int):
        lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        return "".join([*lines[:after], new.removesuffix("\n") + "\n", *lines[after:]])
    if old is None or new is None:
        return None
    # The tools see every line ending as a line feed, and keep the file's own.
    old, new = unix_newlines(old), unix_newlines(new.encode(errors="replace").decode())
    is_everywhere = old and any(edit.get(key) for key in _EVERYWHERE)
    # Some forgive a wrong indentation, or straight quotes for curly ones.
    attempts: list[tuple[Callable[[str], str], str]] = [
        (str, _LINE_BREAK),
        (str.strip, rf"[ \t]*{_LINE_BREAK}[ \t]*"),
    ]
    for trimmed, between in attempts:
        pattern = between.join(re.escape(trimmed(line)) for line in trimmed(old).split("\n"))
        if old and not pattern:
            break
        for wanted in dict.fromkeys([pattern, pattern.translate(_ANY_QUOTES)]):
            if len(pieces := re.split(wanted, text, maxsplit=0 if is_everywhere else 1)) > 1:
                return trimmed(new.replace("\n", "\r\n") if "\r\n" in text else new).join(pieces)
    return None


def _fields(arguments: Any) -> Mapping[str, Any]:
    """Some clients pass JSON as a string, and a patch with nothing around it."""
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            return {"patch": arguments}
    return arguments if isinstance(arguments, dict) else {}


def _text(fields: Mapping[str, Any], *names: str) -> str | None:
    return next((fields[name] for name in names if isinstance(fields.get(name), str)), None)
