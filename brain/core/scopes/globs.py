"""Matching a glob against a path, and against another glob. Only `*`, `?` and `**` are special.

A path is matched by a regular expression whose groups never backtrack, so that no glob is slow. Two
globs are intersected as small automata.
"""

import re
from functools import lru_cache

Pattern = tuple[str, ...]

# Tokens longer than one character are wildcards; any other stands for itself.
_ONE = "<one>"
_RUN = "<run>"
_ANYTHING = "<anything>"
_SKIP = "<skip>"  # may jump over the `**` and `/` that follow it


@lru_cache(maxsize=4096)
def _tokens(glob: str) -> Pattern:
    tokens: list[str] = []
    for piece in re.findall(r"(?<![^/])\*{2,}/|\*+|.", glob, re.DOTALL):
        if piece.startswith("**"):
            tokens += [_SKIP, _ANYTHING, "/"] if piece.endswith("/") else [_ANYTHING]
        else:
            tokens.append({"*": _RUN, "?": _ONE}.get(piece, piece))
    return tuple(tokens)


def matches(glob: str, path: str) -> bool:
    return _expression(glob).fullmatch(path) is not None


@lru_cache(maxsize=4096)
def _expression(glob: str) -> re.Pattern[str]:
    """Before another wildcard that is as wide, the earliest match of a stretch is the best."""
    first, *rest = re.split(r"((?<![^/])\*{2,}/|\*{2,})", glob)
    spans = ["(?:.*?/)??" if wildcard.endswith("/") else ".*?" for wildcard in rest[::2]]
    stretches = [span + _within_folders(text) for span, text in zip(spans, rest[1::2], strict=True)]
    return re.compile(_within_folders(first) + _committed(stretches), re.DOTALL)


def _within_folders(glob: str) -> str:
    first, *rest = ("[^/]".join(map(re.escape, text.split("?"))) for text in glob.split("*"))
    return first + _committed([f"[^/]*?{text}" for text in rest])


def _committed(stretches: list[str]) -> str:
    return "".join([*(f"(?>{stretch})" for stretch in stretches[:-1]), *stretches[-1:]])


@lru_cache(maxsize=65536)
def intersect(one: str, other: str) -> bool:
    """Whether some string matches both."""
    left, right = _tokens(one), _tokens(other)
    if _ends_differ(left, right):
        return False
    seen = {(0, 0)}
    pending = [(0, 0)]
    while pending:
        i, j = pending.pop()
        if i == len(left) and j == len(right):
            return True
        moves = [(after, j) for after in _free_moves(left, i)]
        moves += [(i, after) for after in _free_moves(right, j)]
        if i < len(left) and j < len(right) and _share_a_character(left[i], right[j]):
            moves.append((_after_character(left, i), _after_character(right, j)))
        fresh = [move for move in moves if move not in seen]
        seen.update(fresh)
        pending += fresh
    return False


def _ends_differ(left: Pattern, right: Pattern) -> bool:
    """A shortcut for the usual miss, `*.sql` against `.py`."""
    for one, other in zip(reversed(left), reversed(right), strict=False):
        if len(one) > 1 or len(other) > 1 or "/" in (one, other):
            return False
        if one != other:
            return True
    return False


def _free_moves(pattern: Pattern, position: int) -> tuple[int, ...]:
    token = pattern[position] if position < len(pattern) else None
    if token == _SKIP:
        return (position + 1, position + 3)
    return (position + 1,) if token in (_RUN, _ANYTHING) else ()


def _after_character(pattern: Pattern, position: int) -> int:
    return position if pattern[position] in (_RUN, _ANYTHING) else position + 1


def _share_a_character(one: str, other: str) -> bool:
    if _SKIP in (one, other):
        return False
    if "/" in (one, other):
        return {one, other} <= {"/", _ANYTHING}
    return one == other or len(one) > 1 or len(other) > 1
