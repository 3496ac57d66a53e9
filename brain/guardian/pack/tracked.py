"""A pack against the repository's files: globs that match nothing, and its text found in code."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from brain.core.encoding import decode_leniently
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.core.scopes.idle import idle_globs
from brain.guardian.pack.files import escapes, normalised
from brain.guardian.pack.model import Pack
from brain.guardian.pack.report import Diagnostics, Place

Tracked: TypeAlias = Mapping[str, Callable[[], bytes]]

LONG_TEXT = 60
_PATH_FIELDS = ("path", "paths")
_SOURCE_FILE = re.compile(
    r"\.(py|pyi|[cm]?[jt]s|[jt]sx|vue|svelte|go|rs|zig|c|h|cc|[ch]pp|cxx|m|mm|swift|cs|fs|vb"
    r"|java|kts?|scala|groovy|clj|dart|rb|php|p[lm]|lua|r|jl|exs?|erl|hs|ml|sql|(ba|z)?sh|ps1)$",
    re.IGNORECASE,
)
# Quotes and comment marks count as space, so that text wrapped over several lines is still found.
_WRAPPING = b"\"'`#*/\\+"
_AS_SPACE = bytes.maketrans(_WRAPPING, b" " * len(_WRAPPING))


class _Passage(NamedTuple):
    words: bytes
    origin: str


def check_globs(pack: Pack, tracked: Tracked, report: Diagnostics) -> None:
    globs = list(_globs(pack))
    idle = dict(idle_globs((glob for glob, _ in globs), list(tracked)))
    for glob, place in globs:
        if finding := idle.get(glob):
            report.warn(finding.code, place, finding.message, finding.hint)


def copies_in_code(
    pack: Pack, texts: Mapping[str, str], folder: str, tracked: Tracked
) -> Iterator[Finding]:
    by_keyword = _passages_by_keyword(_long_texts(pack, texts, folder))
    if not by_keyword:
        return
    for path, content in tracked.items():
        if not _SOURCE_FILE.search(path) or (folder and path.startswith(folder)):
            continue
        try:
            source = _plain(decode_leniently(content()))
        except (BadInput, OSError):
            continue  # A link or an oversized file is no reason to doubt the pack.
        for origin, line in _first_copies(source, by_keyword).items():
            message = f"this repeats the text of {origin}"
            hint = "Keep the text in the pack only, and let agents get it from their packet."
            yield Finding("text-in-code", WARNING, message, hint, path, line)


def _globs(pack: Pack) -> Iterator[tuple[str, Place]]:
    for index, glob in enumerate(pack.governs):
        if not escapes(glob):
            yield glob, ("governs", index)
    for index, binding in enumerate(pack.event_policy):
        for field in _PATH_FIELDS:
            operand = binding.where.get(field, {}).get("glob")
            if isinstance(operand, str):
                yield operand.strip(), ("event_policy", index, "where", field, "glob")


def _long_texts(pack: Pack, texts: Mapping[str, str], folder: str) -> Iterator[_Passage]:
    layers = {layer.file for layer in pack.layers} & texts.keys()
    sources = [
        *((texts[name], folder + normalised(name)) for name in sorted(layers)),
        *((card.ask, f"the card `{name}`") for name, card in pack.cards.items()),
        *((binding.notify, f"the binding `{binding.id}`") for binding in pack.event_policy),
    ]
    for text, origin in sources:
        unmarked = re.sub(r"(?m)^[ \t]*([-*>]|\d+\.)[ \t]", "\n", text)
        sentences = re.split(r"(?<=[.!?])\s|\n\n", unmarked)
        for piece in dict.fromkeys([*sentences, *unmarked.split("\n")]):
            words = b" ".join(_plain(piece).split())
            # A rule or a table's border is long, but says nothing.
            if len(words.decode()) >= LONG_TEXT and sum(map(str.isalpha, piece)) >= LONG_TEXT // 2:
                yield _Passage(words, origin)


def _passages_by_keyword(passages: Iterable[_Passage]) -> dict[bytes, list[_Passage]]:
    """Under the longest inner word, since code may touch the outer ones. Empty if it has none."""
    by_keyword: dict[bytes, list[_Passage]] = {}
    for passage in passages:
        keyword = max(passage.words.split()[1:-1], key=len, default=b"")
        by_keyword.setdefault(keyword, []).append(passage)
    return by_keyword


def _first_copies(source: bytes, by_keyword: Mapping[bytes, list[_Passage]]) -> dict[str, int]:
    words = source.split()
    keywords = by_keyword.keys() & {b"", *words}
    joined = b" ".join(words) if keywords else b""
    offsets: dict[str, int] = {}
    for passage in (passage for keyword in keywords for passage in by_keyword[keyword]):
        if (offset := joined.find(passage.words)) >= 0:
            offsets[passage.origin] = min(offset, offsets.get(passage.origin, offset))
    return {origin: _line_of(source, joined.count(b" ", 0, at)) for origin, at in offsets.items()}


def _line_of(source: bytes, word_index: int) -> int:
    totals = accumulate(len(line.split()) for line in source.split(b"\n"))
    return next(number for number, total in enumerate(totals, start=1) if total > word_index)


def _plain(text: str) -> bytes:
    return text.encode(errors="replace").replace(b"\\n", b" ").translate(_AS_SPACE)
