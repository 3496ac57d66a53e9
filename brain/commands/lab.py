"""The Event Lab observes and simulates, on the work tree's pack. It never governs."""

import json
import os
from dataclasses import dataclass
from itertools import islice
from typing import Any

import yaml
from typing_extensions import TypedDict

from brain.commands.registry import Input, tool
from brain.commands.support import inputs, inspection, shapes
from brain.commands.support.inspection import BindingVerdict
from brain.commands.support.report import Block, Report, TextTable
from brain.context.verifier import EntryVerifier
from brain.core import clock, files
from brain.core.errors import Refused
from brain.core.findings import ERROR, INFO, WARNING, Finding, has_error
from brain.core.text import counted, did_you_mean, one_line
from brain.gate.proposal import Branch
from brain.git.files import CommitFiles
from brain.guardian import catalogues, events, replay, scaffolding, scenarios
from brain.guardian.layout import checked_name
from brain.guardian.packs import ValidPack, pack_in_work_tree, read_pack_file
from brain.guardian.scenarios import MadeUpEvent, Scenario
from brain.workspace.workspace import Workspace

_MOST_COUNTED = 1000


class EventTypeJson(TypedDict):
    name: str
    summary: str
    fields: dict[str, str]


class CatalogueJson(TypedDict):
    provider: str
    events: list[EventTypeJson]


class Catalogues(TypedDict):
    catalogues: list[CatalogueJson]


class Seen(shapes.EventJson):
    source: str
    """`branch` or `ledger`."""


class Stream(TypedDict):
    events: list[Seen]
    more: int
    """How many were left out. It stops counting at 1,000."""


class Simulated(TypedDict):
    synthetic: bool
    mode: str | None
    lands: bool | None
    gates: dict[str, str]
    bindings: list[str]
    effects: list[str]


class Saved(Simulated):
    path: str
    version: str


class ReplayJson(TypedDict):
    name: str
    description: str
    ok: bool
    scenario: dict[str, Any]
    version: str
    """Of its file; empty if that cannot be parsed."""


class Replays(TypedDict):
    scenarios: list[ReplayJson]
    uncovered_gates: list[str]
    uncovered_bindings: list[str]


@dataclass
class ReadStream(Input):
    limit: inputs.Limit = 50


@dataclass
class Inspect(Input):
    event: MadeUpEvent


@dataclass
class DryRun(Input):
    scenario: Scenario | str
    """A scenario, or the name of a saved one."""


@dataclass(kw_only=True)
class Save(DryRun):
    name: str
    replace: bool = False
    """Write over a saved one of that name."""
    version: str = ""
    """With `replace`: only if its file is still as `lab.replay` or `lab.save` gave it."""


@tool("lab.registry", Catalogues, "lab registry")
def registry(workspace: Workspace, given: inputs.Nothing) -> Report:
    """List the events that a pack may bind, and who declares them."""
    declared, findings = catalogues.registry()
    rows = [
        (catalogue.provider, kind.name, ", ".join(kind.fields), kind.summary)
        for catalogue in declared
        for kind in catalogue.types
    ]
    listed = [
        CatalogueJson(
            provider=catalogue.provider,
            events=[
                EventTypeJson(name=n, summary=s, fields=dict(f)) for n, s, f in catalogue.types
            ],
        )
        for catalogue in declared
    ]
    table = TextTable("", ("Provider", "Event", "Fields", "When"), rows)
    return Report(Catalogues(catalogues=listed), [table], findings)


