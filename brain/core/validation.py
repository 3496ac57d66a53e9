"""Checking plain data against a type with pydantic, and saying what is wrong in our own terms."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from brain.core.errors import BadInput
from brain.core.findings import ERROR, Finding

T = TypeVar("T")
Place = Sequence[str | int]

_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
_building = threading.Lock()
"""Building an adapter parses source for its docstrings, which two threads cannot do at once."""


def shaped(
    kind: type[T],
    value: Any,
    hint: str,
    *,
    path: str | None = None,
    line_of: Callable[[Place], int | None] = lambda place: None,
) -> T:
    with _building:
        adapter: TypeAdapter[T] = _adapter(kind)
    try:
        return adapter.validate_python(value)
    except ValidationError as error:
        raise BadInput.of(
            [
                Finding("bad-input", ERROR, _describe(problem), hint, path, line_of(problem["loc"]))
                for problem in error.errors()[:20]
            ]
        ) from None


def spelt(place: Place) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return "".join(steps).removeprefix(".")


def _describe(problem: Any) -> str:
    name = f"`{spelt(problem['loc'])}`" if problem["loc"] else "the input"
    if problem["type"] == "missing":
        return f"{name} is missing"
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{name} is not a known field"
    if problem["type"] in ("dataclass_type", "model_type", "dict_type"):
        return f"{name} should be an object"
    return f"{name}: {problem['msg'][0].lower()}{problem['msg'][1:]}"
