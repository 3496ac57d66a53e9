"""Starting and ending sessions, and handing one's claims to another."""

from collections.abc import Sequence

from brain.claims.model import (
    ENDED_SESSIONS,
    HELD,
    LAPSED,
    LEADER,
    WAITING,
    Claim,
    Session,
    find_session,
)
from brain.claims.rules import holding, leading
from brain.claims.rules.board import Board
from brain.claims.teamwork import GRANTS, HANDOFFS, Grant, Handoff
from brain.claims.wording import scopes_of
from brain.core.errors import BadInput, Refused
from brain.core.records import Json
from brain.core.text import did_you_mean


def open_session(board: Board, **details: str) -> Session:
    """The caller's session, started if need be. Empty details leave what was there."""
    caller = board.caller
    session = board.sessions.get(caller.session)
    if session is None:
        earlier = find_session(board.state, caller.session)
        session = Session(caller.session, caller.default_mode, board.now)
        if earlier:
            session = earlier._replace(
                mode=session.mode, started_at=board.now, intent="", ended_at=0.0
            )
            board.state[ENDED_SESSIONS].delete(earlier.id)
        board.turn.log("session.started", f"{session.id} started", session=session.id)
    session = session._replace(
        worktree=caller.worktree,
        clone=caller.clone,
        instance=caller.instance,
        branch=caller.branch,
        mode=details.get("mode") or session.mode,
        role=details.get("role") or session.role,
        mission=details.get("mission") or session.mission,
        intent=details.get("intent") or session.intent,
    )
    if session.role == LEADER and session.mission:
        leading.take_the_lead(board, session)
        session = session._replace(led_at=board.now)
    board.sessions.put(session.id, session)
    return session


def start(board: Board, **details: str) -> Json:
    return {"session": open_session(board, **details)}


def end(board: Board, session_id: str = "") -> Json:
    session_id = session_id or board.caller.session
    released = holding.let_go(board, board.claims_of(session_id))
    if session := board.sessions.get(session_id):
        board.sessions.delete(session_id)
        board.state[ENDED_SESSIONS].put(session_id, session._replace(ended_at=board.now))
        board.turn.log("session.ended", f"{session_id} ended", session=session_id)
    return released


def abandon(board: Board, session_id: str) -> None:
    """Its worktree is gone, so whoever works in the clone is told."""
    freed = end(board, session_id)["freed"]
    board.tell_of_loss(freed, "The worktree of {session} was removed, which freed {scopes}.")


def hand_off(
    board: Board,
    to: str,
    note: str = "",
    branch: str = "",
    commits: Sequence[str] = (),
    files: Sequence[str] = (),
) -> Json:
    sender, heir = board.caller.session, _find_heir(board, to)
    claims = [c for c in board.claims_of(sender) if c.state_at(board.now) != LAPSED]
    if not claims:
        raise Refused("nothing-to-hand-off", "this session has no claim", "See `brain status`.")
    moved = [_move(board, claim, heir) for claim in claims]
    _move_tasks(board, board.sessions.get(sender), heir)
    scopes = tuple(claim.scope for claim in moved)
    handoff = Handoff(sender, to, board.now, scopes, note, branch, tuple(commits), tuple(files))
    board.state[HANDOFFS].put(board.turn.new_id("h", to), handoff)
    summary = f"{sender} handed {scopes_of(moved)} to {to}"
    board.turn.log("claim.handed_off", summary, session=sender, to=to, scopes=scopes)
    details = {"scopes": scopes, "branch": branch, "commits": commits, "files": files}
    board.signal("HANDOFF", to, note or f"{summary}.", sender=sender, details=details)
    return {"claims": moved}


def _move_tasks(board: Board, sender: Session | None, heir: Session) -> None:
    for grant in map(board.state[GRANTS].get, sender.tasks if sender else ()):
        if grant and grant.session == board.caller.session:
            heir = assign(board, grant, heir)


def assign(board: Board, grant: Grant, session: Session) -> Session:
    board.state[GRANTS].put(grant.key, grant._replace(session=session.id, at=board.now))
    session = session._replace(
        mission=session.mission or grant.mission,
        tasks=tuple(dict.fromkeys([*session.tasks, grant.key])),
        task_scopes=tuple(dict.fromkeys([*session.task_scopes, *grant.scopes])),
    )
    board.sessions.put(session.id, session)
    return session


def _move(board: Board, claim: Claim, heir: Session) -> Claim:
    moved = claim._replace(
        session=heir.id,
        worktree=heir.worktree,
        clone=heir.clone,
        branch=heir.branch,
        expires_at=max(claim.expires_at, board.now + claim.ttl),
    )
    if claim.state != WAITING:
        moved = moved._replace(former={**claim.former, claim.session: board.now})
    # The heir may have asked for the same scope. It ends up with one claim, the stronger.
    for twin in board.twins(moved):
        if twin.access != moved.access:
            continue
        if moved.state == WAITING and twin.state_at(board.now) in (HELD, WAITING):
            board.remove(claim)
            return twin
        if twin.state == moved.state or (twin.state, moved.state) == (WAITING, HELD):
            board.remove(twin)
            work = tuple(dict.fromkeys(moved.work + twin.work))
            moved = moved._replace(work=work, expires_at=max(moved.expires_at, twin.expires_at))
    return board.put(moved)


def _find_heir(board: Board, session_id: str) -> Session:
    if session_id == board.caller.session:
        raise BadInput("bad-session", "a session cannot hand off to itself", "Name another one.")
    return live_session(board, session_id)


def live_session(board: Board, session_id: str) -> Session:
    if session := board.sessions.get(session_id):
        return session
    guess = did_you_mean(session_id, (session.id for session in board.sessions.values()))
    raise BadInput(
        "unknown-session",
        f"there is no live session {session_id}",
        f"{guess}Have it run `brain start` first; `brain status` lists the sessions.",
    )