@tool("lab.stream", Stream, "lab stream")
def stream(workspace: Workspace, given: ReadStream) -> Report:
    """Show the events of this branch's change, then those of the ledger as last fetched."""
    repo, limit, known = workspace.repo, inputs.count(given.limit), catalogues.registry().types
    head, tip = repo.head(), workspace.upstream.tip()
    changes = Branch(repo, head, tip, "HEAD", lands=False).changes if head and tip else []
    verifier = EntryVerifier(
        CommitFiles(repo, head), workspace.entries_folder, lambda: workspace.signers
    )
    valid_pack = pack_in_work_tree(workspace).valid_pack()
    of_branch = events.diff_events(valid_pack, verifier, changes)
    logged = (event for event in workspace.ledger.events() if event.type in known)
    of_ledger = list(islice(logged, limit))
    more = min(len(of_branch[limit:]) + len(list(islice(logged, _MOST_COUNTED))), _MOST_COUNTED)
    of_branch = of_branch[:limit]
    seen = [
        Seen(**shapes.event_json(e._replace(at=clock.now())), source="branch") for e in of_branch
    ]
    seen += [Seen(**shapes.event_json(event), source="ledger") for event in of_ledger]
    rows = [
        (e["at"] if e["source"] == "ledger" else "this branch", e["type"], e["summary"])
        for e in seen
    ]
    body = TextTable("", ("When", "Event", "What"), rows) if rows else "No event has been seen."
    rest = [f"And {more:,}{' or' * (more == _MOST_COUNTED)} more."] if more else []
    return Report(Stream(events=seen, more=more), [body, *rest])


@tool("lab.inspect", inspection.Inspected)
def inspect(workspace: Workspace, given: Inspect) -> Report:
    """Say why each binding matches an event or not. Invalid bindings are always listed."""
    found, event = pack_in_work_tree(workspace), given.event.as_event()
    pack = (found.loaded and found.loaded.partial) or found.require().pack
    broken = found.loaded.broken_bindings if found.loaded else {}
    broken = {name: findings for name, findings in broken.items() if has_error(findings)}
    inspected = inspection.inspect(pack, event)
    inspected["bindings"] = [each for each in inspected["bindings"] if each["id"] not in broken] + [
        BindingVerdict(id=name, result="invalid", reasons=[f.message for f in found], effect=None)
        for name, found in broken.items()
    ]
    findings = [finding for each in broken.values() for finding in each]
    if event.type not in (known := catalogues.registry().types):
        hint = f"{did_you_mean(event.type, known)}`brain lab registry` lists them."
        findings.append(Finding("unknown-event", ERROR, f"no catalogue has {event.type}", hint))
    has_failed = has_error(findings) or any(b["result"] == "error" for b in inspected["bindings"])
    return Report(inspected, inspection.lines(inspected), findings, int(has_failed))


@tool("lab.dry_run", Simulated)
def dry_run(workspace: Workspace, given: DryRun) -> Report:
    """Evaluate a made-up situation. No ref, card, mode or file changes."""
    valid_pack = pack_in_work_tree(workspace).require()
    scenario = _scenario(valid_pack, given.scenario)
    outcome = scenarios.dry_run(valid_pack, scenario)
    problems = scenarios.mismatches(scenario.expect, outcome.result)
    findings = [*outcome.findings, *(Finding("scenario-failed", ERROR, p) for p in problems)]
    body = [] if any(f.code == scenarios.MISSPELT for f in findings) else _shown(outcome)
    body += ["", "Its `expect` holds."] * (scenario.expect != scenarios.Expected() and not findings)
    return Report(_simulated(outcome), body, findings, int(has_error(findings)))


