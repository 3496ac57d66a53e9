"""What git itself would make of a merge or a cherry-pick. No ref, index or file is touched."""

from collections.abc import Sequence
from typing import NamedTuple

from brain.git.process import failure
from brain.git.repository import Repository

# Fixed, so that asking twice writes no second object.
_SCRATCH_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "git-brain"), ("EMAIL", "-"), ("DATE", "@1000000000 +0000"))
}


class Merge(NamedTuple):
    tree: str
    conflicts: frozenset[str]


def merge(repo: Repository, ours: str, theirs: str) -> Merge:
    result = repo.git.attempt(
        "merge-tree",
        "--write-tree",
        "--allow-unrelated-histories",
        "--name-only",
        "--no-messages",
        "-z",
        ours,
        theirs,
    )
    tree, *conflicts = result.text.split("\0")
    if result.code > 1 or not tree:
        raise failure("merge-tree", result)
    return Merge(tree, frozenset(filter(None, conflicts)))


def conflicts_of(repo: Repository, pairs: Sequence[tuple[str, str]]) -> list[frozenset[str]]:
    """For each pair of commits, the paths that would conflict."""
    if not pairs:
        return []
    lines = "".join(f"{one} {other}\n" for one, other in pairs).encode()
    batch = repo.git.attempt("merge-tree", "--stdin", "--name-only", "--no-messages", stdin=lines)
    if batch.code:  # git 2.38 has no --stdin, and one unrelated pair fails them all
        return [merge(repo, one, other).conflicts for one, other in pairs]
    return [frozenset(record.split("\0")[2:]) for record in batch.text.split("\0\0")[: len(pairs)]]


def merge_all(repo: Repository, parents: Sequence[str]) -> Merge:
    merged = merge(repo, parents[0], parents[1])
    for count in range(2, len(parents)):
        so_far = _scratch_commit(repo, merged.tree, parents[:count])
        step = merge(repo, so_far, parents[count])
        merged = Merge(step.tree, merged.conflicts | step.conflicts)
    return merged


def pick(repo: Repository, onto: str, commit: str, parent: str) -> Merge:
    # Before git 2.40, the only way to choose the merge base is to make it a parent.
    return merge(repo, _scratch_commit(repo, f"{onto}^{{tree}}", [parent]), commit)


def _scratch_commit(repo: Repository, tree: str, parents: Sequence[str]) -> str:
    options = [word for parent in parents for word in ("-p", parent)]
    return repo.git(
        "commit-tree", "--no-gpg-sign", "-m", "scratch", *options, tree, env=_SCRATCH_AUTHOR
    ).text
