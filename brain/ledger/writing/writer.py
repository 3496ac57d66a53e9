"""A write is: read, decide, commit, compare and swap; on a lost race, decide again.

Each process leaves its operation in the spool. Whichever gets the clone's lock decides all that
are waiting, so many worktrees cost one push.
"""

import random
import time
from collections.abc import Collection

from brain.core import clock
from brain.core.errors import BrainError, CannotEvaluate, Denied, Refused, Unreachable
from brain.core.findings import WARNING, Finding
from brain.git import graph
from brain.git.network.errors import LostRace
from brain.git.network.remote import Remote
from brain.git.repository import Repository
from brain.ledger import lock
from brain.ledger.operations import (
    RACE_LOST,
    Operation,
    Outcome,
    Reducer,
    Renderer,
    Transaction,
    decide,
)
from brain.ledger.queues import Attempt, Spool
from brain.ledger.reader import read_state
from brain.ledger.refs import UNPUBLISHED, LedgerRefs
from brain.ledger.writing import packing, repair
from brain.ledger.writing.drafts import Draft, Drafter
from brain.ledger.writing.publishing import Publisher

_HEARTBEAT = 0.05
_PRESUMED_DEAD_AFTER = 5.0
_TRIES_WITHOUT_A_RIVAL = 4
_LONGEST_BACKOFF = 2.0

_EMPTY_REMOTE = Finding(
    "remote-empty",
    WARNING,
    "the remote has no branch yet, so the ledger stays in this clone",
    "Push your default branch, then run `brain sync`.",
)


