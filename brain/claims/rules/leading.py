"""A mission has one leader at a time."""

from brain.claims.model import LEADER, Session
from brain.claims.rules.edit import LedgerEdit
from brain.config.policy import MAX_TTL
from brain.core.errors import Refused
from brain.core.text import shell_words


def take_the_lead(edit: LedgerEdit, session: Session) -> None:
    """From a leader that has been silent for as long as a claim can last, and from no other."""
    for other in edit.sessions.values():
        if other.id == session.id or (other.role, other.mission) != (LEADER, session.mission):
            continue
        if edit.now - other.led_at < MAX_TTL:
            raise Refused(
                "not-leader",
                f"{other.id} already leads the mission {session.mission}",
                "Take another role. If that session is gone, a human runs "
                f"`brain release --session {shell_words(other.id)}`.",
            )
        step_down(edit, other.id, f"{session.id} took over")


def step_down(edit: LedgerEdit, session_id: str, reason: str) -> None:
    """It keeps its role, by which its commits are judged, and leaves the mission."""
    session = edit.sessions.get(session_id)
    if session and session.role == LEADER and session.mission:
        edit.sessions.put(session.id, session._replace(mission=""))
        edit.signal("INFO", session.id, f"You no longer lead {session.mission}: {reason}.")
