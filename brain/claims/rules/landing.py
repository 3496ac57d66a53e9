"""Whose turn it is to land on a target, and the work that a landing hands back.

A turn only saves test runs. The target's own ref keeps two landings safe, so a turn may run out.
"""

from collections.abc import Sequence
from typing import NamedTuple

from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.rule import rule
from brain.claims.rules.work import is_current, move
from brain.claims.work import LANDING_TURNS, LandingTurn, Tip
from brain.core.errors import Refused
from brain.core.records import Json

TURN_TAKEN = "turn-taken"


class HandBack(NamedTuple):
    work: Tip
    session: str
    reason: str
    details: str
    """The next step, and the end of the tests' output."""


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
    for tip, session, reason, details in handed_back:
        if not is_current(edit, tip):
            continue
        known = edit.works.get(tip.key)
        work = known if known and known.tip else move(edit, tip, session)
        edit.works.put(work.key, work._replace(handed_back=reason, target=target))
        summary = f"{work.branch} was handed back, since {reason}"
        edit.log("work.handed_back", summary, branch=work.branch, reason=reason)
        if session:
            message, about = f"{summary}. {details}", {"handed_back": work.branch}
            edit.signal("BLOCKED_ON", edit.address_of(session), message, details=about)
    return {}
