"""The gate before an edit: one file as it is on disk, and as the edit would leave it."""

import os

from brain.core import clock
from brain.core.changes import REGULAR, Change, Version
from brain.gate.check import context_for
from brain.gate.context import CheckContext
from brain.gate.proposal import STAGED, Proposal
from brain.git import line_diffs
from brain.git.graph import Commit
from brain.workspace.workspace import Workspace


class Edit(Proposal):
    is_edit = True

    def __init__(self, workspace: Workspace, path: str, before: bytes, after: bytes) -> None:
        super().__init__(workspace.repo)
        objects = self.repo.objects
        self.base = self.judge = self.repo.head()
        self.default_tips = list(filter(None, [workspace.upstream.tip_seen_by_user()]))
        committed = objects.file(self.base, path)
        mode = committed.mode if committed and committed.is_file else REGULAR
        old, new = (Version(mode, objects.pretend(data)) for data in (before, after))
        self.contents, self._mode = (before, after), mode
        self.changes = [Change(path, old if committed else None, new)]
        self._session = workspace.identity.session

    def as_stored(self, change: Change) -> Change:
        is_on_disk = os.path.lexists(os.path.join(self.repo.root, change.path))
        before, after = (
            line_diffs.as_stored(self.repo, change.path, data, self._mode) for data in self.contents
        )
        return Change(change.path, before if is_on_disk else None, after)

    def _commits(self) -> list[Commit]:
        now, parents = int(clock.now()), tuple(filter(None, [self.base]))
        return [Commit(STAGED, parents, now, now, self._session, self._by_path)]


def open_edit(workspace: Workspace, path: str, before: bytes, after: bytes) -> CheckContext:
    return context_for(workspace, Edit(workspace, path, before, after), workspace.ledger.read())