@tool("lab.save", Saved, writes=True)
def save(workspace: Workspace, given: Save) -> Report:
    """Save a scenario in the pack, expecting what it gives now. Its own name updates it."""
    valid_pack = pack_in_work_tree(workspace).require()
    saved = scenarios.saved_scenarios(valid_pack).get(given.name)
    name = given.name if saved else checked_name(given.name, "a scenario")
    scenario = _scenario(valid_pack, given.scenario)
    outcome = scenarios.dry_run(valid_pack, scenario)
    differences = scenarios.mismatches(scenario.expect, outcome.result)
    refusals = [each for each in outcome.findings if each.code != "binding-error"]
    if given.scenario != name:
        hint = "Nothing was saved. Correct it, or take it out to expect what the scenario gives."
        failures = (f"its `expect` fails: {each}" for each in differences)
        refusals += [Finding("scenario-failed", ERROR, each, hint) for each in failures]
    if refusals:
        raise Refused.of(refusals)
    updated = [Finding("expectation-changed", WARNING, f"now {each}") for each in differences]
    stored = scenario.model_copy(update={"expect": outcome.result}).model_dump(
        exclude_defaults=True
    )
    path = saved or f"{valid_pack.brain_folder}{scenarios.SCENARIOS_FOLDER}{name}.yml"
    if path.lower().endswith(".json"):
        text = f"{json.dumps(stored, indent=2, ensure_ascii=False)}\n".encode()
    else:
        text = yaml.dump(stored, Dumper=_Dumper, sort_keys=False, allow_unicode=True).encode()
    if saved and given.version:
        _refuse_if_edited(valid_pack, saved, given.version)
    if saved and (given.replace or given.scenario == name):
        text = scenarios.opening_comments(valid_pack, path) + text
        files.write_atomically(os.path.join(workspace.repo.root, path), text)
    else:
        scaffolding.write_new(workspace.repo, {path: text})
    return Report(
        Saved(**_simulated(outcome), path=path, version=scenarios.version_of(text)),
        [*_shown(outcome), "", f"Wrote {path}"],
        [*outcome.findings, *updated],
    )


@tool("lab.replay", Replays)
def replay_all(workspace: Workspace, given: inputs.Nothing) -> Report:
    """Run every saved scenario, and name the gates and bindings that none covers."""
    valid_pack = pack_in_work_tree(workspace).require()
    replayed = replay.replay(valid_pack)
    gates, bindings = scenarios.uncovered(valid_pack, [each.scenario for each in replayed])
    findings = [finding for each in replayed for finding in each.findings]
    for what, names in (("gate to pass", gates), ("binding to fire", bindings)):
        message = f"no scenario expects this {what}: {', '.join(names)}"
        if names:
            findings.append(Finding("uncovered", INFO, message))
    listed = [
        ReplayJson(
            name=each.name,
            description=each.scenario.description,
            ok=not has_error(each.findings),
            scenario=each.editable,
            version=each.version,
        )
        for each in replayed
    ]
    rows = [("pass" if s["ok"] else "fail", s["name"], s["description"]) for s in listed]
    body: list[Block] = [TextTable("", ("Result", "Scenario", ""), rows), ""] if rows else []
    return Report(
        Replays(scenarios=listed, uncovered_gates=gates, uncovered_bindings=bindings),
        [*body, f"Replayed {counted(len(rows), 'scenario')}."],
        findings,
        int(has_error(findings)),
        findings_are_the_result=True,
    )


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, str) and "\n" in data:
            return self.represent_scalar("tag:yaml.org,2002:str", data, style="|")
        return super().represent_data(data)


def _scenario(valid_pack: ValidPack, given: Scenario | str) -> Scenario:
    if isinstance(given, Scenario):
        return given
    saved = scenarios.saved_scenarios(valid_pack)
    return scenarios.read_scenario(valid_pack, saved[inputs.choice(given, saved, "saved scenario")])


def _refuse_if_edited(valid_pack: ValidPack, path: str, version: str) -> None:
    if scenarios.version_of(read_pack_file(valid_pack.files, path)) != version:
        message = "this file has changed since it was opened, so nothing was saved"
        hint = "Open it again, or save yours under another name."
        raise Refused("scenario-changed", message, hint, path=path)


def _simulated(outcome: scenarios.ScenarioOutcome) -> Simulated:
    result = outcome.result
    return Simulated(
        synthetic=True,
        mode=result.mode,
        lands=result.lands,
        gates=result.gates,
        bindings=result.bindings or [],
        effects=outcome.effects,
    )


def _shown(outcome: scenarios.ScenarioOutcome) -> list[Block]:
    result = outcome.result
    could = "could" if result.lands else "could not"
    verdict = f"The mission would be at the stage {result.mode}, and the change {could} land."
    gates = TextTable("", ("Gate", "State"), list(result.gates.items()))
    return [one_line(verdict), *(one_line(f"It {effect}") for effect in outcome.effects), gates]
