"""Adding and removing one entry of a JSON text, and leaving every other character as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from brain.core.json_style import with_short_lists_joined
from brain.core.records import Json

Path = Sequence[str | int]

_STRING = r'"(?:\\.|[^"\\])*"'
_COMMENT = r"//[^\r\n]*|/\*(?s:.*?)\*/"
_SPACE = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


def loads(text: str, *, allows_comments: bool) -> Any:
    plain = _plain(text)
    if not allows_comments and plain != text:
        place = next(n for n, (a, b) in enumerate(zip(plain, text, strict=True)) if a != b)
        extra = "trailing comma" if text[place] == "," else "comment"
        raise json.JSONDecodeError(f"its client reads plain JSON, with no {extra}", text, place)
    return json.loads(plain.rstrip() or "{}", object_pairs_hook=_once_each)


def added(text: str, path: Sequence[str], value: Any, *, as_item: bool = False) -> str:
    """At `path`, or at the end of the list there. Whatever leads to it is made if need be."""
    text = text if _plain(text).strip() else text + "{}\n"
    plain, keys = _plain(text), list(path)
    start = _skip(plain, 0)
    while keys and (member := _find(plain, start, keys[0])):
        start, keys = member.value_start, keys[1:]
    if plain[start] != ("{" if keys else "["):
        raise ValueError(f"`{'.'.join(path[: len(path) - len(keys)])}` has another shape")
    value = [value] if as_item and keys else value
    for key in reversed(keys[1:]):
        value = {key: value}
    label = f"{json.dumps(keys[0])}: " if keys else ""
    members, end = _members(plain, start)
    if members and "\n" not in plain[start:end]:
        place = members[-1].end
        return f"{text[:place]}, {label}{json.dumps(value)}{text[place:]}"
    newline = "\r\n" if "\r\n" in text else "\n"
    step = found[1] if (found := re.search(r'\n([ \t]+)"', plain)) else "  "
    outer = _indentation(text, start)
    margin = newline + (_indentation(text, members[-1].start) if members else outer + step)
    entry = margin + label + json.dumps(value, indent=step).replace("\n", margin)
    entry = with_short_lists_joined(entry)
    if members:
        return f"{text[: members[-1].end]},{entry}{text[members[-1].end :]}"
    return f"{text[:end].rstrip()}{entry}{newline}{outer}{text[end:]}"


def removed(text: str, path: Path) -> str:
    plain = _plain(text)
    start = _skip(plain, 0)
    for key in path:
        members, close = _members(plain, opening := start)
        index = [member.key for member in members].index(key)
        start = members[index].value_start
    member, commas = members[index], _without_comments(text)
    if len(members) == 1 and commas[opening:close] == text[opening:close]:
        return text[: opening + 1] + text[close:]
    # A line break that ends a comment has to stay.
    lead = len(text[: member.start].rstrip())
    lead = lead if commas[lead - 1] == text[lead - 1] else member.start
    if following := re.compile(r"\s*,").match(commas, member.end):
        return text[:lead] + text[member.end : following.end() - 1] + text[following.end() :]
    if not index:
        return text[:lead] + text[member.end :]
    comma = commas.rindex(",", 0, member.start)
    return text[:comma] + text[comma + 1 : lead] + text[member.end :]


def comments(text: str) -> list[str]:
    return list(filter(None, re.findall(f"{_STRING}|({_COMMENT})", text)))


def _members(plain: str, start: int) -> tuple[list[_Member], int]:
    """With the place of the closing bracket."""
    decoder, is_object = json.JSONDecoder(), plain[start] == "{"
    members: list[_Member] = []
    place = _skip(plain, start + 1)
    while plain[place] not in "}]":
        key, key_end = decoder.raw_decode(plain, place) if is_object else (len(members), place)
        value_start = _skip(plain, key_end)
        members.append(_Member(key, place, value_start, decoder.raw_decode(plain, value_start)[1]))
        place = _skip(plain, members[-1].end)
    return members, place


def _find(plain: str, start: int, key: str) -> _Member | None:
    members = _members(plain, start)[0] if plain[start] == "{" else ()
    return next((member for member in members if member.key == key), None)


def _skip(plain: str, place: int) -> int:
    return found.end() if (found := _SPACE.match(plain, place)) else place


def _indentation(text: str, place: int) -> str:
    line = text[text.rfind("\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip())]


def _plain(text: str) -> str:
    """Strict JSON, with everything in the same place."""
    return _blanked(_without_comments(text), r",(?=\s*[\]}])")


def _without_comments(text: str) -> str:
    return _blanked(text, _COMMENT)


def _blanked(text: str, pattern: str) -> str:
    return re.sub(f"({_STRING})|{pattern}", lambda m: m[1] or re.sub(r"\S", " ", m[0]), text)


def _once_each(pairs: list[tuple[str, Any]]) -> Json:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice, so it is unclear which one counts")
    return found