class Writer:
    def __init__(
        self,
        repo: Repository,
        reducer: Reducer,
        renderer: Renderer,
        refs: LedgerRefs,
        remote: Remote | None,
    ) -> None:
        self._repo = repo
        self._drafter = Drafter(repo, reducer, renderer)
        self._refs = refs
        self._remote = remote
        self._spool = Spool(self._repo)
        self._own = ""
        self._is_conditional = False

    def submit(self, operation: Operation, known_outage: Unreachable | None = None) -> Outcome:
        self._own, self._is_conditional = operation.id, operation.is_condition
        self._spool.waiting.put(operation.id, operation)
        deadline = time.monotonic() + lock.PATIENCE
        try:
            while (outcome := self._spool.outcomes.get(operation.id)) is None:
                if time.monotonic() > deadline:
                    raise lock.busy()
                self._spool.waiting.touch(operation.id)
                with lock.try_lock(self._repo, _HEARTBEAT) as acquired:
                    if acquired and self._spool.outcomes.get(operation.id) is None:
                        self._lead(known_outage)
                        packing.pack_if_due(self._repo, self._refs)
            return outcome
        finally:
            self._spool.waiting.remove(operation.id)
            self._spool.outcomes.remove(operation.id)

    def repair(self, inspect: repair.Inspector) -> str | None:
        return repair.repair(self._drafter, self._refs, self._remote, inspect)

    def was_accepted_lately(self) -> bool:
        remote = self._remote
        return not remote or Publisher(self._repo, remote, self._refs.branch).was_accepted_lately()

    def _lead(self, known_outage: Unreachable | None) -> None:
        self._spool.waiting.sweep(lock.PATIENCE)
        self._spool.outcomes.sweep(lock.PATIENCE)
        if known_outage:
            self._set_aside([op for op in self._waiting() if op.id == self._own], known_outage)
            return
        try:
            if self._remote:
                self._publish(self._remote)
            else:
                self._keep_locally()
        except Unreachable as outage:
            self._set_aside(self._waiting(), outage)
        except BrainError as error:
            for operation in self._waiting():
                self._spool.answer(operation.id, Outcome.of_error(error))

    def _publish(self, remote: Remote) -> None:
        # The first try trusts the tip we know: the lease catches a stale one, and an uncontended
        # write then costs one round trip.
        tip = self._refs.confirmed()
        must_fetch = not tip or bool(self._spool.attempts.keys() or self._refs.unpublished())
        must_fetch |= self._is_conditional  # a push that is refused counts against the host's rate
        setback: Exception | None = None
        setbacks = unexplained = 0
        deadline = time.monotonic() + lock.PATIENCE / 2
        while True:
            # "Nothing to write" only holds for operations older than the fetch.
            seen = {operation.id for operation in self._batch()} if must_fetch else set()
            if must_fetch:
                previous, tip = tip, self._fetch(remote)
                unexplained += bool(setback and tip == previous)
                if tip is None and not remote.heads():
                    self._keep_locally(_EMPTY_REMOTE)
                    return
                if setback and self._spool.outcomes.get(self._own):
                    return
                if setback and unexplained >= _TRIES_WITHOUT_A_RIVAL:
                    raise _stuck(remote, setback)
            try:
                draft = self._drafter.draft(self._refs.commit_base(tip), self._batch())
            except CannotEvaluate:
                if must_fetch:
                    raise
                must_fetch = True  # another clone may have repaired it since
                continue
            if self._is_conditional and self._calls_it_off(draft):
                return
            if draft.commit is None or draft.commit == tip:
                if must_fetch:
                    self._finish(draft, seen)
                    return
            elif (setback := self._swap(remote, tip, draft)) is None:
                return
            elif self._is_conditional and isinstance(setback, LostRace):
                lost = Refused(RACE_LOST, "another clone has just written the ledger")
                self._spool.answer(self._own, Outcome.of_error(lost))
                return
            elif time.monotonic() > deadline:
                raise lock.busy()
            else:
                time.sleep(random.uniform(0, min(_LONGEST_BACKOFF, 0.05 * (2**setbacks - 1))))
                setbacks += 1
            must_fetch = True

    def _calls_it_off(self, draft: Draft) -> bool:
        outcome = draft.outcomes[self._own]
        if is_off := bool(outcome.failure) or len(draft.outcomes) == 1:
            self._spool.answer(self._own, outcome)
        return is_off

    def _swap(self, remote: Remote, tip: str | None, draft: Draft) -> Exception | None:
        """None once the draft is on the remote; else what stood in the way, or hid the answer."""
        assert draft.commit
        publisher = Publisher(self._repo, remote, self._refs.branch)

        def record(commit: str) -> None:
            self._spool.attempts.put(commit, Attempt(commit, tip, draft.outcomes))

        try:
            pushed = publisher.swap(tip, draft.commit, record)
        except (LostRace, Unreachable) as setback:
            return setback
        self._refs.confirm(pushed)
        self._resolve_attempts(pushed)
        return None

    def _fetch(self, remote: Remote) -> str | None:
        tip = self._refs.fetch(remote)
        self._resolve_attempts(tip)
        return tip

    def _keep_locally(self, *notes: Finding) -> None:
        commit_base = self._refs.commit_base(self._refs.confirmed())
        self._resolve_attempts(commit_base.base)
        commit, outcomes = self._drafter.draft(commit_base, self._batch())
        draft = Draft(commit, {key: outcome.noting(*notes) for key, outcome in outcomes.items()})
        if commit is None or commit == commit_base.base:
            self._finish(draft, outcomes)
            return
        self._spool.attempts.put(commit, Attempt(commit, commit_base.base, draft.outcomes))
        self._repo.set_ref(UNPUBLISHED, commit)
        self._resolve_attempts(commit)

    def _resolve_attempts(self, tip: str | None) -> None:
        for attempt in self._spool.attempts.values():
            exists = self._repo.objects.commit(attempt.commit)
            if tip and exists and graph.is_ancestor(self._repo, attempt.commit, tip):
                for operation_id, outcome in attempt.outcomes.items():
                    self._spool.finish(operation_id, outcome)
            elif attempt.base == tip:
                continue  # its lease still holds, so it may yet arrive
            else:
                packing.note_lost_draft(self._repo, attempt.commit)
            self._spool.attempts.remove(attempt.commit)

    def _finish(self, draft: Draft, operation_ids: Collection[str]) -> None:
        for operation_id, outcome in draft.outcomes.items():
            if operation_id in operation_ids:
                self._spool.finish(operation_id, outcome)

    def _set_aside(self, operations: list[Operation], outage: Unreachable) -> None:
        """Offline, what can wait is checked against what this clone knows, and kept."""
        state = read_state(self._repo, self._refs, self._drafter.reducer)
        note = Finding(
            "queued-offline",
            WARNING,
            f"kept in the outbox, since {outage}",
            "It is sent with the next command that reaches the remote, such as `brain sync`.",
        )
        for operation in operations:
            outcome = Outcome.of_error(outage)
            if operation.can_wait:
                transaction = Transaction(state, operation, clock.now(), preview=True)
                outcome = decide(self._drafter.reducer, transaction).noting(note)
                if not outcome.failure:
                    self._spool.defer(operation)
            self._spool.answer(operation.id, outcome)

    def _batch(self) -> list[Operation]:
        deferred = self._spool.deferred()
        kept = {operation.id for operation in deferred}
        return deferred + [operation for operation in self._waiting() if operation.id not in kept]

    def _waiting(self) -> list[Operation]:
        """Without those of killed processes: nobody would learn what became of them."""
        folder = self._spool.waiting
        alive = [
            operation
            for operation in folder.values()
            if operation.id == self._own
            or (not operation.private and folder.age(operation.id) < _PRESUMED_DEAD_AFTER)
        ]
        return sorted(alive, key=lambda operation: operation.at)


def _stuck(remote: Remote, setback: Exception) -> BrainError:
    if isinstance(setback, Unreachable):
        return setback
    return Denied(
        "remote-refused",
        f"the remote {remote.name} will not move the ledger's branch: {setback}",
        "Look on the remote for a leftover lock file, or a branch whose name clashes.",
    )
