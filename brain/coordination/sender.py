"""The background process that sends the outbox and fetches other machines' claims.

A clone has one at most, and it exits once nothing waits. What it sends stays in the outbox until
the remote has it, so killing it loses nothing. All clones share `ledger.rate` through a mark in
the ledger, which each background push moves.
"""

import random
import time

from brain.claims.model import CLAIMS, WAITING
from brain.claims.rules import reducer, sharing
from brain.claims.teamwork import BACKGROUND_PUSH, MARKS, Mark
from brain.coordination import background, syncing
from brain.core import clock, files
from brain.core.errors import Denied, Refused, Unreachable
from brain.core.times import MINUTE
from brain.git.network import refusals
from brain.ledger.operations import RACE_LOST
from brain.work import looking
from brain.workspace.workspace import Workspace

_GATHERING = 0.2
"""Of the time between pushes: how long a first edit waits for others to go with it."""
_LONGEST_WAIT = 5
"""In pushes. Up to there, a clone that has waited longer goes first."""
_HEAD_START = 0.25
"""Of the time between pushes, for each one waited: enough to finish before the next looks."""
_MOST_OUTAGES, _MOST_WASTED = 4, 4
_TIDY_EVERY = MINUTE
_GLANCE = 0.1


def send(workspace: Workspace) -> None:
    repo = workspace.repo
    while True:
        with files.try_lock(repo.clone_file(background.SENDER_LOCK), 0) as is_alone:
            if not (is_alone and _empty_the_outbox(workspace)):
                return
        if not workspace.ledger.outbox_size():  # an edit may have seen us, and started no other
            return


def _empty_the_outbox(workspace: Workspace) -> bool:
    interval, since, outages = MINUTE / workspace.policy.ledger_rate, time.monotonic(), 0
    wasted = 0
    while outages < _MOST_OUTAGES and not refusals.is_pausing(workspace.repo):
        try:
            if background.is_time_to_fetch(workspace.repo):
                _catch_up(workspace)
            if not workspace.ledger.outbox_size():
                return True
            if refusals.is_pausing(workspace.repo, refusals.PUSHES):
                break
            if _push_when_due(workspace, interval, time.monotonic() - since, wasted):
                since, wasted = time.monotonic(), 0
        except Refused as refusal:
            wasted += refusal.finding.code == RACE_LOST
            if wasted > _MOST_WASTED:  # a leftover lock on the remote looks the same
                break
        except Unreachable:
            outages += 1
            workspace.ledger.outage = None
            if not _wait(workspace, interval):
                return True
        except Denied as error:
            background.note_denial(workspace.repo, str(error))
            break
    return False


def _push_when_due(workspace: Workspace, interval: float, waited: float, wasted: int) -> bool:
    last = workspace.ledger.read()[MARKS].get(BACKGROUND_PUSH) or Mark(0)
    gap = interval * (1 + min(int(last.value) if last.value.isdecimal() else 0, _MOST_WASTED))
    # However far ahead another machine's clock is, one gap from now is late enough.
    until_free = min(last.at + gap - clock.now(), gap)
    behind = max(0.0, _LONGEST_WAIT - (waited + until_free) / interval) + random.uniform(0, 0.4)
    pause = until_free + behind * _HEAD_START * interval if until_free > 0 else 0
    if not _wait(workspace, max(pause, _GATHERING * interval - waited)):
        return False
    looking.look_at_clone(workspace)
    workspace.send_outbox_if(sharing.take_slot.call(last.at, wasted))
    looking.look_at_clone(workspace)  # only now is it known whether its lines came too late
    return True


def _catch_up(workspace: Workspace) -> None:
    background.note_fetch(workspace.repo)
    workspace.ledger.fetch()
    mark = workspace.repo.clone_file("tidied")
    if files.age(mark) > _TIDY_EVERY:
        files.write_atomically(mark, b"")
        workspace.fetch_default_branch()
        progress, abandoned = syncing.observations(workspace)
        if progress or abandoned:
            workspace.write_later(reducer.sync.call(), progress=progress, abandoned=abandoned)
    if _is_a_wait_over(workspace):
        workspace.write(reducer.sync.call())
    syncing.fetch_bases(workspace)


def _is_a_wait_over(workspace: Workspace) -> bool:
    """A claim expires without a write, and it takes one to give the next in line its turn."""
    clone, claims = workspace.identity.clone, workspace.ledger.read()[CLAIMS].values()
    if not any((claim.clone, claim.state) == (clone, WAITING) for claim in claims):
        return False
    trial = workspace.try_out(reducer.sync.call(), progress=(), abandoned=())
    return any(event.type == "claim.granted" for event in trial.events)


def _wait(workspace: Workspace, seconds: float) -> bool:
    """False as soon as nothing is left to send: a command has taken it along."""
    deadline = time.monotonic() + seconds
    while workspace.ledger.outbox_size():
        if (left := deadline - time.monotonic()) <= 0:
            return True
        time.sleep(min(left, _GLANCE))
    return False
