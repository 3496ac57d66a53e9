"""The ledger as other packages use it. Reading imports nothing that writing needs."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from brain.core.errors import BrainError, ReadOnly, Unreachable, is_read_only
from brain.git.repository import Repository
from brain.git.upstream import Upstream
from brain.ledger.reader import read_state
from brain.ledger.state import CORRUPT, State
from brain.ledger.tips import Tips

if TYPE_CHECKING:
    from brain.core.events import Event
    from brain.ledger.drafts import Drafter
    from brain.ledger.operations import Operation, Outcome, Reducer, Renderer
    from brain.ledger.spool import Spool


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
        self.tips = Tips(repo, upstream, branch)
        self.outage: Unreachable | None = None
        """Remembered, so that one command waits out one time-out."""
        self._has_submitted = False

    def read(self) -> State:
        return read_state(self._repo, self.tips, self._reducer)

    def submit(self, operation: Operation) -> Outcome:
        from brain.ledger.writer import Writer

        self._has_submitted = True
        writer = Writer(self._drafter(), self.tips, self._upstream.remote())
        try:
            return writer.submit(operation, self.outage).or_raise()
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

    def defer(self, operation: Operation) -> None:
        """Straight to the outbox, for callers that must not wait for the network or the lock."""
        self._spool().defer(operation)

    def outbox_size(self) -> int:
        return len(self._spool().outbox.keys())

    def tip(self) -> str | None:
        return self.tips.footing(self.tips.confirmed()).base

    def file(self, name: str) -> bytes:
        version = self._repo.objects.file(self.tip(), name)
        return self._repo.objects.read(version.oid) if version and version.is_file else b""

    def events(self, since: str | None = None) -> Iterator[Event]:
        """Newest first; with `since`, only those of later commits."""
        from brain.ledger.log import read_events

        if tip := self.tip():
            yield from read_events(self._repo, tip, self._repo.objects.commit(since or ""))

    def fetch(self) -> None:
        """Learn the remote's state without sending anything, not even the outbox."""
        from brain.ledger.lock import locked

        if remote := self._upstream.remote():
            with locked(self._repo):
                self.tips.fetch(remote)

    def was_written_lately(self) -> bool:
        """Whether the remote, if there is one, is known to take this clone's writes."""
        from brain.ledger.publishing import Publisher

        remote = self._upstream.remote()
        return not remote or Publisher(self._repo, remote, self.tips.branch).was_accepted_lately()

    def may_be_mended(self, error: BrainError) -> bool:
        """Whether to start again: only this clone's copy was read, and the remote's is newer."""
        if error.finding.code != CORRUPT or self._has_submitted:
            return False
        damaged = self.tips.confirmed()
        with contextlib.suppress(Unreachable):
            self.fetch()
        return self.tips.confirmed() != damaged

    def repair(self, inspect: Callable[[State], None]) -> str | None:
        from brain.ledger.repair import repair

        return repair(self._drafter(), self.tips, self._upstream.remote(), inspect)

    def _spool(self) -> Spool:
        from brain.ledger.spool import Spool

        return Spool(self._repo)

    def _drafter(self) -> Drafter:
        from brain.ledger.drafts import Drafter

        return Drafter(self._repo, self._reducer, self._renderer)
