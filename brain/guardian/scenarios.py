"""Made-up situations, run through the real evaluator. Nothing here reads or writes any state."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from brain.config.policy import PACK_FOLDER
from brain.core.encoding import decode
from brain.core.errors import BadInput
from brain.core.events import Event
from brain.core.findings import ERROR, Finding
from brain.core.scopes.scope import Scope
from brain.core.text import did_you_mean
from brain.core.validation import shaped
from brain.core.yaml_nodes import parse_yaml
from brain.guardian import bindings, layout
from brain.guardian.digests import digest_of
from brain.guardian.evaluator import PASS, Evaluation
from brain.guardian.facts import BranchWork, CardRecord, Facts
from brain.guardian.pack.model import fill
from brain.guardian.packs import ValidPack

SCENARIOS_FOLDER = PACK_FOLDER + "scenarios/"
_HINT = "The manual's page on the Event Lab has the format."
_MISSION, _BUILDER, _REVIEWER = "scenario", "builder", "reviewer"


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class MadeUpEvent(_Closed):
    type: str = Field(validation_alias=AliasChoices("type", "event"))
    data: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _gather_fields(cls, value: Any) -> Any:
        """Its fields may be under `data` or `payload`, or beside its type."""
        if not isinstance(value, dict):
            return value
        kind = {key: value[key] for key in ("type", "event") if key in value}
        flat = {key: item for key, item in value.items() if key not in kind}
        return kind | {"data": value.get("data", value.get("payload", flat))}

    def as_event(self) -> Event:
        return Event(self.type, 0.0, "", "", {**self.data, "synthetic": True})


class Expected(_Closed):
    mode: str | None = None
    lands: bool | None = None
    gates: dict[str, str] = {}
    bindings: list[str] | None = None
    """Exactly those that fire."""


class Scenario(_Closed):
    description: str = ""
    documents: dict[str, str] = {}
    """By path in the mission's folder. `{digest}` stands for the change's."""
    landed: list[str] = []
    """Those that are also on the default branch."""
    self_reviewed: list[str] = []
    """Those written by the session that made the change."""
    changes: dict[str, Literal["added", "modified", "deleted"]] = {}
    answers: dict[str, str] = {}
    events: list[MadeUpEvent] = []
    expect: Expected = Expected()


class ScenarioOutcome(NamedTuple):
    result: Expected
    effects: list[str]
    findings: list[Finding]


def parse_scenario(data: bytes, path: str) -> Scenario:
    tree = parse_yaml(decode(data, path).text, path)
    value = tree.plain()
    if isinstance(value, dict) and value.keys() & {"type", "event"}:
        value = {"events": [value]}
    return shaped(Scenario, value, _HINT, path=path, line_of=tree.line_of)


def saved_scenarios(valid_pack: ValidPack) -> dict[str, str]:
    """From name to path."""
    folder = valid_pack.brain_folder + SCENARIOS_FOLDER
    paths = valid_pack.files.beneath(folder)
    readable = (path for path in paths if path.lower().endswith((".yml", ".yaml", ".json")))
    return {path[len(folder) :].rpartition(".")[0]: path for path in readable}


def read_scenario(valid_pack: ValidPack, path: str) -> Scenario:
    if not valid_pack.files.is_file(path):
        raise BadInput("path-escapes", "this is a link", "Put the file itself here.", path=path)
    return parse_scenario(valid_pack.files.read_markdown(path), path)


def dry_run(valid_pack: ValidPack, scenario: Scenario) -> ScenarioOutcome:
    pack = valid_pack.pack
    matches, errors = bindings.match(pack, list(_events(valid_pack, scenario)))
    fired = [match.binding.id for match in matches]
    evaluation = Evaluation(pack, valid_pack.texts, _facts(valid_pack, scenario, fired))
    cards = {m.binding.card: pack.cards[m.binding.card] for m in matches if m.binding.card}
    is_held = any(c.blocking and scenario.answers.get(n) != c.options[0] for n, c in cards.items())
    passes = not evaluation.facts.work.paths or evaluation.passes(pack.merge)
    result = Expected(
        mode=evaluation.mode,
        lands=passes and not is_held and not errors,
        gates={name: evaluation.gate(name).state for name in pack.gates},
        bindings=fired,
    )
    effects = [effect for match in matches if (effect := describe_effect(valid_pack, match))]
    return ScenarioOutcome(result, effects, [*errors, *_unknown_names(valid_pack, scenario)])


def describe_effect(valid_pack: ValidPack, match: bindings.Match) -> str:
    binding = match.binding
    if binding.card:
        ask = match.text(valid_pack.pack.cards[binding.card].ask, mission=_MISSION, task="the task")
        return f"opens the card {binding.card}: {ask}"
    return binding.notify and f"notifies: {match.text(binding.notify, mission=_MISSION)}"


def mismatches(expected: Expected, result: Expected) -> list[str]:
    pairs: list[tuple[str, Any, Any]] = [
        ("the mode", expected.mode, result.mode),
        ("lands", expected.lands, result.lands),
        *(
            (f"the gate {n}", state, result.gates.get(n, "not in the pack"))
            for n, state in expected.gates.items()
        ),
    ]
    if expected.bindings is not None:
        pairs.append(("what fires", sorted(expected.bindings), sorted(result.bindings or ())))
    return [
        f"{what} is {found}, not {wanted}"
        for what, wanted, found in pairs
        if wanted not in (None, found)
    ]


def uncovered(valid_pack: ValidPack, scenarios: Sequence[Scenario]) -> tuple[list[str], list[str]]:
    """The gates that none expects to pass, and the bindings that none expects to fire."""
    passing = {name for s in scenarios for name, state in s.expect.gates.items() if state == PASS}
    fired = {name for scenario in scenarios for name in scenario.expect.bindings or ()}
    pack = valid_pack.pack
    return [g for g in pack.gates if g not in passing], [
        b.id for b in pack.event_policy if b.id not in fired
    ]


def _events(valid_pack: ValidPack, scenario: Scenario) -> Iterator[Event]:
    made_up = [
        MadeUpEvent(type="file.changed", data={"path": path, "change": change})
        for path, change in scenario.changes.items()
    ]
    folder = layout.mission_folder(valid_pack.brain_folder, _MISSION)
    made_up += [
        MadeUpEvent(
            type="document.changed",
            data={"mission": _MISSION, "document": name, "path": folder + path, "change": "added"},
        )
        for path in scenario.documents
        for name, kind in valid_pack.pack.documents.items()
        if path not in scenario.landed and Scope.parse(kind.path).covers(path)
    ]
    return (event.as_event() for event in [*made_up, *scenario.events])


def _facts(valid_pack: ValidPack, scenario: Scenario, fired: Sequence[str]) -> Facts:
    digest = digest_of(scenario.changes) if scenario.changes else ""
    files = {p: fill(text, {"digest": digest}).encode() for p, text in scenario.documents.items()}
    paths = layout.governed(valid_pack.pack.governs, valid_pack.brain_folder, scenario.changes)
    return Facts(
        _MISSION,
        files,
        {path: data for path, data in files.items() if path in scenario.landed},
        BranchWork(digest, tuple(paths), frozenset([_BUILDER])),
        fired,
        lambda card, subject: CardRecord(scenario.answers.get(card, ""), "the scenario"),
        lambda path: [_BUILDER if path in scenario.self_reviewed else _REVIEWER],
    )


def _unknown_names(valid_pack: ValidPack, scenario: Scenario) -> Iterator[Finding]:
    """A misspelt name would otherwise make a scenario test something else."""
    named: list[tuple[str, Sequence[str], Mapping[str, object]]] = [
        ("card", list(scenario.answers), valid_pack.pack.cards),
        ("document", [*scenario.landed, *scenario.self_reviewed], scenario.documents),
    ]
    for what, names, known in named:
        for name in (name for name in names if name not in known):
            hint = f"{did_you_mean(name, known)}Correct the scenario."
            yield Finding("unknown-reference", ERROR, f"there is no {what} {name}", hint)
