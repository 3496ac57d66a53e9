"""What a partial clone or an interrupted fetch has left on the remote. Looking never fetches."""

from collections.abc import Sequence

from brain.git.repository import Repository


def missing_objects(repo: Repository, *roots: str) -> list[str]:
    """Of these trees, or of these commits without their history."""
    if not (roots and repo.is_partial()):
        return []
    listed = repo.git("rev-list", "--objects", "--missing=print", "--no-walk", "--quiet", *roots)
    return [line[1:] for line in listed.text.split("\n") if line.startswith("?")]


def cut_short(repo: Repository, commits: Sequence[str]) -> list[str]:
    """Those that lack some of their files or history. What a ref reaches is whole."""
    options = ("--objects", "--quiet", *(["--missing=allow-promisor"] if repo.is_partial() else []))
    if not (commits and repo.git.attempt("rev-list", *options, *commits, "--not", "--all").code):
        return []
    return [c for c in commits if cut_short(repo, [c])] if len(commits) > 1 else list(commits)
