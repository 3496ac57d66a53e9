"""Made-up situations, run through the real evaluator. Nothing here reads or writes any state."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from brain.config.policy import PACK_FOLDER
from brain.context.verifier import EntryVerifier
from brain.core.changes import KINDS, REGULAR, Change, Version
from brain.core.encoding import decode_stored
from brain.core.errors import BadInput, Refused
from brain.core.events import Event
from brain.core.findings import ERROR, Finding
from brain.core.fingerprints import fingerprint
from brain.core.scopes.scope import Scope
from brain.core.text import did_you_mean, quoted, unix_newlines
from brain.core.validation import shaped
from brain.core.yaml_nodes import parse_yaml
from brain.decisions.model import CARD, DEFER, Decision
from brain.decisions.rules import choose
from brain.git.files import OverlaidFiles
from brain.guardian import bindings, layout
from brain.guardian.catalogues import registry
from brain.guardian.digests import digest_of
from brain.guardian.documents import finished_reports
from brain.guardian.evaluator import PASS, Evaluation
from brain.guardian.events import diff_events
from brain.guardian.facts import BranchWork, CardRecord, Facts, Raised
from brain.guardian.folders import content_of
from brain.guardian.pack.model import fill
from brain.guardian.packs import ValidPack, read_pack_file

SCENARIOS_FOLDER = PACK_FOLDER + "scenarios/"
MISSPELT = "unknown-name"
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
    tree = parse_yaml(decode_stored(data, path).text, path)
    value = tree.plain()
    if isinstance(value, dict) and value.keys() & {"type", "event"}:
        value = {"events": [value]}
    return shaped(Scenario, value, _HINT, path=path, line_of=tree.line_of)


def as_written(data: bytes, path: str) -> dict[str, Any]:
    """What an invalid scenario says, for someone to mend. It is empty if that is no mapping."""
    with contextlib.suppress(BadInput):
        if isinstance(value := parse_yaml(decode_stored(data, path).text, path).plain(), dict):
            return value
    return {}


def version_of(data: bytes) -> str:
    return fingerprint("", data).strip()


def saved_scenarios(valid_pack: ValidPack) -> dict[str, str]:
    """From name to path."""
    folder = valid_pack.brain_folder + SCENARIOS_FOLDER
    paths = valid_pack.files.beneath(folder)
    readable = (path for path in paths if path.lower().endswith((".yml", ".yaml", ".json")))
    found: dict[str, str] = {}
    for path in sorted(readable, reverse=True):  # of twins, the .yml has the short name
        name = path[len(folder) :].rpartition(".")[0]
        found[path[len(folder) :] if name in found else name] = path
    return dict(sorted(found.items()))


def unreadable_scenarios(valid_pack: ValidPack) -> list[Finding]:
    findings = []
    for path in saved_scenarios(valid_pack).values():
        try:
            read_scenario(valid_pack, path)
        except BadInput as error:
            findings += error.findings
    return findings


def read_scenario(valid_pack: ValidPack, path: str) -> Scenario:
    return parse_scenario(read_pack_file(valid_pack.files, path), path)


def opening_comments(valid_pack: ValidPack, path: str) -> bytes:
    """Saving keeps those. It could not put any others back, so it is refused if there are some."""
    data = read_pack_file(valid_pack.files, path)
    text = unix_newlines(decode_stored(data, path).text)
    opening = "".join(takewhile(lambda line: line.lstrip()[:1] in "#", text.splitlines(True)))
    if text.count("#") > opening.count("#") + repr(as_written(data, path)).count("#"):
        message = "saving would drop the comments inside this file, so nothing was saved"
        hint = "Edit the file itself, or save under another name."
        raise Refused("scenario-has-comments", message, hint, path=path)
    return opening.encode()


def dry_run(valid_pack: ValidPack, scenario: Scenario) -> ScenarioOutcome:
    pack, (answers, misread) = valid_pack.pack, _answers(valid_pack, scenario)
    reports = _new_reports(valid_pack, scenario)
    digest = digest_of(scenario.changes or reports) if scenario.changes or reports else ""
    files = {p: fill(text, {"digest": digest}).encode() for p, text in scenario.documents.items()}
    landed = {path: data for path, data in files.items() if path in scenario.landed}
    matches, errors = bindings.match(pack, _events(valid_pack, scenario, files))
    fired = [match.binding.id for match in matches]

    def record(card: str, subject: str = "") -> CardRecord:
        return CardRecord(answers.get(card, ""), "the scenario")

    blocking = [
        m.binding for m in matches if m.binding.card and pack.cards[m.binding.card].blocking
    ]
    paths = layout.governed(pack.governs, valid_pack.brain_folder, scenario.changes)
    paths = paths or list(reports.values())
    reported = frozenset((_MISSION, task) for task in reports)
    facts = Facts(
        _MISSION,
        files,
        landed,
        BranchWork(digest, tuple(paths), frozenset([_BUILDER]), reported),
        fired,
        record,
        lambda path: [_BUILDER if path in scenario.self_reviewed else _REVIEWER],
        raised=lambda: [Raised(each.card, each.id, record(each.card)) for each in blocking],
        binding_errors=errors,
    )
    evaluation = Evaluation(pack, valid_pack.texts, facts)
    before = Evaluation(pack, valid_pack.texts, Facts(_MISSION, landed, landed, card=record))
    result = Expected(
        mode=evaluation.mode,
        lands=not (evaluation.merge_blockers or (paths and landed and before.is_over)),
        gates={name: evaluation.gate(name).state for name in pack.gates},
        bindings=fired,
    )
    effects = [effect for match in matches if (effect := describe_effect(valid_pack, match))]
    findings = [*errors, *misread, *_unknown_names(valid_pack, scenario)]
    return ScenarioOutcome(result, effects, findings)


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
            (f"the gate {n}", state, result.gates.get(n, "unknown to the pack"))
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


def _new_reports(valid_pack: ValidPack, scenario: Scenario) -> dict[str, str]:
    new = {p: text.encode() for p, text in scenario.documents.items() if p not in scenario.landed}
    return finished_reports(valid_pack.pack, valid_pack.texts, new)


def _events(
    valid_pack: ValidPack, scenario: Scenario, documents: Mapping[str, bytes]
) -> list[Event]:
    real, version = valid_pack.files, Version(REGULAR, "")
    folder = layout.mission_folder(valid_pack.brain_folder, _MISSION)
    new = {folder + path: data for path, data in documents.items() if path not in scenario.landed}
    kinds = {**scenario.changes, **dict.fromkeys(new, "added")}
    changes = [
        Change(path, None if kind == "added" else version, None if kind == "deleted" else version)
        for path, kind in kinds.items()
    ]
    written = {c.path: c.new and content_of(real, c.path) for c in changes} | new
    verifier = EntryVerifier(OverlaidFiles(real, written), valid_pack.brain_folder, lambda: None)
    of_diff = [
        MadeUpEvent(type=e.type, data=dict(e.data))
        for e in diff_events(valid_pack, verifier, changes)
    ]
    return [event.as_event() for event in [*of_diff, *scenario.events]]


def _answers(valid_pack: ValidPack, scenario: Scenario) -> tuple[dict[str, str], list[Finding]]:
    """As `brain answer` reads them."""
    answers, findings, cards = {}, [], valid_pack.pack.cards
    for name in (name for name in scenario.answers if name in cards):
        card = Decision(name, CARD, "", "", "", 0.0, 0.0, options=(*cards[name].options, DEFER))
        try:
            answer = choose(card, scenario.answers[name])
        except BadInput as error:
            answer = scenario.answers[name]
            findings.append(error.finding._replace(code=MISSPELT))
        answers[name] = "" if answer == DEFER else answer
    return answers, findings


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
    types, kinds = registry().types, [kind.path for kind in valid_pack.pack.documents.values()]
    for name in (event.type for event in scenario.events if event.type not in types):
        hint = f"{did_you_mean(name, types)}`brain lab registry` lists them."
        yield Finding(MISSPELT, ERROR, f"no catalogue has the event {name}", hint)
    for change in (
        str(event.data.get("change", "added"))
        for event in scenario.events
        if event.type.endswith(".changed")
    ):
        if change.lower() not in KINDS:
            hint = f"A change is one of: {', '.join(KINDS)}."
            yield Finding(MISSPELT, ERROR, f"a change is never {quoted(change)}", hint)
    for path in scenario.documents:
        if not (any(Scope.parse(k).covers(path) for k in kinds) or path.lower() == "readme.md"):
            hint = f"{did_you_mean(path, kinds)}The pack's documents are: {', '.join(kinds)}."
            yield Finding(MISSPELT, ERROR, f"{path} is no document of the pack", hint)
