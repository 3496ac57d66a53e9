"""Recording what a pack calls for: cards, notices and a mission's new mode. Each happens once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from brain.claims.rules.board import Board
from brain.claims.rules.settling import settle
from brain.claims.teamwork import EVERYONE, FIRED, Mark
from brain.core.records import EMPTY, Json, from_json
from brain.decisions import docket
from brain.decisions.approvals import history_of
from brain.decisions.docket import Question
from brain.decisions.model import CARD, OPEN_DECISIONS, WITHDRAWN, Decision, card_key


class DueCard(NamedTuple):
    question: Question
    answers_seen: int
    """If the card has more by now, one may be to this very question."""


class Firing(NamedTuple):
    mission: str
    binding: str
    subject: str
    notice: str = ""

    @property
    def key(self) -> str:
        return f"{fired_key(self.mission, self.binding)}/{self.subject}"


def fired_key(mission: str, binding: str) -> str:
    return f"{mission}/{binding}"


def mode_key(mission: str) -> str:
    return f"/mode/{mission}/"


def react(
    board: Board,
    cards: Sequence[Json] = (),
    firings: Sequence[Json] = (),
    modes: Mapping[str, str] = EMPTY,
) -> Json:
    settle(board)
    for firing in firings:
        _fire(board, from_json(Firing, firing))
    for mission, mode in modes.items():
        _note_mode(board, mission, mode)
    opened = (_open(board, from_json(DueCard, card)) for card in cards)
    return {"decisions": [decision for decision in opened if decision]}


def _fire(board: Board, firing: Firing) -> None:
    fired, (mission, binding, _, notice) = board.state[FIRED], firing
    if fired.get(firing.key):
        return
    for key in (firing.key, fired_key(mission, binding)):
        fired.put(key, Mark(board.now))
    board.turn.log(
        "binding.fired", f"The binding {binding} fired", mission=mission, binding=binding
    )
    if notice:
        board.turn.log("binding.notified", notice, mission=mission, message=notice)
        board.signal("INFO", EVERYONE, notice)


def _note_mode(board: Board, mission: str, mode: str) -> None:
    """Only to tell a change from no change. The mode itself is always derived."""
    last = board.state[FIRED].get(mode_key(mission))
    if not last or last.value != mode:
        board.state[FIRED].put(mode_key(mission), Mark(board.now, mode))
        ends = {"from": last.value if last else "", "to": mode}
        board.turn.log("mode.changed", f"{mission} is now in {mode}", mission=mission, **ends)


def _open(board: Board, due: DueCard) -> Decision | None:
    about, asker = due.question.about, board.caller.name
    if len(history_of(board.state, card_key(about["mission"], about["card"]))) > due.answers_seen:
        return None
    for older in board.state[OPEN_DECISIONS].values():
        # The same session's earlier question about what it has since edited.
        is_own = older.kind == CARD and older.asked_by == asker == board.caller.session
        is_same_card = {**older.about, "subject": ""} == {**about, "subject": ""}
        if is_own and is_same_card and "binding" not in about and older.about != about:
            docket.close(board.turn, older, WITHDRAWN)
    return docket.ask(board.turn, due.question, asker)
