"""Running a pack's saved scenarios against what each expects."""

from typing import Any, NamedTuple

from brain.core.errors import BadInput
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.text import shell_words
from brain.guardian import scenarios
from brain.guardian.packs import ValidPack, read_pack_file
from brain.guardian.scenarios import Expected, Scenario


class Replayed(NamedTuple):
    name: str
    scenario: Scenario
    findings: list[Finding]
    editable: dict[str, Any]
    """The scenario, or else what its file says."""
    version: str
    """Empty if saving `editable` would lose what the file says."""


def replay(valid_pack: ValidPack) -> list[Replayed]:
    saved = scenarios.saved_scenarios(valid_pack)
    return [_replay_one(valid_pack, name, path) for name, path in saved.items()]


def _replay_one(valid_pack: ValidPack, name: str, path: str) -> Replayed:
    data = b""
    try:
        data = read_pack_file(valid_pack.files, path)
        scenario = scenarios.parse_scenario(data, path)
    except BadInput as error:
        written = scenarios.as_written(data, path)
        version = scenarios.version_of(data) if written else ""
        return Replayed(name, Scenario(), error.findings, written, version)
    outcome = scenarios.dry_run(valid_pack, scenario)
    problems = scenarios.mismatches(scenario.expect, outcome.result)
    if scenario.expect == Expected():
        problems = ["it expects nothing, so it could never fail"]
    save = f"brain lab scenarios save {shell_words(name)}"
    hint = f"Mend the pack; or, if this is meant, run `{save}`."
    findings = [Finding("scenario-failed", ERROR, problem, hint, path) for problem in problems]
    # A scenario may be there to show that a binding's error blocks.
    others = (
        f._replace(severity=WARNING) if f.code == scenarios.MISSPELT else f  # it may have landed so
        for f in outcome.findings
        if f.code != "binding-error" or scenario.expect.lands is not False
    )
    findings += (f._replace(path=path) for f in others)
    editable = scenario.model_dump(exclude_defaults=True)
    return Replayed(name, scenario, findings, editable, scenarios.version_of(data))
