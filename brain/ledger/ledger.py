"""The ledger as other packages use it. Reading imports nothing that writing needs."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from brain.config.upstream import Upstream
from brain.core.errors import BrainError, ReadOnly, Unreachable, is_read_only
from brain.core.events import Event
from brain.git.repository import Repository
from brain.ledger.lock import locked
from brain.ledger.log import read_events
from brain.ledger.operations import Operation, Outcome, Reducer, Renderer
from brain.ledger.queues import RecordFolder, Spool
from brain.ledger.reader import read_state
from brain.ledger.refs import LedgerRefs
from brain.ledger.state import CORRUPT, State

if TYPE_CHECKING:
    from brain.ledger.writing.writer import Writer


class Ledger:
    def __init__(
        self,
        repo: Repository,
        upstream: Upstream,
        branch: str,
        reducer: Reducer,
        renderer: Renderer,
    ) -> None:
        self._repo = repo
        self._upstream = upstream
        self._reducer = reducer
        self._renderer = renderer
        self.refs = LedgerRefs(repo, upstream, branch)
        self.outage: Unreachable | None = None
        """Remembered, so that one command waits out one time-out."""
        self._has_submitted = False

    def read(self) -> State:
        return read_state(self._repo, self.refs, self._reducer)

    def submit(self, operation: Operation) -> Outcome:
        self._has_submitted = True
        try:
            return self._writer().submit(operation, self.outage).or_raise()
        except Unreachable as outage:
            self.outage = outage
            raise
        except OSError as error:
            if not is_read_only(error):
                raise
            folder = self._repo.common_dir
            message = f"git's folder {folder} is read-only here ({error.strerror})"
            hint = "Let this process write there; in a sandbox, add it to the writable folders."
            raise ReadOnly("read-only-repository", message, hint) from None

    def defer(self, operation: Operation, instead_of: Operation | None = None) -> None:
        """Straight to the outbox, for callers that must not wait for the network or the lock."""
        self._spool().defer(operation, instead_of)

    @property
    def kept(self) -> RecordFolder[Operation]:
        return self._spool().kept

    def unsent(self) -> list[Operation]:
        return self._spool().deferred()

    def outbox_size(self) -> int:
        return len(self._spool().outbox.keys())

    def tip(self) -> str | None:
        return self.refs.commit_base(self.refs.confirmed()).base

    def file(self, name: str) -> bytes:
        version = self._repo.objects.file(self.tip(), name)
        return self._repo.objects.read(version.oid) if version and version.is_file else b""

    def events(self, since: str | None = None) -> Iterator[Event]:
        """Newest first; with `since`, only those of later commits."""
        if tip := self.tip():
            yield from read_events(self._repo, tip, self._repo.objects.commit(since or ""))

    def fetch(self) -> None:
        """Learn the remote's state without sending anything, not even the outbox."""
        if remote := self._upstream.remote():
            with locked(self._repo):
                self.refs.fetch(remote)

    def was_written_lately(self) -> bool:
        """Whether the remote, if there is one, is known to take this clone's writes."""
        return self._writer().was_accepted_lately()

    def may_be_mended(self, error: BrainError) -> bool:
        """Whether to start again: only this clone's copy was read, and the remote's is newer."""
        if error.finding.code != CORRUPT or self._has_submitted:
            return False
        damaged = self.refs.confirmed()
        with contextlib.suppress(Unreachable):
            self.fetch()
        return self.refs.confirmed() != damaged

    def repair(self, inspect: Callable[[State], None]) -> str | None:
        return self._writer().repair(inspect)

    def _spool(self) -> Spool:
        return Spool(self._repo)

    def _writer(self) -> Writer:
        from brain.ledger.writing.writer import Writer  # a commit only reads

        remote = self._upstream.remote()
        return Writer(self._repo, self._reducer, self._renderer, self.refs, remote)
