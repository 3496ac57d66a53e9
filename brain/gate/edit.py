"""The gate before an edit: files as they are on disk, and as the edit would leave them."""

from collections.abc import Mapping

from brain.core import clock
from brain.core.changes import REGULAR, Change, Version
from brain.gate.check import context_for
from brain.gate.context import CheckContext
from brain.gate.proposal import STAGED, Proposal
from brain.git import adding
from brain.git.graph import Commit
from brain.work import notes
from brain.work.collisions import snapshot
from brain.workspace.workspace import Workspace

BeforeAndAfter = tuple[bytes | None, bytes | None]
"""None where there is no such file."""


class Edit(Proposal):
    is_edit = True

    def __init__(self, workspace: Workspace, contents: Mapping[str, BeforeAndAfter]) -> None:
        super().__init__(workspace.repo)
        self.base = self.judge = self.repo.head()
        self.default_tips = list(filter(None, [workspace.upstream.tip_seen_by_user()]))
        self.contents = contents
        self.changes = [self._change(path, *both) for path, both in contents.items()]
        self._session = workspace.identity.session

    def before(self) -> str:
        return self._worktree_with({each.path: self.as_stored(each).old for each in self.changes})

    def after(self) -> str:
        return self._worktree_with({each.path: self.as_stored(each).new for each in self.changes})

    def as_stored(self, change: Change) -> Change:
        path, mode = change.path, self._mode(change.path)
        before, after = (
            None if data is None else adding.as_stored(self.repo, path, data, mode)
            for data in self.contents[path]
        )
        return Change(path, before, after)

    def _worktree_with(self, files: Mapping[str, Version | None]) -> str:
        return snapshot(self.repo, notes.load(self.repo).uncommitted, files)

    def _change(self, path: str, before: bytes | None, after: bytes | None) -> Change:
        objects, mode = self.repo.objects, self._mode(path)
        old = (
            Version(mode, objects.pretend(before or b"")) if objects.file(self.base, path) else None
        )
        return Change(path, old, None if after is None else Version(mode, objects.pretend(after)))

    def _mode(self, path: str) -> str:
        committed = self.repo.objects.file(self.base, path)
        return committed.mode if committed and committed.is_file else REGULAR

    def _commits(self) -> list[Commit]:
        now, parents = int(clock.now()), tuple(filter(None, [self.base]))
        return [Commit(STAGED, parents, now, now, self._session, self._by_path)]


def open_edit(workspace: Workspace, edit: Edit) -> CheckContext:
    return context_for(workspace, edit, workspace.ledger.read())
