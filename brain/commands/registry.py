"""A command is declared once, on its function: `@tool` if agents may call it, else `@command`.

Its input, a dataclass, gives the options and the JSON schema. Its docstring gives the help: the
first sentence in a list of commands, and all of it in the manifest and over MCP.
"""

import importlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, NamedTuple, TypeVar

from brain.claims.model import acting_session
from brain.commands.support import cut_off
from brain.commands.support.access import GRANTED, OPEN
from brain.commands.support.report import Report
from brain.config.in_force import trusted_policy
from brain.config.upstream import Upstream
from brain.core.errors import BadInput, CannotEvaluate, Denied
from brain.core.findings import Finding
from brain.core.text import did_you_mean
from brain.gate import watch_list
from brain.git.repository import Repository
from brain.guardian.summary import summary_in
from brain.guardian.tool_names import TOOLS
from brain.setup.hooks import installation
from brain.workspace.workspace import Workspace

_TOOL_MODULES = dict.fromkeys(name.partition(".")[0] for name in TOOLS)
"""A tool's name starts with its module's, which is imported only when needed."""


Handler = TypeVar("Handler", bound=Callable[[Workspace, Any], Report])


Plain = TypeVar("Plain", bound=Callable[[Any], Report | None])


class Input:
    """The base of each command's input, a dataclass. Only JSON input needs pydantic to check it."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "use_attribute_docstrings": True}


class Command(NamedTuple):
    words: tuple[str, ...]
    description: str
    input: type[Any]
    run: Callable[[Any], Report | None]
    """None from a command that printed as it went."""
    module: str

    @property
    def summary(self) -> str:
        first = self.description.partition(". ")[0].removesuffix(".")
        return first[0].lower() + first[1:]


class Tool(NamedTuple):
    name: str
    description: str
    input: type[Any]
    output: type[Any]
    writes: bool
    """Whether any call may change the work tree or the ledger. A sync does: it sends the outbox."""
    access: str
    handler: Callable[[Workspace, Any], Report]

    def run(self, given: object, folder: str | None = None, *, offline: bool = False) -> Report:
        workspace = Workspace.open(folder)
        if offline:
            workspace.stay_offline()
        try:
            return self._run(workspace, given)
        except CannotEvaluate as error:
            if (
                offline
                or getattr(given, "no_sync", False)
                or not workspace.ledger.may_be_mended(error)
            ):
                raise
        return self._run(workspace, given)

    def call(
        self, arguments: Mapping[str, Any], folder: str | None = None, *, offline: bool = False
    ) -> Report:
        from brain.core.validation import shaped

        hint = f"`brain --manifest` has the input schema of {self.name}."
        return self.run(shaped(self.input, arguments, hint), folder, offline=offline)

    def _run(self, workspace: Workspace, given: object) -> Report:
        warnings = self._check_policy(workspace)
        try:
            report = self.handler(workspace, given)
        except Denied as error:
            raise cut_off.refusal(workspace.repo, error) from None
        finally:
            if self.writes:
                prepare_commits(workspace.repo)
        findings = cut_off.reworded(workspace.repo, [*warnings, *report.findings])
        return report._replace(findings=findings)

    def _check_policy(self, workspace: Workspace) -> list[Finding]:
        if self.access not in (OPEN, GRANTED) or not workspace.identity.session:
            return []
        session = acting_session(workspace.ledger.read(), workspace.identity.session)
        if session is None or not session.mission or self._is_left_free(workspace):
            return []

        from brain.commands import tool_guard  # it loads the guardian

        return tool_guard.check_session(workspace, self, session)

    def _is_left_free(self, workspace: Workspace) -> bool:
        """The usual case, told without loading the pack."""
        repo = workspace.repo
        tip = Upstream(repo, trusted_policy(repo, workspace.policy)).tip()
        summary = self.access == OPEN and summary_in(repo, tip)
        return bool(summary and self.name not in summary.named_tools)


_TOOLS: dict[str, Tool] = {}
COMMANDS: dict[tuple[str, ...], Command] = {}
"""Those whose modules have been imported. `cli/index.py` says which modules there are."""


def tool(
    name: str, output: type[Any], command: str = "", *, writes: bool = False, access: str = OPEN
) -> Callable[[Handler], Handler]:
    """`writes` unless it never pushes and changes no file: clients take the mark on trust."""

    def register(handler: Handler) -> Handler:
        given = handler.__annotations__["given"]
        _TOOLS[name] = made = Tool(name, _help(handler), given, output, writes, access, handler)
        _register([command] if command else [], handler, made.run)
        return handler

    return register


def command(*names: str, writes: bool = False) -> Callable[[Plain], Plain]:
    """One that only the command line offers. `writes` if it moves the ledger or the hooks."""

    def register(handler: Plain) -> Plain:
        def run(given: object) -> Report | None:
            report = handler(given)
            if writes:
                prepare_commits(Repository())
            return report

        _register(names, handler, run)
        return handler

    return register


def prepare_commits(repo: Repository) -> None:
    """Or the next commit in each worktree would have to start Python."""
    installation.note_wiring(repo)
    watch_list.refresh(repo)


def _register(
    names: Iterable[str], handler: Callable[..., object], run: Callable[[Any], Report | None]
) -> None:
    for words in (tuple(name.split()) for name in names):
        given = handler.__annotations__["given"]
        COMMANDS[words] = Command(words, _help(handler), given, run, handler.__module__)


def _help(handler: Callable[..., object]) -> str:
    return " ".join((handler.__doc__ or "").split())


def find_tool(name: str) -> Tool:
    if (module := name.partition(".")[0]) in _TOOL_MODULES:
        importlib.import_module(f"brain.commands.{module}")
    if name not in _TOOLS:
        guess = did_you_mean(name, (each.name for each in all_tools()))
        hint = f"{guess}`brain --manifest` lists the tools."
        raise BadInput("unknown-tool", f"there is no tool {name}", hint)
    return _TOOLS[name]


def all_tools() -> list[Tool]:
    for module in _TOOL_MODULES:
        importlib.import_module(f"brain.commands.{module}")
    return [_TOOLS[name] for name in sorted(_TOOLS)]
