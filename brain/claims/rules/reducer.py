"""Every kind of operation, by the name under which the outbox stores it."""

from collections.abc import Callable, Mapping

from brain.claims.rules import (
    holding,
    joining,
    questions,
    reactions,
    requests,
    sessions,
    signals,
    tasks,
)
from brain.claims.rules.board import Board
from brain.claims.rules.settling import settle
from brain.claims.teamwork import Progress
from brain.core.errors import CannotEvaluate
from brain.core.records import EMPTY, Json, from_json
from brain.ledger.operations import JOIN, Turn


def _sync(board: Board, pushed_branch: str = "") -> Json:
    if pushed_branch and (session := board.sessions.get(board.caller.session)):
        board.sessions.put(session.id, session._replace(branch=pushed_branch))
    return {}


def _probe(board: Board) -> Json:
    board.turn.log("ledger.probed", f"{board.caller.name} checked that it may write here")
    return {}


_HANDLERS: dict[str, Callable[..., Json]] = {
    "sync": _sync,
    "probe": _probe,
    "start": sessions.start,
    "end": sessions.end,
    "handoff": sessions.hand_off,
    "claim": requests.claim,
    "renew": holding.renew,
    "release": holding.release,
    "withdraw": holding.withdraw,
    "signal": signals.send,
    "deliver": signals.deliver,
    "ask": questions.ask,
    "answer": questions.answer,
    "approve": questions.approve,
    "dispatch": tasks.dispatch,
    "take": tasks.take,
    "react": reactions.react,
    "import": joining.import_rows,
    JOIN: joining.join,
}


def reduce(turn: Turn, more_handlers: Mapping[str, Callable[..., Json]] = EMPTY) -> Json:
    """Any operation may bring what its clone saw in git: `progress`, and `abandoned` sessions."""
    if (handler := {**_HANDLERS, **more_handlers}.get(turn.operation.kind)) is None:
        message = f"a newer release left a write ({turn.operation.kind}) in this clone's outbox"
        raise CannotEvaluate("outbox-too-new", message, "Upgrade git-brain.")
    board = Board(turn)
    arguments = dict(turn.operation.arguments)
    holding.record_progress(board, [from_json(Progress, p) for p in arguments.pop("progress", ())])
    for session_id in arguments.pop("abandoned", ()):
        sessions.abandon(board, session_id)
    result = handler(board, **arguments)
    settle(board)
    return result
