"""What the gate is asked to judge: a net change, and the commits that made it."""

from collections.abc import Sequence
from functools import cached_property

from brain.config import policy_files
from brain.config.policy import BRAIN_FOLDERS, POLICY_FILE
from brain.core import clock
from brain.core.changes import Change, Version
from brain.core.errors import CannotEvaluate
from brain.git import diffs, graph
from brain.git.files import CommitFiles
from brain.git.graph import Commit
from brain.git.merges import commit_with, merge_all
from brain.git.repository import Repository

STAGED = ""
"""The id of the commit being made."""


class Proposal:
    base: str | None
    """What `changes` are measured from."""
    judge: str | None
    """The commit whose policy and file types apply. A change never judges itself."""
    changes: list[Change]
    default_tips: list[str]
    """Commits of the default branch. A path that equals one of theirs passes every rule."""
    lands = False
    """Whether it goes onto the default branch."""
    is_edit = False
    ref = ""
    """How to name it to `approve --ref`; empty for staged content."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo

    @property
    def onto(self) -> str | None:
        """What lands meets the default branch as it is now, with any seal that it has gained."""
        return self.judge if self.lands else self.base

    @cached_property
    def files(self) -> CommitFiles:
        """As they would be afterwards."""
        return CommitFiles(self.repo, self.onto, self.changes)

    @cached_property
    def brain_folder(self) -> str:
        """As it would be afterwards; the judge's, if the change leaves none."""
        present = [folder for folder in BRAIN_FOLDERS if self.outcome(folder + POLICY_FILE)]
        return present[0] if present else policy_files.folder_or_default(self.repo, self.judge)

    def outcome(self, path: str) -> Version | None:
        change = self._by_path.get(path)
        return change.new if change else self.repo.objects.file(self.onto, path)

    @property
    def heads(self) -> list[str]:
        """The commits whose history it has."""
        return [self.base] if self.base else []

    @property
    def undoing(self) -> str:
        """How a hint begins that says to do without it."""
        return "Do not make this edit" if self.is_edit else "Undo the change"

    def before(self) -> str | None:
        """This and `after` give its two sides as commits, for git's merge to judge."""
        return self.base

    def after(self) -> str:
        return commit_with(self.repo, self.heads, {each.path: each.new for each in self.changes})

    def as_stored(self, change: Change) -> Change:
        return change

    def commits_changing(self, path: str) -> list[Commit]:
        """A merge only counts where it differs from what git would have made."""
        return self._commits_by_path.get(path, [])

    @cached_property
    def commits(self) -> list[Commit]:
        return self._commits()

    def overruled(self) -> list[Change]:
        """Incoming changes that a merge drops, which the net change cannot show."""
        return []

    def _commits(self) -> list[Commit]:
        return []

    def _history(self, tips: Sequence[str], excluded: Sequence[str]) -> list[Commit]:
        oids = graph.revisions(self.repo, *tips, "--not", *excluded)
        return [self._with_merge_edits(commit) for commit in graph.describe(self.repo, oids)]

    def _with_merge_edits(self, commit: Commit) -> Commit:
        if len(commit.parents) < 2:
            return commit
        edits = diffs.between(self.repo, self._as_git_merges(commit.parents), commit.oid)
        return commit._replace(changes={change.path: change for change in edits})

    def _as_git_merges(self, parents: Sequence[str]) -> str:
        return merge_all(self.repo, parents).tree

    @cached_property
    def _by_path(self) -> dict[str, Change]:
        return {change.path: change for change in self.changes}

    @cached_property
    def _commits_by_path(self) -> dict[str, list[Commit]]:
        by_path: dict[str, list[Commit]] = {}
        for commit in self.commits:
            for path in commit.changes:
                by_path.setdefault(path, []).append(commit)
        return by_path


class StagedCommit(Proposal):
    def __init__(
        self, repo: Repository, session: str, default_tip: str | None, *, lands: bool
    ) -> None:
        super().__init__(repo)
        self.base = self.judge = repo.head()
        self.changes = diffs.staged(repo, self.base)
        self.lands = lands
        self.merge_heads = repo.heads_being_merged() if self.base else []
        self.default_tips = [
            commit
            for commit in (default_tip, *self.merge_heads)
            if commit and default_tip and graph.is_ancestor(repo, commit, default_tip)
        ]
        self._session = session

    @property
    def heads(self) -> list[str]:
        return [*super().heads, *self.merge_heads]

    def overruled(self) -> list[Change]:
        return [change for change in self._own.changes.values() if change.path not in self._by_path]

    def _commits(self) -> list[Commit]:
        if not (self.base and self.merge_heads):
            return [self._own]
        return [self._own, *self._history(self.merge_heads, [self.base, *self.default_tips])]

    @cached_property
    def _own(self) -> Commit:
        parents = (self.base, *self.merge_heads) if self.base else ()
        edits = self.changes
        if self.merge_heads:
            edits = diffs.staged(self.repo, self._as_git_merges(parents))
        now = int(clock.now())
        return Commit(STAGED, parents, now, now, self._session, {c.path: c for c in edits})


class Branch(Proposal):
    def __init__(
        self,
        repo: Repository,
        tip: str,
        default_tip: str | None,
        ref: str,
        *,
        lands: bool,
        releases: Sequence[str] = (),
    ) -> None:
        """A hot-fix is measured from the one of `releases`, other branches' tips, that it left."""
        super().__init__(repo)
        self.tip = tip
        others = [each for each in releases if not graph.is_ancestor(repo, tip, each)]
        start = graph.nearest(repo, tip, [default_tip, *others])
        self.base = graph.merge_base(repo, start, tip)
        if default_tip and self.base is None and repo.is_shallow():
            raise CannotEvaluate(
                "history-missing",
                f"this shallow clone lacks the history that joins {ref} to the default branch",
                "Run `git fetch --unshallow`, then try again.",
            )
        self.judge = default_tip
        self.default_tips = list(dict.fromkeys(filter(None, [default_tip, start])))
        self.changes = diffs.between(repo, self.base, tip)
        self.ref = ref
        self.lands = lands

    @property
    def heads(self) -> list[str]:
        return [self.tip]

    def after(self) -> str:
        return self.tip

    def _commits(self) -> list[Commit]:
        return self._history([self.tip], self.default_tips)


class Arrival(Proposal):
    """What a merge or a rebase has just brought in, to be audited rather than judged."""

    def __init__(self, repo: Repository, before: str | None, *, staged: bool) -> None:
        super().__init__(repo)
        self.base = self.judge = before
        self.changes = diffs.staged(repo, before) if staged else diffs.between(repo, before, "HEAD")
