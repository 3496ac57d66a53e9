"""The ways in which a workflow that runs the check can leave a green result that is wrong."""

import re
from collections.abc import Iterator
from typing import Any

from brain.core.encoding import decode_leniently
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.core.records import Json, field
from brain.core.yaml_nodes import parse_yaml
from brain.git.files import Files
from brain.github.workflows import PULL_REQUEST_TYPES

_RUNS_THE_CHECK = r"(?m)^[^#\n]*(/actions/check(?![\w-])|brain check )"
_EVENTS = ("pull_request", "pull_request_target")
_ALWAYS = r"(\$\{\{)?(always\(\)|!cancelled\(\))(\}\})?"
_BASE_OF_THE_EVENT = r"(?i)base_ref|pull_request\.base"


class CheckWorkflow:
    def __init__(self, files: Files, path: str) -> None:
        self.path = path
        self._content: object = None
        self._syntax_errors: list[Finding] = []
        try:
            self._content = parse_yaml(decode_leniently(files.read(path)), path).plain()
        except BadInput as error:
            self._syntax_errors = [error.finding._replace(severity=WARNING)]
        self._triggers = _as_mapping(_as_mapping(self._content).get("on"))

    @property
    def sees_pull_requests(self) -> bool:
        """One that is called may: its caller has the triggers."""
        return any(event in self._triggers for event in (*_EVENTS, "workflow_call"))

    @property
    def sees_merge_queues(self) -> bool:
        return any(event in self._triggers for event in ("merge_group", "workflow_call"))

    def findings(self) -> Iterator[Finding]:
        yield from self._syntax_errors
        if not self.sees_pull_requests:
            return
        events = [event for event in _EVENTS if event in self._triggers]
        types = (_as_mapping(_as_mapping(self._triggers[event]).get("types")) for event in events)
        if events and not any("edited" in listed for listed in types):
            yield self._warning(
                "workflow-outdated",
                "this does not run when a pull request's base is changed, so an old green stays",
                f"Under `on:`, write `{events[0]}: {{types: {PULL_REQUEST_TYPES}}}`. Give the job "
                "`pull-requests: read`, let `uses:` name this release of git-brain or a later "
                "one, and land that.",
            )
        for name, job in field(self._content, "jobs", dict).items():
            for step in field(job, "steps", list):
                if re.search(_RUNS_THE_CHECK, field(step, "uses", str) or field(step, "run", str)):
                    yield from self._check_step(name, job, step)

    def _check_step(self, name: str, job: Json, step: Json) -> Iterator[Finding]:
        if keys := _ways_to_skip(job, step):
            yield self._warning(
                "check-can-be-skipped",
                f"the job {name} can pass without a verdict, since a skipped check counts as green",
                f"Remove {' and '.join(f'`{key}:`' for key in keys)} from the job and its check.",
            )
        command = field(step, "run", str)
        base = f"{command} {field(step, 'env', dict)}" if command else _input(step, "base")
        if re.search(_BASE_OF_THE_EVENT, base) and "--pull-request" not in command:
            yield self._warning(
                "workflow-outdated",
                f"the job {name} takes the base from its event, which a re-run repeats unchanged",
                "Add `--pull-request NUMBER` to the command, and GITHUB_TOKEN to its environment."
                if command
                else "Remove `base:`. The action then asks for the pull request's present base.",
            )

    def _warning(self, code: str, message: str, hint: str) -> Finding:
        return Finding(code, WARNING, message, hint, self.path)


def _ways_to_skip(job: Json, step: Json) -> list[str]:
    conditions = [field(part, "if", str).replace(" ", "") for part in (job, step)]
    ways = {
        "if": any(each and not re.fullmatch(_ALWAYS, each) for each in conditions),
        "needs": job.get("needs") and not re.fullmatch(_ALWAYS, conditions[0]),
        "continue-on-error": field(step, "continue-on-error", str).lower() not in ("", "false"),
    }
    return [key for key, is_open in ways.items() if is_open]


def _input(step: Json, name: str) -> str:
    return field(field(step, "with", dict), name, str)


def _as_mapping(value: Any) -> Json:
    """Events and their types may be written as one name, a list, or a mapping."""
    if isinstance(value, dict):
        return value
    names = value if isinstance(value, list) else [value]
    return {name: None for name in names if isinstance(name, str)}


def check_workflows(files: Files) -> list[str]:
    paths = (p for p in files.beneath(".github/workflows/") if p.endswith((".yml", ".yaml")))
    return [p for p in paths if re.search(_RUNS_THE_CHECK, decode_leniently(files.read(p)))]
