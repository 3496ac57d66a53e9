"""Sessions' questions, and answers that take effect in the same write."""

from collections.abc import Sequence

from brain.claims.rules import disputes
from brain.claims.rules.board import Board
from brain.claims.rules.settling import settle
from brain.claims.teamwork import EVERYONE
from brain.core.records import Json, from_json
from brain.core.text import listed, quoted
from brain.decisions import docket
from brain.decisions.approvals import history_of
from brain.decisions.docket import Question
from brain.decisions.model import ANSWERED, CHANGE, YES, Decision, Signature, open_decisions


def ask(board: Board, question: Json) -> Json:
    settle(board)
    return {"decision": docket.ask(board.turn, from_json(Question, question), board.caller.name)}


def approve(board: Board, question: Json, by: str, signature: Json) -> Json:
    settle(board)
    asked = {decision.id for decision in open_decisions(board.state)}
    decision = ask(board, question)["decision"]
    is_awaited = decision.id in asked or bool(board.sessions.get(board.caller.session))
    return answer(board, decision.id, YES, by, signature, is_awaited=is_awaited)


def answer(
    board: Board,
    decision_id: str,
    word: str,
    by: str,
    signature: Json | None = None,
    *,
    is_awaited: bool = True,
) -> Json:
    settle(board)  # a question that has expired, or no longer applies, takes no answer
    signed = from_json(Signature, signature or {})
    decision = docket.answer(board.turn, decision_id, word, by, signed)
    if decision.state == ANSWERED:
        if decision.kind in disputes.KINDS:
            disputes.apply_answer(board, decision)
        _announce(board, decision, is_awaited)
    return {"decision": decision}


def change_question(
    changes: Json, invariants: Sequence[str], context: str, excerpt: str, digest: str = ""
) -> Question:
    """`changes` maps each path to its old and new blob. `digest` is of the whole branch."""
    return Question(
        CHANGE,
        f"Allow the change to {listed(changes)}?",
        {"changes": changes, "invariants": sorted(invariants)}
        | ({"digest": digest} if digest else {}),
        context,
        "Yes lets exactly this content be committed and pushed.",
        excerpt,
    )


def announcements(decision: Decision) -> tuple[str, str]:
    """What the asker is told of an answer, and what everyone is if an Invariant changes."""
    paths, by = listed(decision.about.get("invariants", ())), decision.answered_by
    return (
        f"{decision.id} {docket.outcome_of(decision)}: {quoted(decision.question)}",
        f"An Invariant changes: {paths}, approved by {by}. "
        "Read it again once it is on the default branch."
        if decision.answer == YES
        else f"The approval of the change to {paths} was taken back by {by}.",
    )


def _announce(board: Board, decision: Decision, is_awaited: bool) -> None:
    (to_asker, to_everyone), details = announcements(decision), {"decision": decision.id}
    asker = decision.about["waiter"] if decision.kind in disputes.KINDS else decision.asked_by
    if is_awaited:
        board.signal("INFO", board.address_of(asker), to_asker, details=details)
    paths = decision.about.get("invariants")
    if paths and YES in (decision.answer, _earlier_answer(board, decision, paths[0])):
        board.signal("INFO", EVERYONE, to_everyone, about=paths[0], details=details)


def _earlier_answer(board: Board, decision: Decision, path: str) -> str:
    """The last one about the same change to that path."""
    blobs = decision.about["changes"][path]
    answers = [
        earlier.answer
        for earlier in history_of(board.state, path)
        if earlier.id != decision.id and earlier.about.get("changes", {}).get(path) == blobs
    ]
    return answers[-1] if answers else ""
