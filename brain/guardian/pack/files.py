"""The paths that a pack names stay in their folder, and its layers and templates can be read."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from brain.core import limits
from brain.core.encoding import decode_stored
from brain.core.errors import BadInput
from brain.core.text import unix_newlines
from brain.guardian.pack.model import Pack
from brain.guardian.pack.report import Diagnostics, Place

Reader: TypeAlias = Callable[[str], bytes | None]

_ESCAPES = re.compile(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)|[\x00-\x1f]")


def read_text(read: Reader, name: str) -> str | None:
    data = read(name)
    if data is None:
        return None
    limits.check_size(len(data), limits.MARKDOWN_BYTES, "the file")
    return unix_newlines(decode_stored(data).text)


def escapes(path: str) -> bool:
    return bool(_ESCAPES.search(path))


def normalised(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


def check_paths(pack: Pack, report: Diagnostics) -> None:
    for index, glob in enumerate(pack.governs):
        _stays_inside(glob, "the repository", ("governs", index), report)
    for name, document in pack.documents.items():
        _stays_inside(document.path, "the mission's folder", ("documents", name, "path"), report)


def read_texts(pack: Pack, read: Reader, report: Diagnostics) -> dict[str, str]:
    texts: dict[str, str] = {}
    for noun, name, place in _files(pack):
        if name in texts or not _stays_inside(name, "the pack's folder", place, report):
            continue
        try:
            text = read_text(read, normalised(name))
        except BadInput as error:
            cause = error.finding
            hint = cause.hint or "Put a plain text file there."
            report.error(cause.code, place, f"the {noun} {name}: {cause.message}", hint)
            continue
        if text is None:
            hint = "Add it in the pack's folder, or correct its name."
            report.error("missing-layer", place, f"the {noun} {name} does not exist", hint)
        else:
            texts[name] = text
    return texts


def _files(pack: Pack) -> Iterator[tuple[str, str, Place]]:
    for index, layer in enumerate(pack.layers):
        yield "layer", layer.file, ("layers", index, "file")
    for name, document in pack.documents.items():
        if document.template:
            yield "template", document.template, ("documents", name, "template")


def _stays_inside(path: str, folder: str, place: Place, report: Diagnostics) -> bool:
    if len(path) > limits.SCOPE_BYTES:
        message = f"this path is over the limit of {limits.SCOPE_BYTES:,} characters"
        report.error("too-large", place, message, "Shorten it.")
    elif escapes(path):
        hint = f"Write it from the top of {folder}, with no `..` and no leading `/`."
        report.error("path-escapes", place, f"{path} is not a path inside {folder}", hint)
    else:
        return True
    return False
