"""Every kind of operation, by the name under which the outbox stores it."""

from collections.abc import Callable, Sequence

from brain.claims.model import Progress
from brain.claims.rules import holding, joining, questions, requests, sessions, signals
from brain.claims.rules.board import Board
from brain.claims.rules.settling import settle
from brain.core.errors import CannotEvaluate
from brain.core.records import Json, from_json
from brain.ledger.operations import JOIN, Turn
from brain.ledger.state import State


def _sync(board: Board, abandoned: Sequence[str] = ()) -> Json:
    for session_id in abandoned:
        sessions.end(board, session_id)
    return {}


_HANDLERS: dict[str, Callable[..., Json]] = {
    "sync": _sync,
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
    "import": joining.import_rows,
    JOIN: joining.join,
}


def reduce(turn: Turn) -> Json:
    """Any operation may bring `progress`: what its clone saw in git just before."""
    if (handler := _HANDLERS.get(turn.operation.kind)) is None:
        message = f"a newer release left a write ({turn.operation.kind}) in this clone's outbox"
        raise CannotEvaluate("outbox-too-new", message, "Upgrade git-brain.")
    board = Board(turn)
    arguments = dict(turn.operation.arguments)
    holding.record_progress(board, [from_json(Progress, p) for p in arguments.pop("progress", ())])
    result = handler(board, **arguments)
    settle(board)
    return result


def read_every_record(state: State) -> None:
    for table in joining.TABLES:
        state[table].values()
