"""What the file on disk says of a section or a definition that is about to be claimed."""

import os

from brain.core import files
from brain.core.encoding import encoding_warnings
from brain.core.findings import WARNING, Finding
from brain.core.scopes.kinds import check_size, kind_of, outline_of, split_part
from brain.core.scopes.scope import Scope
from brain.core.text import did_you_mean
from brain.workspace.workspace import Workspace


def as_claimable(workspace: Workspace, scope: Scope) -> Scope:
    """The whole file, if its parts cannot be found."""
    path = split_part(scope.text)[0]
    is_whole = scope.part and outline_of(_read(workspace, path) or b"", path).problem
    return Scope.parse(path) if is_whole else scope


def relatives_of(workspace: Workspace, scope: Scope) -> tuple[str, ...]:
    path = split_part(scope.text)[0]
    return outline_of(_read(workspace, path) or b"", path).relatives_of(scope.part)


def warnings_about(workspace: Workspace, scope: Scope) -> list[Finding]:
    path, title = split_part(scope.text)
    if not (scope.part and (kind := kind_of(path))):
        return []
    data = _read(workspace, path)
    outline, findings = outline_of(data or b"", path), encoding_warnings(data or b"", path)
    if outline.problem:
        reason, hint = outline.problem.args
        message = f"all of {path} is claimed instead of {title}, since {reason}"
        findings.append(Finding("whole-file-claimed", WARNING, message, hint))
    elif data is not None and not outline.text_of(scope.part):
        guess = did_you_mean(str(title), (part.title for part in outline.parts))
        if inner := [p.title for p in outline.parts if p.key.endswith(f".{scope.part}")]:
            guess = f"Did you mean {inner[0]}?"
        message = f"{path} has no {kind.noun} {title!r} yet"
        findings.append(Finding("no-such-section", WARNING, message, guess.strip()))
    return findings


def _read(workspace: Workspace, path: str) -> bytes | None:
    if not os.path.isfile(file := os.path.join(workspace.repo.root, path)):
        return None
    check_size(os.path.getsize(file), path)
    return files.read_bounded(file)
