"""Checking what was typed, before anything is written."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input
from brain.config.policy import DEFAULT_MODE, MAX_TTL
from brain.core import limits, times
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.core.scopes.idle import misreading
from brain.core.scopes.kinds import split_part
from brain.core.scopes.scope import Scope
from brain.core.scopes.typed import real_scope, typed_scope
from brain.core.text import did_you_mean, near_miss
from brain.workspace.workspace import Workspace

NoSync = Annotated[bool, Option("do not contact the remote")]
ModeOption = Annotated[str | None, Option("the session's mode (default prod)", "M")]
Intent = Annotated[str, Option("why; other sessions see it", "TEXT")]
Limit = Annotated[int, Option("default 50", "N", short="-n")]
_WHICH_MISSION = "default: the session's, or the one that the branch's commits name"
MissionOption = Annotated[str | None, Option(_WHICH_MISSION, "ID")]
MissionArgument = Annotated[str | None, Argument(_WHICH_MISSION, "ID")]


@dataclass
class Nothing(Input):
    pass


def scopes(workspace: Workspace, typed: Iterable[str]) -> list[Scope]:
    return [typed_scope(text, workspace.repo.root, workspace.repo.prefix) for text in typed]


def literal_scopes(workspace: Workspace, texts: Iterable[str]) -> list[Finding]:
    return list(filter(None, (misreading(text, partial(exists, workspace)) for text in texts)))


def exists(workspace: Workspace, path: str) -> bool:
    return os.path.lexists(os.path.join(workspace.repo.root, path))


def scopes_by_every_name(workspace: Workspace, typed: Iterable[str]) -> list[Scope]:
    """A link stands for what it leads to. Named bare, it also stands for itself, to be changed."""
    root, found = workspace.repo.root, []
    for text in typed:
        (scope,) = scopes(workspace, [text])
        found.append(real_scope(scope, root))
        if not (scope.part or text.endswith(("/", "\\"))):
            found.append(scope)
    return list(dict.fromkeys(found))


def misread_scopes(
    workspace: Workspace, wanted: Sequence[Scope], redo: str = "release it and claim"
) -> Iterator[Finding]:
    """Natural to type, and they would name nothing."""
    repo = workspace.repo
    yield from literal_scopes(workspace, (scope.text for scope in wanted))
    for scope in (scope for scope in wanted if not exists(workspace, scope.text)):
        typed = scope.text.removeprefix(repo.prefix)
        top = split_part(typed)[0].partition("/")[0]
        if (
            typed != scope.text
            and exists(workspace, top)
            and not exists(workspace, repo.prefix + top)
        ):
            message = f"{typed} is taken from the current folder, as {scope.text}"
            hint = f"If you meant it from the root, {redo} it there."
            yield Finding("relative-scope", WARNING, message, hint)


def misspelt_mode(workspace: Workspace, typed: str) -> list[Finding]:
    """With no modes declared, any name is one."""
    policy = workspace.policy
    known = {*policy.priority, *policy.modes, DEFAULT_MODE}
    if typed in known or not (meant := near_miss(typed, known, cutoff=0.6)):
        return []
    message = f"the mode {typed} is not in `priority`, so it ranks last in a contest"
    return [Finding("unranked-mode", WARNING, message, f"Did you mean `--mode {meant}`?")]


def ttl(typed: str) -> float:
    seconds = times.parse_duration(typed)
    if seconds > MAX_TTL:
        hint = "Use 8h or less: committing renews a claim, and so does `brain renew`."
        raise BadInput("bad-duration", f"--ttl {typed} is over the limit of 8h", hint)
    return seconds


def mode(workspace: Workspace, typed: str | None) -> str:
    return "" if typed is None else workspace.policy.known_mode(typed)


def choice(typed: str, options: Collection[str], what: str) -> str:
    if typed not in options:
        hint = f"{did_you_mean(typed, options)}Use one of: {', '.join(options)}."
        raise BadInput("usage", f"there is no {what} {typed}", hint)
    return typed


def count(typed: int) -> int:
    if typed < 1:
        raise BadInput("usage", f"the limit cannot be {typed}", "Use a whole number above 0.")
    return min(typed, sys.maxsize)


def text(typed: str, what: str, *, required: bool = False) -> str:
    limits.check_message(typed, what)
    if required and not typed.strip():
        raise BadInput("usage", f"{what} is empty", "Put some text in it.")
    return typed
