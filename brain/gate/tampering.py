"""Tampered entries wherever agents would read them: on the default branch, and in each worktree.

An entry counts too if it was verified, and has been overwritten or has lost its file or its seal.
"""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from typing_extensions import TypedDict

from brain.config import policy_files
from brain.context.entries import TAMPERED
from brain.context.kinds import kind_of
from brain.context.layout import SEALS_FOLDER, is_seal, seal_path, skills_over
from brain.context.newcomers import in_work_tree
from brain.context.review import difference
from brain.context.sealed import entries_importing, importers, sealed_paths
from brain.context.verifier import EntryVerifier
from brain.core.changes import Change
from brain.core.errors import BadInput, BrainError
from brain.core.text import pathspecs, shell_words
from brain.decisions.approvals import history_of, valid_answers
from brain.decisions.excerpts import excerpt_from
from brain.decisions.model import YES, changes_in
from brain.gate import restoring
from brain.git import cache, graph
from brain.git.files import CommitFiles
from brain.git.repository import Repository
from brain.git.worktree import WorkTreeFiles
from brain.workspace.workspace import Workspace

_MOST_SHOWN = _MOST_SEARCHED = 20
_MOST_UNDONE = 500
_SEAL_IS_GONE = "its seal is gone"
_Problems = list[tuple[str, str]]
"""Paths, each with what is wrong."""


class TamperedJson(TypedDict):
    path: str
    where: str
    problem: str
    difference: str
    next: str | None
    """Puts the verified version back, from any folder. None if there has never been one."""
    vouch: str
    """Accepts the present version instead, in a checkout that has it."""


def find_tampering(workspace: Workspace) -> list[TamperedJson]:
    repo, upstream, signers = workspace.repo, workspace.upstream, workspace.signers
    tip = upstream.tip()
    folder = policy_files.folder_or_default(repo, tip or repo.head())

    def at(commit: str | None) -> EntryVerifier:
        return EntryVerifier(CommitFiles(repo, commit), folder, lambda: signers)

    def on_the_default_branch() -> list[tuple[str, str]]:
        return default.problems(
            {*default.verifier.files.beneath(""), *_recently_sealed(repo, tip, folder)}
        )

    default = _Place(repo, at(tip), tip, upstream.label, at, workspace)
    key = (tip, signers.text if signers else "", repo.common_dir)
    inherited = cache.remembered(repo, "tampered-paths", key, on_the_default_branch)
    found, is_checked_out = list[TamperedJson](), False
    for root in repo.worktree_roots():
        with contextlib.suppress(BrainError, OSError):  # it has been moved, or is being removed
            theirs = Repository(root, offline=True)
            files = WorkTreeFiles(theirs)
            newcomers = in_work_tree(theirs, upstream, folder, files)
            verifier = EntryVerifier(files, folder, lambda: signers, newcomers)
            place = os.path.relpath(root, repo.root)
            where = "this worktree" if place == "." else f"the worktree {place}"
            where += f", on {theirs.branch() or 'a detached HEAD'}"
            touched = _touched(theirs, verifier, tip)
            if not upstream.remote_name and theirs.branch() == upstream.branch:
                touched, is_checked_out = touched.union(dict(inherited)), True
            worktree = _Place(theirs, verifier, theirs.head(), where, at, workspace)
            restore = partial(restoring.in_worktree, theirs, tip)
            found += worktree.shown(worktree.problems(touched), restore)
    on_default = [] if is_checked_out else inherited
    return [*default.shown(on_default, partial(restoring.on_default_branch, workspace)), *found]


def _touched(repo: Repository, verifier: EntryVerifier, default_tip: str | None) -> set[str]:
    """The entries that may differ from the default branch's, also by being older."""
    head, folder = repo.head(), verifier.folder
    options = ("--no-optional-locks", "diff", "--name-only", "--no-renames", "-z")
    base = (head and graph.merge_base(repo, default_tip, head)) or repo.empty_tree
    try:
        paths = {*repo.git(*options, base).text.split("\0")}
        paths |= {*repo.git(*options, base, default_tip or base).text.split("\0")}
    except BrainError:  # one file, as with a failing filter, stops git from comparing any
        paths = {*verifier.files.beneath("")}
    paths |= {*repo.git("ls-files", "-z", "--others", "--exclude-standard").text.split("\0")}
    importing, touched = importers(repo, head, folder), set(paths)
    for path in filter(None, paths):
        touched |= {*entries_importing(importing, path), *skills_over(path, verifier.files.exists)}
        with contextlib.suppress(BadInput, OSError):
            touched |= {verifier.read_seal(path).path} if is_seal(path, folder) else set()
    if any(is_seal(path, folder) for path in paths):  # it may not say what it is for
        sealed = (e for at in (head, default_tip) for e, *_ in sealed_paths(repo, at, folder))
        touched |= {entry for entry in sealed if seal_path(folder, entry) in paths}
    return touched - {""}


