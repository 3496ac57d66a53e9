"""A worktree with its policy, its identity and its ledger, wired together."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from brain.claims.model import Caller, acting_session
from brain.config import policy_files
from brain.config.in_force import working_policy
from brain.config.policy import (
    DEFAULT_FOLDER,
    DEFAULT_MODE,
    MISSIONS_FOLDER,
    PACK_FOLDER,
    LocalSettings,
    Policy,
)
from brain.config.upstream import Upstream
from brain.core import clock
from brain.core.errors import Denied, Unreachable
from brain.core.records import Json
from brain.git.repository import Repository
from brain.ledger.ledger import Ledger
from brain.ledger.lock import locked
from brain.ledger.operations import Operation, Outcome, Renderer, Transaction, decide
from brain.ledger.queues import new_operation
from brain.ledger.state import State
from brain.workspace.identity import Identity

if TYPE_CHECKING:
    from brain.claims.rules.rule import Call, Rule
    from brain.claims.work import WorkNews
    from brain.signatures.signers import Signers


def _render(state: State, now: float) -> dict[str, bytes]:
    from brain.claims.board import render_views  # with decisions, which a commit seldom needs

    return render_views(state, now)


class Workspace:
    def __init__(
        self,
        repo: Repository,
        policy: Policy,
        renderer: Renderer = _render,
        session: str | None = None,
    ) -> None:
        self.repo = repo
        self.policy = policy
        self.identity = Identity(repo, session)
        self.upstream = Upstream(repo, policy)
        self.ledger = Ledger(repo, self.upstream, policy.ledger_branch, self._reduce, renderer)
        self._own_rules: dict[str, Rule[...]] = {}

    @classmethod
    def open(cls, folder: str | None = None) -> Workspace:
        repo = Repository(folder)
        return cls(repo, working_policy(repo))

    @cached_property
    def brain_folder(self) -> str | None:
        return policy_files.folder_in_work_tree(self.repo)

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
        return policy_files.local_settings(self.repo, self.entries_folder)

    @cached_property
    def signers(self) -> Signers | None:
        from brain.signatures.signers import signers_in_force

        return signers_in_force(self.repo, self.policy)

    def fresh_signers(self) -> Signers | None:
        """A clone of one branch first has to learn what the default branch says."""
        if self.upstream.default_branch_is_unconfirmed():
            self.if_reachable(self.upstream.ask_remote)
        if self.upstream.remote_name and self.upstream.tip() is None:
            self.fetch_default_branch()
        return self.signers

    def fetch_default_branch(self) -> None:
        self.if_reachable(self.upstream.fetch)

    def stay_offline(self) -> None:
        """From now on, a write that can wait goes to the outbox, and nothing is fetched."""
        if self.upstream.remote_name:
            self.ledger.outage = Unreachable("remote-unreachable", "the remote was not asked")

    def if_reachable(self, fetch: Callable[[], object]) -> None:
        """For what is good to have: without it, work only looks unlanded for longer."""
        if self.upstream.remote() and not self.ledger.outage:
            with contextlib.suppress(Unreachable, Denied, OSError), locked(self.repo):
                fetch()

    @property
    def default_mode(self) -> str:
        return self.policy.known_mode(self.local.mode) if self.local.mode else DEFAULT_MODE

    def current_mode(self, state: State) -> str:
        session = acting_session(state, self.identity.session)
        return session.mode if session else self.default_mode

    def claims_unasked(self, path: str) -> bool:
        """A mission's documents pass from role to role, which the pack rules."""
        missions = self.entries_folder + MISSIONS_FOLDER
        is_of_mission = path.startswith(missions) and "/" in path.removeprefix(missions)
        is_reader = any(mode.read_only for mode in self.policy.modes.values()) and (
            self.policy.mode(self.current_mode(self.ledger.read())).read_only
        )
        return not (is_of_mission or is_reader)

    def caller(self) -> Caller:
        clone_name = os.path.basename(self.repo.common_dir.removesuffix("/.git"))
        return Caller(
            session=self.identity.session,
            worktree=self.identity.worktree,
            clone=self.identity.clone,
            instance=self.local.instance or clone_name,
            branch=self.repo.branch(),
            target=self.upstream.branch,
            default_mode=self.default_mode,
            priority=self.policy.priority,
            ask_when_stale=self.policy.ask_when_stale,
            read_only_modes=tuple(n for n, mode in self.policy.modes.items() if mode.read_only),
        )

    def write(
        self,
        call: Call,
        *,
        can_wait: bool = False,
        progress: Sequence[WorkNews] = (),
        abandoned: Sequence[str] = (),
    ) -> Outcome:
        """With `can_wait`, it goes to the outbox if the remote is unreachable."""
        return self._submit(self._operation(call, progress, abandoned)._replace(can_wait=can_wait))

    def write_later(
        self,
        call: Call,
        *,
        progress: Sequence[WorkNews] = (),
        abandoned: Sequence[str] = (),
        instead_of: Operation | None = None,
    ) -> None:
        """Straight to the outbox, for callers that must not wait for the network or the lock."""
        self.ledger.defer(self._operation(call, progress, abandoned), instead_of)

    def keep_to_this_clone(self, key: str, call: Call) -> None:
        self.ledger.kept.put(key, self._operation(call, (), ())._replace(id=key))

    def last_unsent(self) -> Operation | None:
        """This session's, in this worktree."""
        own = (self.identity.session, self.identity.worktree)
        unsent = reversed(self.ledger.unsent())
        return next(
            (o for o in unsent if (o.caller.get("session"), o.caller.get("worktree")) == own), None
        )

    def send_outbox_if(self, condition: Call) -> None:
        """Raises `Refused`, having pushed nothing, if the remote's state fails the condition."""
        self._submit(self._operation(condition, (), ())._replace(is_condition=True))

    def try_out(
        self, call: Call, *, progress: Sequence[WorkNews], abandoned: Sequence[str]
    ) -> Transaction:
        """Decided on a copy of the state, which is not saved."""
        operation = self._operation(call, progress, abandoned)
        transaction = Transaction(self.ledger.read(), operation, clock.now(), preview=False)
        decide(self._reduce, transaction)
        return transaction

    def _submit(self, operation: Operation) -> Outcome:
        from brain.workspace.local_board import refresh_local_views

        outcome = self.ledger.submit(operation)
        refresh_local_views(self.repo, self.brain_folder, self.ledger, self.ledger.read())
        return outcome

    def _operation(
        self, call: Call, progress: Sequence[WorkNews], abandoned: Sequence[str]
    ) -> Operation:
        self._own_rules[call.rule.kind] = call.rule
        arguments = {**call.arguments, "progress": progress, "abandoned": abandoned}
        operation = new_operation(call.rule.kind, self.caller(), arguments)
        if call.rule.is_frequent:
            return operation
        from brain.claims.rules.reducer import RULES  # an edit needs few of them

        return operation._replace(private=call.rule.kind not in RULES)

    def _reduce(self, transaction: Transaction) -> Json:
        from brain.claims.rules import edit, sharing  # a commit needs no rule unless one waits

        if transaction.preview and (rule := sharing.PREVIEWS.get(transaction.operation.kind)):
            return rule.replay(edit.LedgerEdit(transaction), transaction.operation.arguments)
        from brain.claims.rules.reducer import reduce

        return reduce(transaction, self._own_rules)
