"""What follows from time and from other writes. Every write runs it, so no daemon has to."""

from brain.claims.model import LAPSED, WAITING
from brain.claims.rules import disputes
from brain.claims.rules.board import SYSTEM, Board
from brain.claims.rules.granting import grant_from_queue
from brain.claims.teamwork import SIGNALS
from brain.core.clock import DAY
from brain.core.text import counted, quoted
from brain.decisions import docket
from brain.decisions.model import OPEN_DECISIONS, WITHDRAWN

_KEPT_AFTER_DELIVERY = DAY
_KEPT_UNREAD = 7 * DAY


def settle(board: Board) -> None:
    _remove_lapsed_claims(board)
    while _serve_queue(board):
        pass
    _update_decisions(board)
    _archive_signals(board)


def _remove_lapsed_claims(board: Board) -> None:
    lapsed = [claim for claim in board.claims() if claim.state_at(board.now) == LAPSED]
    for claim in lapsed:
        board.remove(claim)
    board.log_claims("expired", "The claim of {session} on {scopes} expired", lapsed)
    waiting = [claim for claim in lapsed if claim.state == WAITING]
    board.tell_of_loss(waiting, "Your place in the queue for {scopes} expired.")
    board.tell_of_loss(
        [claim for claim in lapsed if claim.work and claim not in waiting],
        "The claim of {session} on {scopes} expired before its work was seen to land.",
    )


def _serve_queue(board: Board) -> bool:
    """Move one request, since that can change what blocks the rest."""
    for request in board.queue():
        blockers = board.blockers(request)
        if not blockers:
            grant_from_queue(board, request)
            return True
        if request[0].contest and disputes.decide_contest(board, request, blockers):
            return True
    return False


def _update_decisions(board: Board) -> None:
    for decision in docket.expire(board.turn):
        if board.sessions.get(decision.asked_by):
            message = f"{decision.id} expired unanswered: {quoted(decision.question)}"
            board.signal("INFO", decision.asked_by, message)
    questions = disputes.open_questions(board)
    wanted = {question.digest for question in questions}
    for decision in board.state[OPEN_DECISIONS].values():
        if decision.kind in disputes.KINDS and decision.digest not in wanted:
            docket.close(board.turn, decision, WITHDRAWN)
    for question in questions:
        docket.ask(board.turn, question, SYSTEM)


def _archive_signals(board: Board) -> None:
    old = [
        signal
        for signal in board.state[SIGNALS].values()
        if board.now - (signal.delivered_at or signal.sent_at)
        >= (_KEPT_AFTER_DELIVERY if signal.delivered_at else _KEPT_UNREAD)
    ]
    for signal in old:
        board.state[SIGNALS].delete(signal.id)
    if old:
        board.turn.log("signal.archived", f"Archived {counted(len(old), 'signal')}")
