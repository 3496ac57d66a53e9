"""A rule is a function that decides one kind of write. A call of it can be stored, and replayed."""

from collections.abc import Callable, Mapping
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec

from brain.claims.rules.edit import LedgerEdit
from brain.core.records import Json, convert, to_json

P = ParamSpec("P")


class Rule(Generic[P]):
    def __init__(
        self, kind: str, decide: Callable[Concatenate[LedgerEdit, P], Json], is_frequent: bool
    ) -> None:
        self.kind = kind
        self.is_frequent = is_frequent
        """If so, readers replay it from the outbox without settling what follows from it."""
        self._decide = decide
        self._types = dict(list(decide.__annotations__.items())[1:-1])

    def __call__(self, edit: LedgerEdit, /, *args: P.args, **kwargs: P.kwargs) -> Json:
        return self._decide(edit, *args, **kwargs)

    def call(self, *args: P.args, **kwargs: P.kwargs) -> "Call":
        """To be decided later, by whichever process writes the ledger."""
        return Call(self, to_json(dict(zip(self._types, args, strict=False)) | kwargs))

    def replay(self, edit: LedgerEdit, stored: Mapping[str, Any]) -> Json:
        decide: Callable[..., Json] = self._decide
        known = ((name, kind) for name, kind in self._types.items() if name in stored)
        return decide(edit, **{name: convert(kind, stored[name]) for name, kind in known})


class Call(NamedTuple):
    rule: Rule[...]
    arguments: Json


def rule(
    kind: str, *, is_frequent: bool = False
) -> Callable[[Callable[Concatenate[LedgerEdit, P], Json]], Rule[P]]:
    """The outbox stores `kind` and the names of the parameters, so neither may be renamed."""
    return lambda decide: Rule(kind, decide, is_frequent)
