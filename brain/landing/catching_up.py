"""Bringing other commits into the branch that is checked out, with git's own merge and rebase.

- Uncommitted changes are kept, and what was staged is staged again.
- Conflicts that can be combined are. Any other is left as git leaves it, so that git can abort.
- If the work that it builds on was rewritten or squashed, its own commits are moved.
"""

import os
from collections.abc import Callable

from brain.config import policy_files
from brain.core import files
from brain.core.errors import BadInput, CannotEvaluate, Refused
from brain.core.text import listed, shell_words
from brain.gate import history
from brain.git import graph, merges
from brain.git.process import GitOutput, to_bytes
from brain.landing import submissions
from brain.landing.restacking import Move, next_move
from brain.landing.submissions import Submission
from brain.landing.uncommitted import KEPT, Uncommitted
from brain.work.combining import Combiner, Resolution
from brain.workspace.workspace import Workspace

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_QUIETLY = {"GIT_EDITOR": ":", "GIT_LITERAL_PATHSPECS": "0"}
"""The user's hooks inherit this, so it takes back what we otherwise fix."""
_EITHER_WAY = ("--autostash", "--no-rerere-autoupdate")


class CatchUp:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repo = workspace, workspace.repo
        if self._is_unfinished():
            hint = "`git status` says how to finish or abort it. Then try again."
            raise BadInput("unfinished-merge", "git is in the middle of a merge or the like", hint)
        self.branch = submissions.find(workspace, submissions.current_branch(workspace))
        self._target = submissions.tip_of_target(workspace, self.branch.target)
        policy = policy_files.policy_in_commit(self._repo, self._target)
        self._combiner = Combiner(self._repo, policy, self._target)
        self.places: list[str] = []
        self.moved_onto: list[str] = []
        self.unstaged: list[str] = []
        """Files whose staged version is now only in `KEPT`."""
        self._changes = Uncommitted(self._repo)

    def bring_in(self, source: Submission | None) -> None:
        """By default, the target."""
        repo, name = self._repo, source.name if source else self.branch.target
        tip = source.tip if source else self._target
        for each in {tip, self._target}:
            history.complete(self._workspace, each, self.branch.tip)
        self._track_the_target()
        move = next_move(self._workspace, self.branch, self._target, source)
        if not move and graph.is_ancestor(repo, tip, self.branch.tip):
            return
        self._changes.refuse_to_overwrite([tip, *([move.new] if move else [])])
        self._changes.put_aside()
        try:
            while move:
                self._keeping_changes(self._rebase, move)
                self.moved_onto.append(move.name)
                move = next_move(self._workspace, self.branch, self._target, source)
            had = graph.merge_base(repo, self._target, self.branch.tip) or tip  # a move drops it
            for merge in (Move("", tip, name), Move("", had, self.branch.target)):
                if not graph.is_ancestor(repo, merge.new, str(repo.head())):
                    self._keeping_changes(self._merge, merge)
        finally:
            if not self._is_unfinished():
                self.unstaged = self._changes.stage_again(self._combiner)

    def _track_the_target(self) -> None:
        """As `git pull` would. The hooks let through only what the user's own copy of it has."""
        repo, upstream, name = self._repo, self._workspace.upstream, self.branch.target
        known = upstream.last_fetched(name)
        if upstream.remote_name and not (known and graph.is_ancestor(repo, self._target, known)):
            repo.set_ref(f"refs/remotes/{upstream.remote_name}/{name}", self._target)

    def _merge(self, move: Move) -> None:
        repo, message = self._repo, f"Merge branch '{move.name}' into {self.branch.name}"
        options = (*_EITHER_WAY, "--ff", "--commit", "--no-squash")
        if not (done := self._git("merge", *options, "--no-edit", "-m", message, move.new)).code:
            return
        if conflicts := merges.unmerged(repo):
            resolution = self._combine(conflicts, ours_first=False)
            trailers = "".join(f"{each}\n" for each in resolution.trailers)
            files.write_atomically(
                f"{repo.git_dir}/MERGE_MSG", to_bytes(f"{message}\n\n{trailers}")
            )
            if resolution.left:
                raise _conflict(resolution, move, "`git commit --no-edit`", "git merge --abort")
            if not (done := self._git("commit", "--no-edit", "--cleanup=whitespace")).code:
                return
        if repo.heads_being_merged():
            self._git("merge", "--abort")
        raise _stopped("merge", done)

    def _rebase(self, move: Move) -> None:
        """What it has merged of the target is not its own, and is merged again afterwards."""
        repo = self._repo
        others = merges.scratch_commit(repo, repo.empty_tree, [move.old, self._target])
        options = (
            "--merge",
            *_EITHER_WAY,
            "--no-autosquash",
            "--no-update-refs",
            "--no-fork-point",
        )
        done = self._git("rebase", *options, "--onto", move.new, others)
        while done.code and (conflicts := merges.unmerged(repo)):
            resolution = self._combine(conflicts, ours_first=True)
            if resolution.left:
                raise _conflict(resolution, move, "`git rebase --continue`", "git rebase --abort")
            trailers = (f"--trailer={each}" for each in resolution.trailers)
            self._git("commit", "--no-verify", "--reuse-message=REBASE_HEAD", *trailers)
            done = self._git("rebase", "--continue")
        if done.code:
            if repo.is_rebasing():
                self._git("rebase", "--abort")
            raise _stopped("rebase", done)

    def _keeping_changes(self, step: Callable[[Move], None], move: Move) -> None:
        """Git puts them back itself, perhaps with conflicts."""
        before = self._repo.head()
        step(move)
        if conflicts := merges.unmerged(self._repo):
            resolution = self._combine(conflicts, ours_first=True)
            self._changes.drop_from_the_stash(before)
            if resolution.left:
                undo = f"git reset --hard {self.branch.tip[:12]} && git stash apply --index {KEPT}"
                raise _conflict(resolution, move, "commit when ready", undo, uncommitted=True)

    def _combine(self, conflicts: dict[str, merges.Stages], *, ours_first: bool) -> Resolution:
        repo = self._repo
        resolution = self._combiner.resolve(conflicts, ours_first=ours_first)
        for path, version in resolution.files.items():
            repo.git("hash-object", "-w", "--stdin", stdin=repo.objects.read(version.oid))
            repo.git("update-index", "--cacheinfo", version.mode, version.oid, path)
            repo.git("checkout-index", "--force", "--index", "--", path)
        self.places += resolution.places
        return resolution

    def _is_unfinished(self) -> bool:
        repo = self._repo
        is_halfway = any(os.path.exists(f"{repo.git_dir}/{name}") for name in _UNFINISHED)
        return is_halfway or repo.is_rebasing() or bool(merges.unmerged(repo))

    def _git(self, *args: str) -> GitOutput:
        return self._repo.git.attempt(*args, env=_QUIETLY)


def _conflict(
    resolution: Resolution, move: Move, then: str, undo: str, *, uncommitted: bool = False
) -> Refused:
    paths = listed(f"{path} ({flaw})" if flaw else path for path, flaw in resolution.left.items())
    whose = "your uncommitted changes conflict" if uncommitted else "this branch conflicts"
    added = shell_words(*(f":/{path}" for path in resolution.left))
    hint = (
        f"Resolve that as git has left it, run `git add {added}`, and then {then}. "
        f"To go back instead, with nothing lost: `{undo}`."
    )
    hint += "" if uncommitted else " Either way, git then puts back any uncommitted changes."
    return Refused("merge-conflict", f"{whose} with {move.name} in {paths}", hint)


def _stopped(command: str, done: GitOutput) -> CannotEvaluate:
    said = " ".join(f"{done.err} {done.text}".split())[:1500]
    hint = "The branch and your changes are as they were. Mend what git reports, and try again."
    return CannotEvaluate("git-failed", f"git {command} stopped: {said}", hint)
