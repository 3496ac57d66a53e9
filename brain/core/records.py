"""Named tuples to and from JSON values, checked against their annotations.

A field left at its default is not stored and an unknown one is ignored, so adding a field with
a default changes no format.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType, UnionType
from typing import Any, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

EMPTY: Mapping[str, Any] = MappingProxyType({})


def to_json(value: Any) -> Any:
    if isinstance(value, (str, int, float)):
        return value
    if hasattr(value, "_fields"):
        defaults = value._field_defaults
        return {
            name: to_json(item)
            for name, item in zip(value._fields, value, strict=True)
            if name not in defaults or item != defaults[name]
        }
    if isinstance(value, (tuple, list)):
        return [to_json(item) for item in value]
    if isinstance(value, Mapping):
        return {key: to_json(item) for key, item in value.items()}
    return value


def from_json(kind: type[T], value: Any) -> T:
    """Raises ValueError if the value does not have the record's shape."""
    if not isinstance(value, dict):
        raise ValueError(f"expected an object for {kind.__name__}")
    annotations = kind.__annotations__
    fields = {
        name: item if type(item) is annotations[name] else convert(annotations[name], item)
        for name, item in value.items()
        if name in annotations
    }
    try:
        return kind(**fields)
    except TypeError as error:
        raise ValueError(f"{kind.__name__} lacks a field") from error


def field(container: object, name: str, kind: type[T]) -> T:
    """Of JSON from elsewhere: the field if it has that type; else the type's empty value."""
    value = container.get(name) if isinstance(container, dict) else None
    return value if type(value) is kind else kind()


def convert(annotation: Any, value: Any) -> Any:
    if annotation is Any or type(value) is annotation:
        return value
    if annotation is float and type(value) is int:
        return float(value)
    if hasattr(annotation, "_fields"):
        return from_json(annotation, value)
    if isinstance(annotation, UnionType):
        is_plain = type(value) in annotation.__args__
        return value if is_plain else convert(annotation.__args__[0], value)
    container = getattr(annotation, "__origin__", None)
    if container in (tuple, Sequence) and isinstance(value, list):
        return tuple(convert(annotation.__args__[0], item) for item in value)
    if container in (Mapping, dict) and isinstance(value, dict):
        return {key: convert(annotation.__args__[1], item) for key, item in value.items()}
    raise ValueError(f"unexpected {type(value).__name__}")
