"""A change as lines for a human, in which no difference is invisible."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from brain.core import limits
from brain.core.changes import EXECUTABLE, LINK, REGULAR, SUBMODULE, Change, Version
from brain.core.encoding import decode, decode_leniently
from brain.core.errors import BadInput
from brain.core.text import shell_words, visible
from brain.decisions.filters import filter_of
from brain.decisions.model import NOT_SHOWN
from brain.git.repository import Repository

_MODES = {REGULAR: "a file", EXECUTABLE: "executable", LINK: "a link", SUBMODULE: "a submodule"}
_LOOKS_PRINTABLE = (
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]|(?<=[A-Za-z])[\u0400-\u052f]|[\u0400-\u052f](?=[A-Za-z])"
)
"""What takes no room, and Cyrillic letters inside a Latin word."""


def heading(change: Change) -> str:
    old, new = (_MODES.get(v.mode, v.mode) if v else "" for v in (change.old, change.new))
    if old and new:
        fate = "" if old == new else f" (was {old}, is now {new})"
    else:
        fate = f" ({change.kind}, {old or new})".replace(f", {_MODES[REGULAR]}", "")
    return visible(change.path) + fate


def texts(repo: Repository, change: Change) -> tuple[str, str]:
    """Before and after. Raises `BadInput`, with the reason, for what cannot be shown."""
    return _text(repo, change.old), _text(repo, change.new)


def changed_lines(old: str, new: str, context: int) -> Iterator[str]:
    """Not yet escaped: see `legible`."""
    if not re.search(r"(?<!\r)\n", f"{old}\0{new}"):  # CRLF throughout is no news
        old, new = (text.replace("\r\n", "\n") for text in (old, new))
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    lines = list(difflib.unified_diff(before, after, n=context))[2:]
    for line in lines:
        yield line.removesuffix("\n")
        if line[0] in "+-" and not line.endswith("\n"):
            yield "\\ No newline at end of file"


def legible(lines: list[str]) -> list[str]:
    """Where a removed line and an added one look alike, each of their characters is spelt out."""
    changed = {line[1:] for line in lines if line.startswith(("+", "-"))}
    likenesses = Counter(map(_likeness, changed))
    added, removed = ({_likeness(each[1:]) for each in lines if each[:1] == s} for s in "+-")
    alike = {likeness for likeness in added & removed if likenesses[likeness] > 1}
    return [
        _spelt_out(line) if line[:1] in "+-" and _likeness(line[1:]) in alike else _plain(line)
        for line in lines
    ]


def in_full(repo: Repository, change: Change, is_secret: bool) -> list[str]:
    if is_secret:
        blobs = [oid for oid in change.blobs if oid]
        command = shell_words("git", "diff" if len(blobs) > 1 else "show", *blobs)
        return [heading(change), not_shown(f"it may hold secrets; `{command}` prints it")]
    try:
        old, new = texts(repo, change)
        lines = legible([*filter_notes(repo, change, new), *changed_lines(old, new, context=3)])
    except BadInput as error:
        lines = [not_shown(error.finding.message)]
    return [heading(change), *lines]


def filter_notes(repo: Repository, change: Change, stored: str) -> Iterator[str]:
    if change.new and (name := filter_of(repo, change.path, stored.encode(errors="replace"))):
        command = f"git cat-file --filters --path={shell_words(change.path)} {change.new.oid}"
        yield not_shown(f"its text; below is only what {name} stores. `{command}` prints it")


def not_shown(reason: str) -> str:
    return f"{NOT_SHOWN}{reason})"


def _text(repo: Repository, version: Version | None) -> str:
    if version is None:
        return ""
    if version.mode == SUBMODULE:
        return f"commit {version.oid}\n"
    if not repo.objects.has(version.oid):
        reason = "this clone lacks it; fetch its branch, or look where it is staged"
        raise BadInput("no-change", reason, "")
    size = repo.objects.size(version.oid)
    limits.check_size(size, limits.MARKDOWN_BYTES, f"the blob {version.oid[:12]}")
    try:
        file = decode(data := repo.objects.read(version.oid))
    except BadInput:
        reason = f"the blob {version.oid[:12]} is binary, and has {size:,} bytes"
        raise BadInput("not-text", reason, "") from None
    mark = f"(byte order mark: {file.encoding})\n" if file.mark else ""
    return mark + decode_leniently(data) + ("\n" if version.mode == LINK else "")


def _likeness(line: str) -> str:
    return "".join(unicodedata.normalize("NFKC", line).split())


def _spelt_out(line: str) -> str:
    return line.encode("unicode_escape").decode().replace(" ", "·")


def _plain(line: str) -> str:
    shown = re.sub(_LOOKS_PRINTABLE, lambda match: ascii(match[0])[1:-1], visible(line))
    kept = shown.rstrip() if line.startswith("+") else shown
    return kept + _spelt_out(shown[len(kept) :])
