"""Who is still there. No session writes only to say so, unless it has been quiet for a day."""

from brain.claims.model import CLAIMS, ENDED_SESSIONS, last_activity
from brain.claims.rules import opening, sessions
from brain.claims.rules.edit import LedgerEdit
from brain.claims.work import LANDING_LIMIT
from brain.core.times import DAY, MINUTE

LONGEST_SILENCE = LANDING_LIMIT


def note_activity(edit: LedgerEdit, *, has_acted: bool) -> None:
    name, at = edit.caller.session, edit.transaction.operation.at
    session = edit.sessions.get(name)
    if name and not session and (ended := edit.state[ENDED_SESSIONS].get(name)):
        if ended.fell_silent:
            opening.open_session(edit)
    elif session:
        quiet_for = at - last_activity(session, edit.state[CLAIMS].values())
        if quiet_for > (MINUTE if has_acted else DAY):
            edit.sessions.put(name, session._replace(active_at=at))


def end_the_silent(edit: LedgerEdit) -> None:
    claiming = {claim.session for claim in edit.state[CLAIMS].values()}
    for session in edit.sessions.values():
        if session.id not in claiming and edit.now - last_activity(session, ()) > LONGEST_SILENCE:
            edit.sessions.put(session.id, session._replace(fell_silent=True))
            sessions.end(edit, session.id, has_quit=True)
