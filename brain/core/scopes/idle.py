"""Text that is natural to write for a scope, and that would protect nothing."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from brain.core.findings import WARNING, Finding
from brain.core.scopes.kinds import split_part
from brain.core.scopes.scope import Scope, anchors_of, path_key

LITERAL, UNMATCHED = "literal-scope", "glob-matches-nothing"
_FOREIGN_SYNTAX = (
    (r"\[.*\]\(.*\)", "a Markdown link is not followed"),
    (r"\{.*(,|\.\.).*\}", "braces list no alternatives"),
    (r"\[.+\]", "brackets are no character class"),
    (r"^!|/!|^:[!^(]", "nothing can be excluded"),
    (r"[,;|\n]|(\.\w+|/) +\S.*(\.\w+|/|\*)$", "a scope is one path or glob, and no list"),
    (r":\d+([-:]\d+)?$", "there are no line ranges"),
    (r"^\^|\$$|\.[*+]\W", "a scope is no regular expression"),
    (r"^(~|\$\{?\w+\}?)/", "no home folder or variable is filled in"),
    (r"""^([`'"]).*\1$""", "the quotes are part of it"),
)


def misreading(text: str, exists: Callable[[str], bool]) -> Finding | None:
    """A file or folder that really has such a name is that file, as `app/[id]/` often is."""
    path = split_part(text)[0]
    if exists(text) or exists(path):
        return None
    folders = (path[: slash.end()] for slash in re.finditer("/", path))
    unknown = path.removeprefix(max(filter(exists, folders), key=len, default=""))
    for pattern, reason in _FOREIGN_SYNTAX:
        if re.search(pattern, unknown):
            hint = "If that is not its name, give each path by itself, or globs with *, ? and **."
            return Finding(LITERAL, WARNING, f"{text} is taken as a file name: {reason}", hint)
    return None


def idle_globs(globs: Iterable[str], paths: Sequence[str]) -> Iterator[tuple[str, Finding]]:
    """For a list that protects whole files: each glob that does not do what it seems to."""
    keys = [path_key(path) for path in paths]

    def exists(name: str) -> bool:
        wanted = path_key(name).rstrip("/")
        return any(wanted in anchors_of(key) for key in keys if key.startswith(wanted))

    for glob in globs:
        scope = Scope.parse(glob)
        # Substring tests spare nearly every path the much slower glob.
        candidates = keys
        for literal in set(re.findall(r"[^*?/]+", scope.path)):
            candidates = [key for key in candidates if literal in key]
        if not any(scope.covers(key) for key in candidates):
            yield glob, _unmatched(glob, misreading(glob, exists))
        elif scope.part:
            message = f"{glob} covers all of {split_part(glob)[0]}: a section counts for nothing"
            hint = "Name the file alone, or move that section to a file of its own."
            yield glob, Finding("section-ignored", WARNING, message, hint)


def idle_invariants(invariants: Iterable[str], paths: Sequence[str], policy: str) -> list[Finding]:
    return [
        finding._replace(message=f"under `invariants`, {finding.message}", path=policy)
        for _, finding in idle_globs(invariants, paths)
    ]


def _unmatched(glob: str, misread: Finding | None) -> Finding:
    if misread:
        return misread._replace(code=UNMATCHED, message=f"{misread.message}. No file matches it")
    hint = "Unless it is for files to come, check that it starts at the repository's root."
    return Finding(UNMATCHED, WARNING, f"no tracked file matches {glob}", hint)
