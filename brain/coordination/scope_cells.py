"""The paths in one cell of a hand-kept index: listed, linked, or labelled as folders."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from brain.core.scopes.kinds import split_part

_SEPARATOR = r"([,;])(?![^(\[{]*[)\]}])"  # outside brackets of any kind
_LINK = r"\[(.+)\]\(<?([^<>]+?)>?\)"
_LABEL = r"(?i)\s*\((dir|dossier|folder|file|fichier|section)\)\s*$"


def paths_in(cell: str, level: str, exists: Callable[[str], bool]) -> list[str]:
    lines = re.split(r"(?i)<br\s*/?>", cell)
    paths = []
    for item in (item for line in lines for item in _items(line, exists) if item.strip()):
        label = re.search(_LABEL, item)
        path = _unlinked((item[: label.start()] if label else item).strip(), exists)
        is_folder = (label[1].lower() if label else level) in ("dir", "dossier", "folder")
        paths.append(path.rstrip("/") + "/" if is_folder and path else path)
    return paths


def _items(line: str, exists: Callable[[str], bool]) -> list[str]:
    """A separator is text in a real file's name, and in a heading unless a path follows."""
    if exists(line.strip()):
        return [line]
    first, *rest = re.split(_SEPARATOR, line)
    items = [first]
    for separator, item in zip(rest[::2], rest[1::2], strict=True):
        last, (path, title) = items[-1].strip(), split_part(_unlinked(item.strip(), exists))
        in_heading = "#" in last and not re.fullmatch(_LINK, last)
        is_path = title is not None or exists(path) or re.fullmatch(r"\S+/(\S+\.\w+|\S*\*)?", path)
        joined = items[-1] + separator + item
        is_name = not in_heading and exists(split_part(joined.strip())[0])
        if is_name or (in_heading and not is_path):
            items[-1] = joined
        else:
            items.append(item)
    return items


def _unlinked(text: str, exists: Callable[[str], bool]) -> str:
    """A link to a web page stays as it is, and is then named, unless its words are a path."""
    if exists(text) or not (link := re.fullmatch(_LINK, text)):
        return text
    words, target = link[1], unquote(link[2])
    if exists(words) and not exists(split_part(target)[0]):
        return words
    return text if "://" in target else target
