"""Taking turns to land: by a lock within a clone, and by a lease in the ledger between machines.

A lease begins short, so that little waits for a killed landing. Each renewal doubles it, so that
long tests cost the ledger few pushes.
"""

import contextlib
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence

from brain.claims.rules import landing
from brain.claims.work import LANDING_TURNS
from brain.core import clock, files
from brain.core.errors import CannotEvaluate, Denied, Refused
from brain.core.text import listed
from brain.core.times import MINUTE
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

_SHORTEST, _LONGEST = 20.0, 5.0 * MINUTE
_RENEWED_AFTER = 0.6
"""Of its length."""


@contextlib.contextmanager
def alone_in_the_clone(repo: Repository, say: Callable[[str], None]) -> Iterator[None]:
    patience = 0.0
    while True:
        with files.try_lock(repo.clone_file("landing/lock"), patience) as acquired:
            if acquired:
                yield
                return
        say("Waiting for another landing in this clone")
        patience = MINUTE


class Turn:
    def __init__(self, workspace: Workspace, target: str, branches: Sequence[str]) -> None:
        self._workspace, self._target, self._branches = workspace, target, branches
        self.holder = os.urandom(6).hex()
        self._lasts, self._due = _SHORTEST, float("inf")

    def take(self, say: Callable[[str], None]) -> None:
        """Whoever may not write the ledger lands all the same, without a turn."""
        workspace, seen, since, pause = self._workspace, None, 0.0, 0.2
        while workspace.upstream.remote_name:
            turn = workspace.ledger.read()[LANDING_TURNS].get(self._target)
            if turn != seen:
                if turn and turn.clone != workspace.identity.clone and clock.now() < turn.until:
                    say(f"Waiting for another machine, which lands {listed(turn.branches)}")
                seen, since = turn, time.monotonic()
            is_over = turn and time.monotonic() > since + min(turn.lasts, _LONGEST)
            try:
                if self._write(outwaited=turn.until if turn and is_over else 0.0):
                    return
            except Denied:
                return
            time.sleep(pause * random.uniform(0.5, 1.5))
            pause = min(pause * 1.5, 5.0)

    def keep(self) -> None:
        """A turn that is lost or cannot be renewed only costs test runs."""
        if time.monotonic() > self._due:
            self._due, self._lasts = time.monotonic() + _SHORTEST, min(2 * self._lasts, _LONGEST)
            with contextlib.suppress(CannotEvaluate):
                self._write()
            self._workspace.ledger.outage = None

    def _write(self, outwaited: float = 0.0) -> bool:
        terms = (self._target, self.holder, self._lasts, self._branches[:20], outwaited)
        try:
            self._workspace.write(landing.take_turn.call(*terms))
        except Refused as refusal:
            if refusal.finding.code != landing.TURN_TAKEN:
                raise
            return False
        self._due = time.monotonic() + self._lasts * _RENEWED_AFTER
        return True
