"""What git itself would make of a merge or a cherry-pick. No ref, index or file is touched."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from brain.core.changes import Version
from brain.core.files import scratch_folder, write_atomically
from brain.core.records import EMPTY
from brain.git.process import failure, to_bytes
from brain.git.repository import Repository

_NO_REF = b"refs/brain/scratch"
"""It is reset before the import ends, and so is never written."""
# Fixed, so that asking twice writes no second object.
_SCRATCH_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "git-brain"), ("EMAIL", "-"), ("DATE", "@1000000000 +0000"))
}


Stages = tuple[Version | None, Version | None, Version | None]
"""Of a path that conflicts: the base's version, ours and theirs."""


class Merge(NamedTuple):
    tree: str
    conflicts: frozenset[str]
    stages: Mapping[str, Stages] = EMPTY
    is_clean: bool = False
    """A folder that was renamed in two ways conflicts with no path named."""


def merge(repo: Repository, ours: str, theirs: str) -> Merge:
    result = repo.git.attempt(*_outside(repo), "--allow-unrelated-histories", "-z", ours, theirs)
    tree, *entries = result.text.split("\0")
    if result.code > 1 or not tree:
        raise failure("merge-tree", result)
    return _read(tree, entries, is_clean=not result.code)


def merge_each(repo: Repository, pairs: Sequence[tuple[str, str]]) -> list[Merge]:
    if not pairs:
        return []
    lines = "".join(f"{one} {other}\n" for one, other in pairs).encode()
    batch = repo.git.attempt(*_outside(repo), "--stdin", stdin=lines)
    if batch.code:  # git 2.38 has no --stdin, and one unrelated pair fails them all
        return [merge(repo, one, other) for one, other in pairs]
    records = (record.split("\0") for record in batch.text.split("\0\0")[: len(pairs)])
    return [_read(tree, entries, is_clean=status == "1") for status, tree, *entries in records]


def unmerged(repo: Repository) -> dict[str, Stages]:
    """The conflicts in the worktree's own index."""
    return _by_path(repo.git("ls-files", "--unmerged", "-z").text.split("\0"))


def _read(tree: str, entries: Iterable[str], *, is_clean: bool) -> Merge:
    stages = _by_path(entries)
    return Merge(tree, frozenset(stages), stages, is_clean)


def _by_path(entries: Iterable[str]) -> dict[str, Stages]:
    found: dict[str, dict[str, Version]] = {}
    for details, _, path in (entry.partition("\t") for entry in entries if entry):
        mode, oid, stage = details.split(" ")
        found.setdefault(path, {})[stage] = Version(mode, oid)
    return {path: (each.get("1"), each.get("2"), each.get("3")) for path, each in found.items()}


def merge_all(repo: Repository, parents: Sequence[str]) -> Merge:
    merged = merge(repo, parents[0], parents[1])
    for count in range(2, len(parents)):
        so_far = scratch_commit(repo, merged.tree, parents[:count])
        step = merge(repo, so_far, parents[count])
        merged = Merge(step.tree, merged.conflicts | step.conflicts)
    return merged


def pick(repo: Repository, onto: str, commit: str, parent: str) -> Merge:
    # Before git 2.40, the only way to choose the merge base is to make it a parent.
    return merge(repo, scratch_commit(repo, f"{onto}^{{tree}}", [parent]), commit)


def commit_with(
    repo: Repository, parents: Sequence[str], files: Mapping[str, Version | None]
) -> str:
    """A commit that no ref names, to merge with: the first parent's tree with those files."""
    stream = [b"commit %b\nmark :1\ncommitter git-brain <-> 0 +0000\ndata 0\n" % _NO_REF]
    stream += [f"{'merge' if n else 'from'} {oid}\n".encode() for n, oid in enumerate(parents)]
    for path, version in sorted(files.items(), key=lambda item: item[1] is not None):
        name = b'"%b"' % b"".join(b"\\%03o" % byte for byte in to_bytes(path))
        if version is None:
            stream.append(b"D %b\n" % name)
        elif (data := repo.objects.in_memory.get(version.oid)) is None:
            stream.append(b"M %b %b %b\n" % (version.mode.encode(), version.oid.encode(), name))
        else:
            header = b"M %b inline %b\ndata %d\n" % (version.mode.encode(), name, len(data))
            stream += [header, data, b"\n"]
    stream.append(b"\nget-mark :1\nreset %b\n\ndone\n" % _NO_REF)
    return repo.git("fast-import", "--quiet", "--done", stdin=b"".join(stream)).text


def union(repo: Repository, texts: Sequence[bytes]) -> bytes:
    """What the attribute `merge=union` makes of ours, the base and theirs."""
    with scratch_folder() as folder:
        names = [f"{folder}/{number}" for number in range(len(texts))]
        for name, text in zip(names, texts, strict=True):
            write_atomically(name, text)
        return repo.git("merge-file", "--union", "--stdout", *names).out


def _outside(repo: Repository) -> tuple[str, ...]:
    """The work tree's attributes could make any merge clean, and a change never judges itself."""
    place = ("-C", repo.git_dir, "--work-tree=.")
    return (*place, "merge-tree", "--write-tree", "--no-messages")


def scratch_commit(repo: Repository, tree: str, parents: Sequence[str]) -> str:
    options = [word for parent in parents for word in ("-p", parent)]
    return repo.git(
        "commit-tree", "--no-gpg-sign", "-m", "scratch", *options, tree, env=_SCRATCH_AUTHOR
    ).text
