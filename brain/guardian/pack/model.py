"""The pack format. Docstrings here are also what an editor shows, through the JSON Schema."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from brain.guardian.pack.predicates import LIST_OPERATORS, OPERATORS, as_text, comparable

SCOPE = "scope"
EVERY = "*"
TASK, REPORT = "task", "report"
BUILT_IN_SUBJECTS = ("change", "mission")
GATE_KINDS = ("document", "card", "tasks", "event", "any")
PLACEHOLDER = re.compile(r"\{([\w.-]+)\}")
BROKEN_RULE = "broken_rule"

_KIND_OF_OPTION = {
    "where": "document",
    "fresh": "document",
    "independent": "document",
    "answer": "card",
}
# The loader keeps every scalar as text, but an editor sees `3` and `true` as typed values.
_SCALAR = {"type": ["string", "number", "boolean"]}
_SCALARS = {"type": "array", "items": _SCALAR, "minItems": 1}
_PREDICATES = {
    "type": "object",
    "properties": {name: _SCALARS if name in LIST_OPERATORS else _SCALAR for name in OPERATORS},
    "additionalProperties": False,
    "minProperties": 1,
}

Text = Annotated[str, Field(pattern=r"\S")]
Texts = tuple[Text, ...]
Version = Annotated[Literal[1], BeforeValidator(lambda value: 1 if value == "1" else value)]
# A wrong operator is kept, so that the Event Lab can show the binding and say what is wrong.
Predicates = Annotated[dict[str, Text | Texts], Field(min_length=1), WithJsonSchema(_PREDICATES)]


def fill(template: str, values: Mapping[str, object]) -> str:
    """Replaces each known `{name}` once: a value that holds braces is not read again."""

    def replacement(match: re.Match[str]) -> str:
        value = values.get(match[1])
        if isinstance(value, (list, tuple)):
            return ", ".join(map(as_text, value))
        return match[0] if value is None else as_text(value)

    return PLACEHOLDER.sub(replacement, template)


def _broken(rule: str, fix: str) -> PydanticCustomError:
    return PydanticCustomError(BROKEN_RULE, "{rule}", {"rule": rule, "fix": fix})


class _Closed(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class _Described(_Closed):
    description: str = ""


class Document(_Described):
    """A Markdown file, or a glob of them, in the mission's folder."""

    path: Text
    fields: Texts = ()
    sections: Texts = ()
    template: str = ""


class Gate(_Described):
    """A condition: exactly one of document, card, tasks, event and any."""

    model_config = ConfigDict(
        json_schema_extra={
            "oneOf": [{"required": [kind]} for kind in GATE_KINDS],
            "dependentRequired": {option: [kind] for option, kind in _KIND_OF_OPTION.items()},
        }
    )

    document: Text = ""
    where: Mapping[str, Predicates] = {}
    fresh: bool = False
    independent: bool = False
    card: Text = ""
    answer: str = ""
    tasks: Literal["done"] | None = None
    event: Text = ""
    any: Annotated[Texts, Field(min_length=1)] = ()

    @property
    def kind(self) -> str:
        return next(kind for kind in GATE_KINDS if getattr(self, kind))

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        kinds = [f"`{kind}`" for kind in GATE_KINDS if getattr(self, kind)]
        if len(kinds) != 1:
            rule = f"mixes {' and '.join(kinds)}" if kinds else "checks nothing"
            raise _broken(rule, f"Give it exactly one of: {', '.join(GATE_KINDS)}.")
        for option, kind in _KIND_OF_OPTION.items():
            if getattr(self, option) and kind != self.kind:
                raise _broken(f"has `{option}`, which only a {kind} gate takes", "Remove that key.")
        return self


class Mode(_Described):
    """A stage of a mission."""

    dispatch: bool = False
    final: bool = False


class Transition(_Described):
    """A step from one mode to another, taken while all its gates pass."""

    source: Text = Field(alias="from")
    target: Text = Field(alias="to")
    gates: Texts = ()


class Role(_Described):
    """What a role may write: documents by name, and `scope` for the paths of its task."""

    write: Texts = ()


class ToolPolicy(_Closed):
    """The tools granted, by mode and then by role. "*" stands for every one."""

    mode_tools: Mapping[str, Mapping[str, Texts]] = {}
    pending_capabilities: Texts = ()

    def named(self) -> tuple[str, ...]:
        grants = (tools for by_role in self.mode_tools.values() for tools in by_role.values())
        return tuple(sorted({tool for tools in grants for tool in tools}))

    def granted(self, mode: str, role: str) -> tuple[str, ...]:
        tools = {
            tool
            for mode_key in (EVERY, mode)
            for role_key in (EVERY, role)
            for tool in self.mode_tools.get(mode_key, {}).get(role_key, ())
        }
        return tuple(sorted(tools.difference(self.pending_capabilities)))


class Binding(_Described):
    """What follows from an event: a card, a notification, or only an event gate passing."""

    model_config = ConfigDict(json_schema_extra={"not": {"required": ["card", "notify"]}})

    id: Text
    event: Text
    where: Mapping[str, Predicates] = {}
    card: Text = ""
    notify: Text = ""

    @model_validator(mode="after")
    def _has_one_effect_at_most(self) -> Self:
        if self.card and self.notify:
            raise _broken("has both `card` and `notify`", "Keep one, or write two bindings.")
        return self


class Card(_Described):
    """A question for a human about a document, the change or the mission."""

    subject: Text
    ask: Text
    options: Annotated[
        Texts,
        Field(
            min_length=2,
            description="The first one accepts.",
            json_schema_extra={"uniqueItems": True},
        ),
    ] = ("approve", "reject")
    blocking: bool = False

    @field_validator("options")
    @classmethod
    def _can_be_told_apart(cls, options: tuple[str, ...]) -> tuple[str, ...]:
        keys = {comparable(option) for option in options}
        if len(keys) < len(options):
            raise _broken("repeats an option", "Give each option its own word.")
        if "defer" in keys:
            raise _broken("lists `defer`, which puts a card off and never answers it", "Remove it.")
        return options


class Layer(_Described):
    """Text for the agents in these modes and roles. An empty list means all."""

    file: Text
    modes: Texts = ()
    roles: Texts = ()


class Pack(_Described):
    """A team's way of working, as git-brain's guardian enforces it."""

    editor_schema: str = Field(default="", alias="$schema")
    version: Version = Field(alias="schema")
    id: Text
    status: Literal["validated", "draft_for_validation"] = "validated"
    governs: Texts = ()
    initial: Text
    documents: Mapping[str, Document] = {}
    gates: Mapping[str, Gate] = {}
    modes: Mapping[str, Mode] = {}
    transitions: tuple[Transition, ...] = ()
    merge: Texts = ()
    roles: Mapping[str, Role] = {}
    tool_policy: ToolPolicy = ToolPolicy()
    event_policy: tuple[Binding, ...] = ()
    cards: Mapping[str, Card] = {}
    layers: tuple[Layer, ...] = ()

    @property
    def blocks(self) -> bool:
        return self.status == "validated"
