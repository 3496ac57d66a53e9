"""Sessions' questions, and answers that take effect in the same write."""

from collections.abc import Sequence

from brain.claims.model import EVERYONE
from brain.claims.rules import disputes
from brain.claims.rules.board import Board
from brain.claims.rules.settling import settle
from brain.claims.wording import listed
from brain.core.records import Json, from_json
from brain.core.text import quoted
from brain.decisions import docket
from brain.decisions.docket import Question
from brain.decisions.model import ANSWERED, CHANGE, YES, Decision


def ask(board: Board, question: Json) -> Json:
    settle(board)
    return {"decision": docket.ask(board.turn, from_json(Question, question), board.caller.name)}


def approve(board: Board, question: Json, by: str) -> Json:
    return answer(board, ask(board, question)["decision"].id, YES, by)


def answer(board: Board, decision_id: str, word: str, by: str) -> Json:
    settle(board)  # a question that has expired, or no longer applies, takes no answer
    decision = docket.answer(board.turn, decision_id, word, by)
    if decision.state == ANSWERED:
        if decision.kind in disputes.KINDS:
            disputes.apply_answer(board, decision)
        _announce(board, decision)
    return {"decision": decision}


def change_question(
    changes: Json, invariants: Sequence[str], context: str, excerpt: str
) -> Question:
    """`changes` maps each path to its old and new blob."""
    return Question(
        CHANGE,
        f"Allow the change to {listed(changes)}?",
        {"changes": changes, "invariants": sorted(invariants)},
        context,
        "Yes lets exactly this content be committed and pushed.",
        excerpt,
    )


def _announce(board: Board, decision: Decision) -> None:
    asker = decision.about["waiter"] if decision.kind in disputes.KINDS else decision.asked_by
    if asker != board.caller.name or board.sessions.get(asker):
        message = f"{decision.id} {docket.outcome_of(decision)}: {quoted(decision.question)}"
        board.signal("INFO", asker, message, details={"decision": decision.id})
    if decision.answer == YES and (paths := decision.about.get("invariants")):
        message = (
            f"An Invariant changes: {listed(paths)}, approved by {decision.answered_by}. "
            "Read it again once it is on the default branch."
        )
        board.signal("INFO", EVERYONE, message, about=paths[0], details={"decision": decision.id})
