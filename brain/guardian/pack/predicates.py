"""`where`: conditions on the fields of an event or a document, each with its reason."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from brain.core.scopes.scope import Scope
from brain.core.text import fold, quoted

OPERATORS = ("eq", "in", "not_in", "glob")
LIST_OPERATORS = ("in", "not_in")

Operand: TypeAlias = str | Sequence[str]
Where: TypeAlias = Mapping[str, Mapping[str, Operand]]
Result: TypeAlias = Literal["match", "miss", "error"]

_WORST_FIRST: tuple[Result, ...] = ("error", "miss")
# What is said when some item fits the operand, and when none does.
_RELATIONS = {
    "eq": ("equals", "does not equal"),
    "in": ("is among", "is not among"),
    "not_in": ("is among the excluded", "is not among the excluded"),
    "glob": ("matches", "does not match"),
}


class PredicateResult(NamedTuple):
    result: Result
    reasons: tuple[str, ...]
    """One sentence for each predicate, in the order written."""


def check(where: Where, data: Mapping[str, Any]) -> PredicateResult:
    outcomes = [
        _apply(field, operator, operand, data.get(field))
        for field, predicates in where.items()
        for operator, operand in predicates.items()
    ]
    results = {result for result, _ in outcomes}
    reasons = tuple(reason for _, reason in outcomes)
    return PredicateResult(
        next((result for result in _WORST_FIRST if result in results), "match"), reasons
    )


def operand_problem(operator: str, operand: Operand) -> str:
    """Why a known operator cannot take this operand, or nothing."""
    if operator not in LIST_OPERATORS:
        return "" if isinstance(operand, str) else f"`{operator}` takes one value, not a list"
    if isinstance(operand, str) or not operand:
        return f"`{operator}` takes a list of one value or more"
    return ""


def operands(operand: Operand) -> Sequence[str]:
    return (operand,) if isinstance(operand, str) else operand


def as_text(value: object) -> str:
    """A value as a pack would spell it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def comparable(text: str) -> str:
    return fold(text.strip())


def _apply(field: str, operator: str, operand: Operand, value: Any) -> tuple[Result, str]:
    if operator not in OPERATORS:
        return "error", f"`{field}` cannot be checked: `{operator}` is not an operator"
    if problem := operand_problem(operator, operand):
        return "error", f"`{field}` cannot be checked: {problem}"
    if value is None:
        return "error", f"`{field}` is missing, so `{operator}` cannot be checked"
    is_list = isinstance(value, (list, tuple))
    items = value if is_list else [value]
    if not all(isinstance(item, (str, int, float)) for item in items):
        return "error", f"`{field}` is neither a value nor a list of values"

    texts = [as_text(item) for item in items]
    fitting = _first_fitting(texts, operator, operands(operand))
    fits, does_not_fit = _RELATIONS[operator]
    if fitting is not None:
        fact = f"{'has' if is_list else 'is'} {quoted(fitting)}, which {fits}"
    elif is_list:
        fact = f"has no item that {fits}"
    else:
        fact = f"is {quoted(texts[0])}, which {does_not_fit}"
    holds = (fitting is None) == (operator == "not_in")
    wanted = ", ".join(quoted(text) for text in operands(operand))
    return "match" if holds else "miss", f"`{field}` {fact} {wanted}"


def _first_fitting(texts: list[str], operator: str, wanted: Sequence[str]) -> str | None:
    if operator == "glob":
        scope = Scope.parse(wanted[0].strip())
        return next((text for text in texts if scope.covers(text.strip())), None)
    keys = {comparable(text) for text in wanted}
    return next((text for text in texts if comparable(text) in keys), None)
