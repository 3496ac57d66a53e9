"""Ancestry, and the commits of a range with what each one changes."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from brain.core.changes import Change
from brain.git.diffs import RAW_FORMAT, parse_change
from brain.git.process import failure, to_bytes
from brain.git.repository import Repository

_TRAILER = "%(trailers:key={},valueonly,unfold,separator=%x09)"
_HEADER = "%n".join(
    ["%H%n%P%n%at%n%ct%n%f", *map(_TRAILER.format, ("Brain-Session", "Brain-Mission"))]
)


class Commit(NamedTuple):
    oid: str
    parents: tuple[str, ...]
    authored_at: int
    committed_at: int
    session: str
    changes: dict[str, Change]
    """Against its parent; empty for a merge."""
    mission: str = ""
    subject: str = ""
    """As git would spell it in a file name."""


def is_ancestor(repo: Repository, ancestor: str, descendant: str) -> bool:
    """Of two commit ids."""
    if ancestor == descendant:
        return True
    known: dict[tuple[str, str], bool] = _memory(repo, "ancestry")
    if (ancestor, descendant) not in known:
        result = repo.git.attempt("merge-base", "--is-ancestor", ancestor, descendant)
        if result.code > 1:
            raise failure("merge-base", result)
        known[ancestor, descendant] = result.code == 0
    return known[ancestor, descendant]


def merge_base(repo: Repository, one: str | None, *others: str) -> str | None:
    """With several others, as if they had been merged."""
    if one is None or one in others:
        return one
    known: dict[tuple[str, ...], str | None] = _memory(repo, "merge-bases")
    if (one, *others) not in known:
        result = repo.git.attempt("merge-base", one, *others)
        if result.code > 1:
            raise failure("merge-base", result)
        known[one, *others] = result.text or None
    return known[one, *others]


def revisions(repo: Repository, *selection: str, paths: Sequence[str] = ()) -> list[str]:
    """The ids that `git rev-list` selects, newest first."""
    return repo.git("rev-list", *selection, "--", *paths).text.split()


def dates(repo: Repository, commits: Iterable[str]) -> dict[str, int]:
    """When each was committed."""
    listed = "".join(f"{commit}\n" for commit in commits).encode()
    lines = (
        repo.git("rev-list", "--no-walk", "--timestamp", "--stdin", stdin=listed).text
        if listed
        else ""
    )
    return {commit: int(date) for date, commit in map(str.split, lines.splitlines())}


def nearest(repo: Repository, tip: str, starts: Sequence[str | None]) -> str | None:
    """The branch that lacks the fewest of its commits; among equals, the first."""
    if len(starts) == 1 or starts[0] is None:
        return starts[0]
    return min(starts, key=lambda start: len(revisions(repo, tip, f"^{start}")))


def reaching(
    repo: Repository, tips: Iterable[str], beyond: str, texts: Sequence[str], folder: str
) -> set[str]:
    """The commits that lead, short of `beyond`, to one that has a text or changes the folder."""
    walk = "".join(f"{each}\n" for each in [*tips, f"^{beyond}"]).encode()

    def select(*options: str) -> list[str]:
        return repo.git("rev-list", "--stdin", *options, stdin=walk).text.splitlines()

    found = {*select("--fixed-strings", *(f"--grep={text}" for text in texts))}
    found |= {*select("--full-history", "--", folder)}
    for commit, *parents in map(str.split, select("--parents", "--topo-order", "--reverse")):
        found |= {commit} if found.intersection(parents) else set()
    return found


def messages(repo: Repository, *selection: str) -> list[str]:
    options = ("--no-commit-header", "--encoding=UTF-8", "--format=%x00%B")
    return repo.git("rev-list", *options, *selection, "--").text.split("\0")[1:]


def describe(repo: Repository, oids: Sequence[str]) -> list[Commit]:
    """Plumbing only, so that no `log.*` or `diff.*` setting can hide a change."""
    if not oids:
        return []
    output = repo.git(
        "diff-tree",
        "--stdin",
        "-r",
        "--root",
        "--always",
        *RAW_FORMAT,
        f"--format={_HEADER}",
        stdin=to_bytes("\n".join(oids) + "\n"),
    )
    commits: list[Commit] = []
    fields = iter(output.text.split("\0"))
    for field in fields:
        if field.lstrip("\n").startswith(":"):
            change = parse_change(field, next(fields))
            commits[-1].changes[change.path] = change
        elif field.strip():
            oid, parents, authored, committed, subject, *labels = field.lstrip("\n").split("\n")
            session, mission = (label.strip().rpartition("\t")[2] for label in labels[:2])
            dates = int(authored or 0), int(committed or 0)
            commits.append(
                Commit(oid, tuple(parents.split()), *dates, session, {}, mission, subject)
            )
    return commits


def _memory(repo: Repository, name: str) -> dict[Any, Any]:
    """A shallow clone may be deepened meanwhile."""
    return {} if repo.is_shallow() else repo.memory.setdefault(name, {})
