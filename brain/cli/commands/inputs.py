"""Checking what was typed, before anything is written."""

import os
import re
from collections.abc import Iterable

from brain.claims.workspace import Workspace
from brain.core import clock, limits
from brain.core.errors import BadInput
from brain.core.findings import WARNING, Finding
from brain.core.paths import typed_scope
from brain.core.policy import MAX_TTL
from brain.core.scopes import Scope


def scopes(workspace: Workspace, typed: Iterable[str]) -> list[Scope]:
    return [typed_scope(text, workspace.repo.root, workspace.repo.prefix) for text in typed]


def misread_scopes(workspace: Workspace, wanted: Iterable[Scope]) -> list[Finding]:
    """Line ranges and braces are natural to type, and would protect nothing."""
    return [
        Finding(
            "literal-scope",
            WARNING,
            f"{scope.text} is taken as a file name: there are no line ranges and no braces",
            "If that is not its name, release it and claim whole files, or globs with *, ? and **.",
        )
        for scope in wanted
        if re.search(r":\d+([-:]\d+)?$|\{.*,.*\}", scope.path)
        and not os.path.lexists(os.path.join(workspace.repo.root, scope.text))
    ]


def ttl(typed: str) -> float:
    seconds = clock.parse_duration(typed)
    if seconds > MAX_TTL:
        hint = "Use 8h or less: committing renews a claim, and so does `brain renew`."
        raise BadInput("bad-duration", f"--ttl {typed} is over the limit of 8h", hint)
    return seconds


def mode(workspace: Workspace, typed: str | None) -> str:
    return "" if typed is None else workspace.policy.known_mode(typed)


def text(typed: str, what: str, *, required: bool = False) -> str:
    limits.check_message(typed, what)
    if required and not typed.strip():
        raise BadInput("usage", f"{what} is empty", "Put some text in it.")
    return typed
