"""Each operation is declared once: a name, a typed input and output, and a function."""

import importlib
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple, TypeVar

from brain.claims.model import SESSIONS
from brain.claims.workspace import Workspace
from brain.core.errors import BadInput, CannotEvaluate
from brain.core.findings import Finding
from brain.core.text import did_you_mean
from brain.git.upstream import Upstream, trusted_policy
from brain.guardian.summary import summary_in
from brain.tools.report import Report
from brain.tools.vocabulary import vocabulary

_MODULES = (
    "claims",
    "context",
    "decisions",
    "lab",
    "ledger",
    "mission",
    "mission_control",
    "mission_guardian",
    "sessions",
    "signals",
    "task",
)
"""A tool's name starts with its module's, which is imported only when needed."""

# How a pack's tool policy bears on a tool, for a session that is on a mission.
ALWAYS = "always"
OPEN = "open"
"""Free, unless the pack grants it to anyone: then it is only theirs."""
GRANTED = "granted"
OWN_CHECK = "own-check"
"""Granted; the tool asks the policy itself, since its input may name the mission."""
LEADERS = "leaders"
"""Like OWN_CHECK, and a pack may grant it to nobody but a leader."""

Handler = TypeVar("Handler", bound=Callable[[Workspace, Any], Report])


class Input:
    """The base of each tool's input, a dataclass. Only JSON input needs pydantic to check it."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "use_attribute_docstrings": True}


class Tool(NamedTuple):
    name: str
    description: str
    input: type[Any]
    output: type[Any]
    writes: bool
    """Whether any call may change the work tree or the ledger. A sync does: it sends the outbox."""
    access: str
    handler: Callable[[Workspace, Any], Report]

    def run(self, given: object) -> Report:
        workspace = Workspace.open()
        try:
            return self._run(workspace, given)
        except CannotEvaluate as error:
            if getattr(given, "no_sync", False) or not workspace.ledger.may_be_mended(error):
                raise
        return self._run(workspace, given)

    def call(self, arguments: Mapping[str, Any]) -> Report:
        from brain.core.validation import shaped

        hint = f"`brain --manifest` has the input schema of {self.name}."
        return self.run(shaped(self.input, arguments, hint))

    def _run(self, workspace: Workspace, given: object) -> Report:
        warnings = self._check_policy(workspace)
        report = self.handler(workspace, given)
        return report._replace(findings=[*warnings, *report.findings])

    def _check_policy(self, workspace: Workspace) -> list[Finding]:
        if self.access not in (OPEN, GRANTED) or not workspace.identity.session:
            return []
        session = workspace.ledger.read()[SESSIONS].get(workspace.identity.session)
        if session is None or not session.mission or self._is_left_free(workspace):
            return []

        from brain.tools.guard import check_session

        return check_session(workspace, self, session)

    def _is_left_free(self, workspace: Workspace) -> bool:
        """The usual case, told without loading the pack."""
        repo = workspace.repo
        tip = Upstream(repo, trusted_policy(repo, workspace.policy)).tip()
        summary = self.access == OPEN and summary_in(repo, tip, vocabulary)
        return bool(summary and self.name not in summary.named_tools)


_TOOLS: dict[str, Tool] = {}


def tool(
    name: str, output: type[Any], *, writes: bool = False, access: str = OPEN
) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        description = " ".join((handler.__doc__ or "").split())
        given = handler.__annotations__["given"]
        _TOOLS[name] = Tool(name, description, given, output, writes, access, handler)
        return handler

    return register


def find_tool(name: str) -> Tool:
    if (module := name.partition(".")[0]) in _MODULES:
        importlib.import_module(f"brain.tools.{module}")
    if name not in _TOOLS:
        guess = did_you_mean(name, (each.name for each in all_tools()))
        hint = f"{guess}`brain --manifest` lists the tools."
        raise BadInput("unknown-tool", f"there is no tool {name}", hint)
    return _TOOLS[name]


def all_tools() -> list[Tool]:
    for module in _MODULES:
        importlib.import_module(f"brain.tools.{module}")
    return [_TOOLS[name] for name in sorted(_TOOLS)]
