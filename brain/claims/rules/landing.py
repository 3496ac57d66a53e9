"""Whose turn it is to land on a target, and the work that a landing hands back.

A turn only saves test runs. The target's own ref keeps two landings safe, so a turn may run out.
"""

from collections.abc import Sequence
from typing import NamedTuple

from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.rule import rule
from brain.claims.rules.work import is_current, move
from brain.claims.teamwork import FOR_WORKTREE, HANDED_BACK, SIGNALS
from brain.claims.work import LANDING_TURNS, Failure, LandingTurn, Tip
from brain.core.errors import Refused
from brain.core.records import Json

TURN_TAKEN = "turn-taken"


class HandBack(NamedTuple):
    work: Tip
    session: str
    failure: Failure
    output: str
    """The end of the tests' output."""


@rule("landing-turn")
def take_turn(
    edit: LedgerEdit,
    target: str,
    holder: str,
    lasts: float,
    branches: Sequence[str],
    outwaited: float = 0.0,
) -> Json:
    """A clone runs one landing at a time, so a turn of its own is this one's or a dead one's."""
    turn = edit.state[LANDING_TURNS].get(target)
    if turn and turn.clone != edit.caller.clone and edit.now < turn.until != outwaited:
        raise Refused(TURN_TAKEN, f"another machine is landing on {target}")
    own = LandingTurn(holder, edit.caller.clone, edit.now + lasts, lasts, tuple(branches))
    edit.state[LANDING_TURNS].put(target, own)
    return {}


@rule("landing-over")
def conclude(edit: LedgerEdit, target: str, holder: str, handed_back: Sequence[HandBack]) -> Json:
    if (turn := edit.state[LANDING_TURNS].get(target)) and turn.holder == holder:
        edit.state[LANDING_TURNS].delete(target)
    for each in (each for each in handed_back if is_current(edit, each.work)):
        _hand_back(edit, target, each)
    for signal in edit.state[SIGNALS].values():
        work = edit.works.get(key) if (key := signal.details.get(HANDED_BACK)) else None
        if key and not (work and work.handed_back.reason):  # it has been mended since
            edit.state[SIGNALS].delete(signal.id)
    return {}


def _hand_back(edit: LedgerEdit, target: str, given: HandBack) -> None:
    tip, session, failure, output = given
    known = edit.works.get(tip.key)
    work = known if known and known.tip else move(edit, tip, session)
    edit.works.put(work.key, work._replace(handed_back=failure, target=target))
    summary = f"{work.branch} was handed back, since {failure.reason}"
    edit.log("work.handed_back", summary, branch=work.branch, reason=failure.reason)
    if session:
        message = f"{summary}. {failure.advice}" + (
            f" Its output ends:\n{output}" if output else ""
        )
        address = edit.address_of(session)
        details = {HANDED_BACK: work.key} | (
            {} if address == session else {FOR_WORKTREE: work.worktree}
        )
        edit.signal("BLOCKED_ON", address, message, details=details)
