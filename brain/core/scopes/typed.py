"""From what a user types, relative to their folder, to what is stored, relative to the root."""

import os

from brain.core import limits
from brain.core.errors import BadInput
from brain.core.scopes.kinds import kind_of, split_part
from brain.core.scopes.scope import Scope


def repository_path(typed: str, root: str, folder: str) -> str:
    """A path with forward slashes, `.` for the root. It need not exist."""
    if not typed.strip() or "\0" in typed:
        problem = "the path holds a NUL" if typed.strip() else "the path is empty"
        raise BadInput("bad-scope", problem, "Name a file or folder, or `.` for all.")
    absolute = os.path.normpath(os.path.join(root, folder, typed.replace("\\", "/")))
    path = _beneath(root, absolute) or _beneath_through_links(root, absolute)
    if path is None or (typed[1:3] in (":\\", ":/") and not os.path.isabs(typed)):
        raise BadInput(
            "outside-repository",
            f"{typed} is outside the repository",
            f"Name a path inside {root}.",
        )
    if path.lower().split("/")[0] == ".git":
        raise BadInput("bad-scope", f"{typed} is git's own folder", "Name a path that git tracks.")
    return path


def typed_scope(typed: str, root: str, folder: str) -> Scope:
    limits.check_size(len(typed), limits.SCOPE_BYTES, "the scope")
    is_a_name = "#" in typed and os.path.lexists(os.path.join(root, folder, typed))
    typed_path, title = (typed, None) if is_a_name else split_part(typed)
    path = _follow_folder_links(root, repository_path(typed_path, root, folder))
    if title is None:
        _refuse_section_of_other_file(root, path)
        is_folder = typed_path.endswith(("/", "\\")) or os.path.isdir(os.path.join(root, path))
        return Scope.of_path(f"{path}/" if is_folder and path != "." else path)
    scope = Scope.parse(f"{path}#{title}")
    if not title or scope.is_glob:
        raise BadInput(
            "bad-scope",
            f"{typed} does not name one part of one file",
            "Write a section as docs/plan.md#Backend, and a definition as src/auth.py#Login.check.",
        )
    return scope


def real_scope(scope: Scope, root: str) -> Scope:
    """Where a scope that names a link leads, since an edit through the link lands there."""
    if scope.part and os.path.lexists(os.path.join(root, scope.text)):
        scope = Scope.of_path(scope.text)
    path, title = split_part(scope.text) if scope.part else (scope.text, None)
    real = _beneath_through_links(root, os.path.join(root, path))
    if real is None or real == path.rstrip("/") or real.lower().split("/")[0] == ".git":
        return scope
    if title is not None:
        return Scope.parse(f"{real}#{title}") if kind_of(real) else Scope.parse(real)
    return Scope.of_path(f"{real}/" if path.endswith("/") and real != "." else real)


def _beneath(root: str, absolute: str) -> str | None:
    if absolute == root:
        return "."
    start = os.path.join(root, "")
    return absolute[len(start) :].replace(os.sep, "/") if absolute.startswith(start) else None


def _beneath_through_links(root: str, absolute: str) -> str | None:
    return _beneath(os.path.realpath(root), os.path.realpath(absolute))


def _follow_folder_links(root: str, path: str) -> str:
    """Git records a file under its real folder, so a claim through a link must name that."""
    parent, _, name = path.rpartition("/")
    real = _beneath_through_links(root, os.path.join(root, parent))
    if not parent or real is None:
        return path
    return name if real == "." else f"{real}/{name}"


def _refuse_section_of_other_file(root: str, path: str) -> None:
    before, mark, _ = path.partition("#")
    file = before.rstrip()
    if mark and os.path.isfile(f"{root}/{file}") and not os.path.lexists(f"{root}/{path}"):
        raise BadInput(
            "bad-scope",
            f"{file} is not Markdown, nor in a language whose definitions can be claimed",
            "Claim the whole file.",
        )
