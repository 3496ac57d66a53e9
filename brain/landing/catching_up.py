"""Bringing other commits into the branch that is checked out, with git's own merge and rebase.

- Uncommitted changes are kept, and what was staged is staged again.
- Conflicts that can be combined are. Any other is left as git leaves it, so that git can abort.
- If the work that it builds on was rewritten or squashed, its own commits are moved.
"""

import os
from collections.abc import Callable
from typing import NamedTuple

from brain.claims.work import FINISHED_WORK, WORK
from brain.config import policy_files
from brain.core import files
from brain.core.changes import Change
from brain.core.errors import BadInput, CannotEvaluate, Refused
from brain.core.text import listed, shell_words
from brain.git import diffs, graph, merges
from brain.git.process import GitOutput, to_bytes
from brain.landing import submissions
from brain.landing.merging import squashed_tips
from brain.landing.submissions import Submission
from brain.work.combining import Combiner, Resolution
from brain.work.landing import Landing
from brain.workspace.workspace import Workspace

_KEPT = "refs/worktree/before-catch-up"
"""The uncommitted changes as they were. Unlike the stash, no other worktree can take it."""
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_QUIETLY = {"GIT_EDITOR": ":", "GIT_LITERAL_PATHSPECS": "0"}
"""The user's hooks inherit this, so it takes back what we otherwise fix."""


class Move(NamedTuple):
    """Commits on top of `old` go onto `new`."""

    old: str
    new: str
    name: str


