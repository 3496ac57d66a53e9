"""Uncommitted changes, while commits are brought in beneath them.

Git's autostash carries the files across. This adds what that leaves out: what was staged, files
that are only intended to be added, and ignored files, which a merge would overwrite.
"""

import os
from collections.abc import Iterable

from brain.core.errors import BadInput
from brain.core.text import listed
from brain.git import adding, diffs, merges
from brain.git.process import to_bytes
from brain.git.repository import Repository
from brain.work.combining import Combiner

KEPT = "refs/worktree/before-catch-up"
"""The changes as they were. Unlike the stash, no other worktree can take it."""
_INTENDED = " A"
_FROM_INPUT = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Uncommitted:
    def __init__(self, repo: Repository) -> None:
        self._repo, self._head = repo, str(repo.head())
        listed_files = adding.changed_paths(repo)
        self._intended = [path for path, state in listed_files.items() if state == _INTENDED]
        self.commit = ""
        """As `git stash` would make it. Empty if there are none."""

    def refuse_to_overwrite(self, incoming: Iterable[str]) -> None:
        repo = self._repo
        staged = diffs.staged(repo, self._head)
        added = {each.path for each in staged if not each.old}
        coming = [each.path for each in staged if not each.new]  # as after `git rm --cached`
        for tip in incoming:
            coming += (c.path for c in diffs.between(repo, self._head, tip) if not c.old)
        files = ((path, os.path.join(repo.root, path)) for path in coming if path not in added)
        if lost := [p for p, file in files if os.path.isfile(file) or os.path.islink(file)]:
            message = f"git would overwrite what it does not track here: {listed(lost)}"
            raise BadInput("file-in-the-way", message, "Commit or move that, and try again.")

    def put_aside(self) -> None:
        repo = self._repo
        if self._intended:  # git cannot stash those, and has no need to
            repo.git("rm", "--quiet", "--cached", *_FROM_INPUT, stdin=_ended(self._intended))
        self.commit = repo.git("stash", "create").text
        if self.commit:
            repo.set_ref(KEPT, self.commit)

    def drop_from_the_stash(self, made_on: str | None) -> None:
        """If they conflict, git also leaves them there, for any worktree to pop."""
        if self._repo.objects.commit("refs/stash^") == made_on:
            self._repo.git("stash", "drop", "--quiet")

    def stage_again(self, combiner: Combiner) -> list[str]:
        """Returns the files whose staged version does not fit the new commits, and is only kept."""
        repo, unfit = self._repo, list[str]()
        if self.commit:
            head = str(repo.head())
            picked = merges.pick(repo, head, f"{self.commit}^2", self._head)
            resolution = combiner.resolve(picked.stages)
            unfit = list(resolution.left)
            files = {path: repo.objects.file(head, path) for path in unfit} | resolution.files
            index = merges.commit_with(repo, [merges.scratch_commit(repo, picked.tree, [])], files)
            if paths := [each.path for each in diffs.staged(repo, index)]:
                repo.git("reset", "--quiet", index, *_FROM_INPUT, stdin=_ended(paths))
        if self._intended:
            repo.git("add", "--intent-to-add", *_FROM_INPUT, stdin=_ended(self._intended))
        if not unfit:
            repo.set_ref(KEPT, None)
        return unfit


def _ended(items: list[str]) -> bytes:
    return to_bytes("".join(f"{item}\0" for item in items))
