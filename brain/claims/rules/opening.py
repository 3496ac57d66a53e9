"""Opening the caller's session, which most rules do first."""

from brain.claims.model import ENDED_SESSIONS, LEADER, Session, find_session
from brain.claims.rules import leading
from brain.claims.rules.edit import LedgerEdit


def open_session(
    edit: LedgerEdit, *, mode: str = "", role: str = "", mission: str = "", intent: str = ""
) -> Session:
    """The caller's session, started if need be. Empty details leave what was there."""
    caller = edit.caller
    session = edit.sessions.get(caller.session)
    if session is None:
        earlier = find_session(edit.state, caller.session)
        session = Session(caller.session, caller.default_mode, edit.now)
        if earlier:
            kept = earlier if earlier.fell_silent else session
            session = earlier._replace(
                mode=kept.mode,
                intent=kept.intent,
                started_at=edit.now,
                ended_at=0.0,
                fell_silent=False,
            )
            edit.state[ENDED_SESSIONS].delete(earlier.id)
        edit.log("session.started", f"{session.id} started", session=session.id)
    session = session._replace(
        worktree=caller.worktree,
        clone=caller.clone,
        instance=caller.instance,
        branch=caller.branch,
        mode=mode or session.mode,
        role=role or session.role,
        mission=mission or session.mission,
        intent=intent or session.intent,
    )
    if session.role == LEADER and session.mission:
        leading.take_the_lead(edit, session)
        session = session._replace(led_at=edit.now)
    edit.sessions.put(session.id, session)
    return session
