"""Sending signals, and marking them delivered."""

from collections.abc import Sequence

from brain.claims.model import ENDED_SESSIONS
from brain.claims.rules.board import Board
from brain.claims.teamwork import EVERYONE, SIGNALS
from brain.core.findings import WARNING, Finding
from brain.core.records import Json
from brain.core.text import did_you_mean


def send(board: Board, kind: str, to: str, message: str, about: str = "") -> Json:
    sessions = board.sessions.values()
    known = {EVERYONE, *(s.id for s in sessions), *(s.instance for s in sessions)}
    if to not in known:
        # Sent all the same: an instance is unknown here until one of its sessions starts.
        status = "has ended" if board.state[ENDED_SESSIONS].get(to) else "is not live"
        hint = f"{did_you_mean(to, known)}`brain status` lists the sessions."
        note = f"{to} {status}, so the signal may never be read"
        board.turn.findings.append(Finding("unknown-recipient", WARNING, note, hint))
    return {"signal": board.signal(kind, to, message, about=about, sender=board.caller.name)}


def deliver(board: Board, ids: Sequence[str]) -> Json:
    reader = board.caller.session or board.caller.worktree
    for signal in map(board.state[SIGNALS].get, ids):
        if signal and reader not in signal.read_by:
            delivered = signal._replace(
                read_by=(*signal.read_by, reader), delivered_at=signal.delivered_at or board.now
            )
            board.state[SIGNALS].put(signal.id, delivered)
            board.turn.log(
                "signal.delivered", f"{board.caller.name} read {signal.id}", id=signal.id
            )
    return {}
