"""The supervisor acts alone only on patterns that it knows. Anything else goes to a human."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from brain.claims.model import CLAIMS, HELD, LANDING, WAITING, WRITE
from brain.claims.rules.board import SYSTEM, Board
from brain.claims.teamwork import SIGNAL_TYPES, SIGNALS, Mark
from brain.decisions import docket
from brain.decisions.docket import Question
from brain.decisions.model import CLOSED_DECISIONS, OPEN_DECISIONS, WITHDRAWN, YES
from brain.decisions.signatures import counts
from brain.git.signers import Signers
from brain.ledger.state import State, Table
from brain.supervisor.model import ODDITIES


class Oddity(NamedTuple):
    table: Table[Any]
    key: str
    description: str


def confirmed_removals(state: State, signers: Signers | None) -> list[str]:
    """The decisions whose yes counts. Checking a signature takes a process, so no rule does it."""
    return [
        closed.id
        for key, mark in state[ODDITIES].items()
        if (closed := state[CLOSED_DECISIONS].get(mark.value))
        and (closed.answer, closed.about) == (YES, {"record": key})
        and counts(closed, signers)
    ]


def escalate_oddities(board: Board, confirmed: Collection[str]) -> None:
    """Each is asked about once. A yes removes the record."""
    asked = board.state[ODDITIES]
    present = {oddity.key: oddity for oddity in _find(board)}
    for key, mark in asked.items():
        if key in present and mark.value in confirmed:
            oddity = present.pop(key)
            board.state[oddity.table].delete(key)
            board.turn.log("record.removed", f"Removed {key}, as {mark.value} allowed", id=key)
        if key not in present:
            asked.delete(key)
            if moot := board.state[OPEN_DECISIONS].get(mark.value):
                docket.close(board.turn, moot, WITHDRAWN)
    for key, oddity in present.items():
        if asked.get(key) is None:
            question = Question(
                "unknown-pattern",
                f"Remove the record {key} from the ledger?",
                {"record": key},
                f"No rule explains this: {oddity.description}.",
                "Yes: the next pass removes it. No: it is left as it is.",
            )
            asked.put(key, Mark(board.now, docket.ask(board.turn, question, SYSTEM).id))


def _find(board: Board) -> Iterator[Oddity]:
    for signal in board.state[SIGNALS].values():
        if signal.type not in SIGNAL_TYPES:
            yield Oddity(SIGNALS, signal.id, f"{signal.sender} sent a signal of type {signal.type}")
    for claim in board.claims():
        whose = f"the claim of {claim.session} on {claim.scope}"
        if claim.state not in (HELD, WAITING, LANDING):
            yield Oddity(CLAIMS, claim.id, f"{whose} is in the state {claim.state}")
        elif claim.access == WRITE and claim.state_at(board.now) == HELD:
            for rival in board.blockers([claim]):
                if rival.state_at(board.now) == HELD and (rival.since, rival.id) < (
                    claim.since,
                    claim.id,
                ):
                    yield Oddity(
                        CLAIMS, claim.id, f"{whose} overlaps an older one of {rival.session}"
                    )