def _recently_sealed(repo: Repository, tip: str | None, folder: str) -> Iterator[str]:
    """With those whose seal, or whose file, has since been deleted."""
    recent = ("--first-parent", f"--max-count={_MOST_SEARCHED}", str(tip))
    changes = graph.revisions(repo, *recent, paths=[folder + SEALS_FOLDER]) if tip else []
    for commit in (tip, *(repo.objects.commit(f"{each}^") for each in changes)):
        yield from (entry for entry, *_ in sealed_paths(repo, commit, folder) if entry)


class _Place(NamedTuple):
    repo: Repository
    verifier: EntryVerifier
    head: str | None
    where: str
    at: Callable[[str | None], EntryVerifier]
    workspace: Workspace

    def problems(self, paths: Iterable[str]) -> _Problems:
        return list(filter(None, map(self._problem, sorted(paths))))

    def shown(
        self, problems: _Problems, restore: Callable[[str, Sequence[str]], str]
    ) -> Iterator[TamperedJson]:
        for number, (path, problem) in enumerate(filterfalse(self._is_retired, problems)):
            is_shown = number < _MOST_SHOWN and self.verifier.files.exists(path)
            lines = difference(self.repo, self.verifier, path, self.head) if is_shown else ()
            good = self._last_good(path) if number < _MOST_SHOWN else None
            is_checkout = isinstance(self.verifier.files, WorkTreeFiles)
            git = f"git -C {shell_words(self.repo.root)} " if is_checkout else ""
            vouch = f"{git}brain revalidate {shell_words(path)}"
            if not self.verifier.files.exists(path):
                vouch = f"{git or 'git '}rm -- {pathspecs(seal_path(self.verifier.folder, path))}"
            yield TamperedJson(
                path=path,
                where=self.where,
                problem=problem,
                difference=excerpt_from(list(lines)),
                next=restore(good, self._parts(path, good)) if good else None,
                vouch=vouch,
            )

    def _problem(self, path: str) -> tuple[str, str] | None:
        verifier = self.verifier
        if not verifier.files.exists(path):
            return (
                (path, "it is sealed, and has been deleted") if verifier.is_sealed(path) else None
            )
        is_enforced = verifier.is_native(path) or verifier.is_sealed(path)
        if not (is_enforced or verifier.why_needs_seal(path) or kind_of(path)):
            return None
        if (entry := verifier.inspect(path)).status == TAMPERED:
            return path, entry.problem
        if entry.is_verified or not self._last_good(path, was_verified=True):
            return None
        return (
            path,
            f"it was verified, and now {entry.problem}" if is_enforced else _SEAL_IS_GONE,
        )

    def _is_retired(self, found: tuple[str, str]) -> bool:
        """A human has approved the deletion of that very seal."""
        path, problem = found
        if problem != _SEAL_IS_GONE:
            return False
        seal, state = seal_path(self.verifier.folder, path), self.workspace.ledger.read()
        deletion = Change(seal, self.repo.objects.file(self._last_good(path), seal), None)
        answers = valid_answers(history_of(state, seal), self.workspace.signers)
        return any(each.answer == YES and deletion in changes_in(each) for each in answers)

    def _last_good(self, path: str, *, was_verified: bool = False) -> str | None:
        """The latest commit at which it was verified, or else not there yet."""
        if not self.head:
            return None
        most = _MOST_SEARCHED if was_verified else _MOST_UNDONE
        recent = ("--first-parent", f"--max-count={most}", self.head)
        changes = graph.revisions(self.repo, *recent, paths=self._covered(self.verifier, path))
        for commit in (self.head, *(self.repo.objects.commit(f"{each}^") for each in changes)):
            then = self.at(commit)
            if not then.files.exists(path):
                if not then.is_sealed(path):
                    return None if was_verified else commit
            elif then.inspect(path).is_verified:
                return commit
        return None

    def _parts(self, path: str, good: str) -> list[str]:
        """Those that git knows of, there or here."""
        both = (self.verifier, self.at(good))
        paths = {each for verifier in both for each in self._covered(verifier, path)}
        return sorted(each for each in paths if any(v.files.exists(each) for v in both))

    def _covered(self, verifier: EntryVerifier, path: str) -> list[str]:
        covered = [path, seal_path(verifier.folder, path)]
        with contextlib.suppress(BadInput, OSError):
            covered += verifier.covered_paths(path) if verifier.files.exists(path) else []
        return covered
