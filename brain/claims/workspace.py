"""A worktree with its policy, its identity and its ledger, wired together."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING

from brain.claims.identity import Identity
from brain.claims.lookup import ClaimLookup
from brain.claims.model import SESSIONS, Caller
from brain.core.policy import DEFAULT_FOLDER, DEFAULT_MODE, PACK_FOLDER, LocalSettings, Policy
from brain.core.records import Json
from brain.git import policies
from brain.git.repository import Repository
from brain.git.upstream import Upstream, working_policy
from brain.ledger.ledger import Ledger
from brain.ledger.state import State

if TYPE_CHECKING:
    from brain.git.signers import Signers
    from brain.ledger.operations import Operation, Outcome, Reducer, Renderer, Turn


# Imported on first use: a commit with an empty outbox needs neither.
def _reduce(turn: Turn) -> Json:
    from brain.claims.rules.reducer import reduce

    return reduce(turn)


def _render(state: State, now: float) -> dict[str, bytes]:
    from brain.claims.view import render_views

    return render_views(state, now)


class Workspace:
    def __init__(
        self,
        repo: Repository,
        policy: Policy,
        reducer: Reducer = _reduce,
        renderer: Renderer = _render,
    ) -> None:
        """A package above this one may bring a reducer that knows more kinds of operation."""
        self.repo = repo
        self.policy = policy
        self.identity = Identity(repo)
        self.upstream = Upstream(repo, policy)
        self.ledger = Ledger(repo, self.upstream, policy.ledger_branch, reducer, renderer)
        self._has_own_rules = reducer is not _reduce

    @classmethod
    def open(cls, folder: str | None = None) -> Workspace:
        repo = Repository(folder)
        return cls(repo, working_policy(repo))

    @cached_property
    def brain_folder(self) -> str | None:
        return policies.folder_in_work_tree(self.repo)

    @property
    def entries_folder(self) -> str:
        """The brain folder, or where `init` would put it."""
        return DEFAULT_FOLDER if self.brain_folder is None else self.brain_folder

    @property
    def has_pack_folder(self) -> bool:
        folder = self.entries_folder + PACK_FOLDER
        return os.path.isdir(os.path.join(self.repo.root, folder)) or self.repo.is_left_out(folder)

    @cached_property
    def local(self) -> LocalSettings:
        return policies.local_settings(self.repo, self.entries_folder)

    @cached_property
    def signers(self) -> Signers | None:
        from brain.git.signers import signers_in_force

        return signers_in_force(self.repo, self.policy)

    @property
    def default_mode(self) -> str:
        return self.policy.known_mode(self.local.mode) if self.local.mode else DEFAULT_MODE

    def current_mode(self, state: State) -> str:
        session = state[SESSIONS].get(self.identity.session)
        return session.mode if session else self.default_mode

    def caller(self) -> Caller:
        clone_name = os.path.basename(self.repo.common_dir.removesuffix("/.git"))
        return Caller(
            session=self.identity.session,
            worktree=self.identity.worktree,
            clone=self.identity.clone,
            instance=self.local.instance or clone_name,
            branch=self.repo.branch(),
            default_mode=self.default_mode,
            priority=self.policy.priority,
            ask_when_stale=self.policy.ask_when_stale,
        )

    def operation(self, kind: str, /, *, can_wait: bool = False, **arguments: object) -> Operation:
        from brain.ledger.operations import new_operation

        operation = new_operation(kind, self.caller(), arguments, can_wait=can_wait)
        return operation._replace(private=self._has_own_rules)

    def write(self, kind: str, /, *, can_wait: bool = False, **arguments: object) -> Outcome:
        from brain.claims.view import refresh_local_views

        outcome = self.ledger.submit(self.operation(kind, can_wait=can_wait, **arguments))
        state = self.ledger.read()
        refresh_local_views(self.repo, self.brain_folder, self.ledger, state)
        ClaimLookup(self.repo, state)  # fills its cache, so that the next commit need not
        return outcome
