"""The entries of the work tree, and the state of each."""

import os
from collections.abc import Iterable
from functools import partial

from brain.context.entries import TAMPERED, Entry, inspect, not_a_regular_file
from brain.context.layout import ENTRY_FOLDERS, is_entry_path
from brain.core import files, limits
from brain.core.findings import ERROR, WARNING, Finding


def entry_paths(root: str, brain_folder: str) -> list[str]:
    def exists(path: str) -> bool:
        return os.path.lexists(os.path.join(root, path))

    found = []
    for top in files.list_folder(os.path.join(root, brain_folder)):
        start = os.path.join(root, brain_folder, top)
        if top.lower() in ENTRY_FOLDERS and not os.path.islink(start):
            for folder, _, names in os.walk(start):
                relative = os.path.relpath(folder, root).replace(os.sep, "/")
                found += [f"{relative}/{name}" for name in names]
    return sorted(path for path in found if is_entry_path(path, brain_folder, exists))


def read_entry(root: str, path: str) -> bytes:
    file = os.path.join(root, path)
    if os.path.islink(file) or not os.path.isfile(file):
        raise not_a_regular_file(path)
    limits.check_size(os.path.getsize(file), limits.MARKDOWN_BYTES, "the file", path)
    return files.read_bytes(file) or b""


def audit(root: str, brain_folder: str) -> list[Entry]:
    paths = entry_paths(root, brain_folder)
    return [inspect(path, partial(read_entry, root, path)) for path in paths]


def findings_of(entries: Iterable[Entry]) -> list[Finding]:
    findings = []
    first_with_id: dict[str, str] = {}
    for entry in entries:
        if not entry.is_verified:
            severity = ERROR if entry.status == TAMPERED else WARNING
            findings.append(entry.finding(severity))
        if entry.id and first_with_id.setdefault(entry.id, entry.path) != entry.path:
            message = f"its id {entry.id} is also that of {first_with_id[entry.id]}"
            findings.append(Finding("duplicate-id", WARNING, message, "Rename one.", entry.path))
    return findings
