"""Giving a task to a session, with a claim on its scope, in one write."""

from brain.claims.model import LEADER, SOLO, WAITING, WORKER, Claim, Session
from brain.claims.rules.board import Board
from brain.claims.rules.granting import grant
from brain.claims.rules.sessions import assign, live_session, open_session
from brain.claims.rules.settling import settle
from brain.claims.teamwork import GRANTS, Grant
from brain.claims.wording import describe_obstacle, scopes_of
from brain.core.errors import Refused
from brain.core.records import Json, from_json


def not_leader(mission: str) -> Refused:
    message = f"only the leader of {mission or 'a mission'} dispatches, and this session is not it"
    return Refused("not-leader", message, "Ask the leader; `brain status` lists the sessions.")


def dispatch(board: Board, task: Json, ttl: float, writing_roles: list[str]) -> Json:
    wanted, leader = from_json(Grant, task), board.sessions.get(board.caller.session)
    if leader is None or (leader.role, leader.mission) != (LEADER, wanted.mission):
        raise not_leader(wanted.mission)
    open_session(board)
    worker = live_session(board, wanted.session)
    worker = worker._replace(role=worker.role or WORKER)
    claims = _give(board, wanted, worker, ttl)
    if worker.role not in writing_roles or worker.mission not in ("", wanted.mission):
        raise Refused(
            "wrong-session",
            f"{worker.id}, {worker.role} of {worker.mission or 'no mission'}, cannot do it",
            f"Choose a session of {wanted.mission} whose role may write `scope`.",
        )
    message = (
        f"Task {wanted.task} of the mission {wanted.mission} is yours, and you hold "
        f"{scopes_of(claims)}. `brain mission packet` has your instructions."
    )
    board.signal("INFO", worker.id, message, about=wanted.scopes[0])
    return {"claims": claims}


def take(board: Board, task: Json, ttl: float) -> Json:
    wanted, present = from_json(Grant, task), board.sessions.get(board.caller.session)
    session = open_session(board, mission=wanted.mission, role=(present and present.role) or SOLO)
    return {"claims": _give(board, wanted, session, ttl)}


def _give(board: Board, wanted: Grant, session: Session, ttl: float) -> list[Claim]:
    settle(board)
    earlier = board.state[GRANTS].get(wanted.key)
    is_update = earlier and earlier.session == session.id and earlier.blob != wanted.blob
    if earlier and board.sessions.get(earlier.session) and not is_update:
        message = f"the task {wanted.task} is already with {earlier.session}"
        hint = "That session can hand it off; once it has ended, the task can be given again."
        raise Refused("already-dispatched", message, hint)
    request = [
        Claim(
            id=board.turn.new_id("c", scope),
            session=session.id,
            scope=scope,
            state=WAITING,
            since=board.now,
            expires_at=board.now + ttl,
            ttl=ttl,
            intent=f"task {wanted.task} of {wanted.mission}",
            worktree=session.worktree,
            clone=session.clone,
            branch=session.branch,
        )
        for scope in wanted.scopes
    ]
    if blockers := board.blockers(request):
        message = f"the task's scope is taken: {describe_obstacle(blockers[0], board.now)}"
        raise Refused("scope-conflict", message, "Wait until it is free, or narrow the `scope`.")
    assign(board, wanted, session)
    board.turn.log(
        "task.dispatched",
        f"Task {wanted.task} of {wanted.mission} goes to {session.id}",
        mission=wanted.mission,
        task=wanted.task,
        session=session.id,
        scopes=wanted.scopes,
    )
    return grant(board, request, board.now)