class CatchUp:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._repo = workspace, workspace.repo
        self._refuse_if_unfinished()
        self.branch = submissions.find(workspace, submissions.current_branch(workspace))
        self._target = submissions.tip_of_target(workspace, self.branch.target)
        policy = policy_files.policy_in_commit(self._repo, self._target)
        self._combiner = Combiner(self._repo, policy, self._target)
        self.places: list[str] = []
        self.moved_onto: list[str] = []

    def bring_in(self, source: Submission | None) -> None:
        """By default, the target."""
        repo, name = self._repo, source.name if source else self.branch.target
        tip = source.tip if source else self._target
        staged, unstaged = diffs.staged(repo, repo.head()), self._unstaged()
        if kept := repo.git("stash", "create").text:
            repo.set_ref(_KEPT, kept)
        while move := self._next_move(source):
            self._keeping_changes(self._rebase, move, bool(kept))
            self.moved_onto.append(move.name)
        had = graph.merge_base(repo, self._target, self.branch.tip) or tip  # a move leaves it out
        for move in (Move("", tip, name), Move("", had, self.branch.target)):
            if not graph.is_ancestor(repo, move.new, str(repo.head())):
                self._keeping_changes(self._merge, move, bool(kept))
        self._stage_again(staged, unstaged)
        repo.set_ref(_KEPT, None)

    def _next_move(self, source: Submission | None) -> Move | None:
        repo, head = self._repo, str(self._repo.head())
        for move in self._possible_moves(source):
            is_built_on = repo.objects.commit(move.old) and graph.is_ancestor(repo, move.old, head)
            if is_built_on and not any(
                graph.is_ancestor(repo, move.old, each) for each in (move.new, self._target)
            ):
                return move
        return None

    def _possible_moves(self, source: Submission | None) -> list[Move]:
        """From the ledger, from the commits that `land` has made, and from git's own reflog."""
        workspace, repo, target = self._workspace, self._repo, self.branch.target
        state = workspace.ledger.read()
        landing = Landing(repo, workspace.upstream, state)
        squashed = squashed_tips(repo, self._target, self.branch.tip)
        bases = (graph.merge_base(repo, tip, self.branch.tip) for tip in squashed)
        moves = [Move(base, self._target, target) for base in bases if base]
        for key, old in self.branch.work.builds_on.items():
            below = state[WORK].get(key)
            if source and source.work.key == key:
                moves.append(Move(old, source.tip, source.name))
            elif below and below.tip and not landing.has(below):
                is_at_hand = not source and repo.objects.commit(below.tip)
                moves += [Move(old, below.tip, below.branch)] if is_at_hand else []
            elif state[FINISHED_WORK].get(key) or landing.has(self.branch.work._replace(tip=old)):
                moves.append(Move(old, self._target, target))
        if source and source.name != self.branch.name:
            ref = "heads" if source.is_local else f"remotes/{workspace.upstream.remote_name}"
            fork = repo.git.attempt(
                "merge-base", "--fork-point", f"refs/{ref}/{source.name}", "HEAD"
            )
            moves.append(Move(fork.text, source.tip, source.name))
        return moves

    def _merge(self, move: Move) -> None:
        repo, message = self._repo, f"Merge branch '{move.name}' into {self.branch.name}"
        options = ("--autostash", "--ff", "--commit", "--no-squash", "--no-overwrite-ignore")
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
            "--autostash",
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

    def _keeping_changes(self, step: Callable[[Move], None], move: Move, has_changes: bool) -> None:
        """Git puts them back itself. If they conflict, it also leaves them in the shared stash."""
        repo, before = self._repo, self._repo.head()
        step(move)
        if not (has_changes and (conflicts := merges.unmerged(repo))):
            return
        resolution = self._combine(conflicts, ours_first=True)
        if repo.objects.commit("refs/stash^") == before:
            repo.git("stash", "drop", "--quiet")
        if resolution.left:
            undo = f"git reset --hard {self.branch.tip[:12]} && git stash apply --index {_KEPT}"
            raise _conflict(resolution, move, "commit when you are ready", undo, uncommitted=True)
        # A new file stays staged, as after any stash, or git would no longer track it.
        changed = [each.path for each in diffs.staged(repo, repo.head()) if each.old]
        if changed:
            repo.git(
                "reset",
                "-q",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
                stdin=_ended(changed),
            )

    def _combine(self, conflicts: dict[str, merges.Stages], *, ours_first: bool) -> Resolution:
        repo = self._repo
        resolution = self._combiner.resolve(conflicts, ours_first=ours_first)
        for path, version in resolution.files.items():
            repo.git("hash-object", "-w", "--stdin", stdin=repo.objects.read(version.oid))
            repo.git("update-index", "--cacheinfo", version.mode, version.oid, path)
            repo.git("checkout-index", "--force", "--index", "--", path)
        self.places += resolution.places
        return resolution

    def _unstaged(self) -> set[str]:
        listed = self._repo.git("diff", "--name-only", "--no-renames", "-z", "--no-relative")
        return set(listed.text.split("\0"))

    def _stage_again(self, staged: list[Change], unstaged: set[str]) -> None:
        """Part of a file can be staged again only if nothing new has come into that file."""
        repo, head = self._repo, self._repo.head()
        whole = [each.path for each in staged if each.path not in unstaged]
        repo.git("update-index", "--add", "--remove", "-z", "--stdin", stdin=_ended(whole))
        parts = (each for each in staged if each.path in unstaged)
        entries = [
            f"{new.mode} {new.oid}\t{path}"
            for path, old, new in parts
            if new and repo.objects.file(head, path) == old
        ]
        repo.git("update-index", "-z", "--index-info", stdin=_ended(entries))

    def _refuse_if_unfinished(self) -> None:
        repo = self._repo
        is_halfway = any(os.path.exists(f"{repo.git_dir}/{name}") for name in _UNFINISHED)
        if is_halfway or repo.is_rebasing() or merges.unmerged(repo):
            hint = "`git status` says how to finish or abort it. Then try again."
            raise BadInput("unfinished-merge", "git is in the middle of a merge or the like", hint)

    def _git(self, *args: str) -> GitOutput:
        return self._repo.git.attempt(*args, env=_QUIETLY)


def _ended(items: list[str]) -> bytes:
    return to_bytes("".join(f"{item}\0" for item in items))


def _conflict(
    resolution: Resolution, move: Move, then: str, undo: str, *, uncommitted: bool = False
) -> Refused:
    paths = listed(f"{path} ({flaw})" if flaw else path for path, flaw in resolution.left.items())
    whose = "your uncommitted changes conflict" if uncommitted else "this branch conflicts"
    added = shell_words(*(f":/{path}" for path in resolution.left))
    hint = (
        f"Edit between git's markers, run `git add {added}`, and then {then}. "
        f"To go back instead, with nothing lost: `{undo}`."
    )
    return Refused("merge-conflict", f"{whose} with {move.name} in {paths}", hint)


def _stopped(command: str, done: GitOutput) -> CannotEvaluate:
    said = " ".join(f"{done.err} {done.text}".split())[:1500]
    hint = "The branch and your changes are as they were. Mend what git reports, and try again."
    return CannotEvaluate("git-failed", f"git {command} stopped: {said}", hint)
