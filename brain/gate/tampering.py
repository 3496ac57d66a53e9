"""Tampered entries wherever agents would read them: on the default branch, and in each worktree."""

import contextlib
import os
from collections.abc import Iterable, Iterator

from typing_extensions import TypedDict

from brain.config import policy_files
from brain.context.entries import TAMPERED
from brain.context.layout import is_seal, seal_path, skills_over
from brain.context.newcomers import in_work_tree
from brain.context.review import difference
from brain.context.sealed import entries_importing, importers, sealed_paths
from brain.context.verifier import EntryVerifier
from brain.core.errors import BadInput, BrainError
from brain.decisions.excerpts import excerpt_from
from brain.git import cache, graph
from brain.git.files import CommitFiles
from brain.git.repository import Repository
from brain.git.worktree import WorkTreeFiles
from brain.workspace.workspace import Workspace

_MOST_SHOWN = 20


class TamperedJson(TypedDict):
    path: str
    where: str
    problem: str
    difference: str


def find_tampering(workspace: Workspace) -> list[TamperedJson]:
    repo, tip, signers = workspace.repo, workspace.upstream.tip(), workspace.signers
    folder = policy_files.folder_or_default(repo, tip or repo.head())

    def on_the_default_branch() -> list[TamperedJson]:
        verifier = EntryVerifier(CommitFiles(repo, tip), folder, lambda: signers)
        where = workspace.upstream.label
        return list(_among(repo, verifier, verifier.files.beneath(""), where, tip))

    key = (tip, signers.text if signers else "")
    found = cache.remembered(repo, "tampering", key, on_the_default_branch)
    for root in repo.worktree_roots():
        with contextlib.suppress(BrainError, OSError):  # it has been moved, or is being removed
            theirs = Repository(root, offline=True)
            files = WorkTreeFiles(theirs)
            newcomers = in_work_tree(theirs, workspace.upstream, folder, files)
            verifier = EntryVerifier(files, folder, lambda: signers, newcomers)
            place = os.path.relpath(root, repo.root)
            where = "this worktree" if place == "." else f"the worktree {place}"
            where += f", on {theirs.branch() or 'a detached HEAD'}"
            touched = _touched(theirs, verifier, tip)
            found += _among(theirs, verifier, touched, where, theirs.head())
    return found


def _touched(repo: Repository, verifier: EntryVerifier, default_tip: str | None) -> set[str]:
    """The entries that may differ from the default branch's."""
    head = repo.head()
    base = (head and graph.merge_base(repo, default_tip, head)) or repo.empty_tree
    options = ("--no-optional-locks", "diff", "--name-only", "--no-renames", "-z", base)
    try:
        paths = {*repo.git(*options).text.split("\0")}
    except BrainError:  # one file, as with a failing filter, stops git from comparing any
        paths = {*verifier.files.beneath("")}
    paths |= {*repo.git("ls-files", "-z", "--others", "--exclude-standard").text.split("\0")}
    importing, touched = importers(repo, head, verifier.folder), set(paths)
    for path in filter(None, paths):
        touched |= {*entries_importing(importing, path), *skills_over(path, verifier.files.exists)}
        with contextlib.suppress(BadInput, OSError):
            touched |= {verifier.read_seal(path).path} if is_seal(path, verifier.folder) else set()
    if any(is_seal(path, verifier.folder) for path in paths):  # it may not say what it is for
        sealed = (entry for entry, *_ in sealed_paths(repo, head, verifier.folder))
        touched |= {entry for entry in sealed if seal_path(verifier.folder, entry) in paths}
    return touched - {""}


def _among(
    repo: Repository, verifier: EntryVerifier, paths: Iterable[str], where: str, head: str | None
) -> Iterator[TamperedJson]:
    enforced = (
        path
        for path in sorted(paths)
        if verifier.is_native(path) or verifier.is_sealed(path) or verifier.why_needs_seal(path)
    )
    entries = map(verifier.inspect, filter(verifier.files.exists, enforced))
    for place, entry in enumerate(each for each in entries if each.status == TAMPERED):
        lines = difference(repo, verifier, entry.path, head) if place < _MOST_SHOWN else ()
        shown = excerpt_from(list(lines))
        yield TamperedJson(path=entry.path, where=where, problem=entry.problem, difference=shown)
