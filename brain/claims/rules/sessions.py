"""Starting and ending sessions, and handing one's claims to another."""

from collections.abc import Sequence

from brain.claims.model import (
    ENDED_SESSIONS,
    HELD,
    LAPSED,
    WAITING,
    Claim,
    Session,
)
from brain.claims.rules import lifecycle, waiting
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.opening import open_session
from brain.claims.rules.rule import rule
from brain.claims.tasks import PAST_TASKS, Task
from brain.claims.teamwork import HANDOFFS, Handoff
from brain.claims.wording import scopes_of
from brain.claims.work import Wait
from brain.core.errors import BadInput, Refused
from brain.core.records import Json
from brain.core.text import did_you_mean


@rule("wait", is_frequent=True)
def wait(edit: LedgerEdit, new_waits: Sequence[Wait]) -> Json:
    """Its first edit may be the one that was stopped, and only a session can be told to go on."""
    open_session(edit)
    waiting.begin(edit, new_waits)
    return {}


@rule("start")
def start(
    edit: LedgerEdit, mode: str = "", role: str = "", mission: str = "", intent: str = ""
) -> Json:
    return {"session": open_session(edit, mode=mode, role=role, mission=mission, intent=intent)}


@rule("end")
def end(
    edit: LedgerEdit, session_id: str = "", keeps_edits: bool = False, has_quit: bool = False
) -> Json:
    """With `keeps_edits`, a shared claim that has uncommitted lines lasts until it expires.

    If its agent `has_quit`, and did not say that it was done, what it waited for is remembered.
    """
    session_id = session_id or edit.caller.session
    claims = edit.claims_of(session_id)
    if has_quit:
        waiting.outlive(edit, [claim for claim in claims if claim.state == WAITING])
    else:
        waiting.give_up(edit, session_id)
    released = lifecycle.release_claims(
        edit, [c for c in claims if not (keeps_edits and c.has_uncommitted_lines(edit.now))]
    )
    for work in (each for each in edit.works.values() if each.session == session_id):
        edit.works.put(work.key, work._replace(is_dirty=work.is_dirty and keeps_edits))
    if session := edit.sessions.get(session_id):
        edit.sessions.delete(session_id)
        edit.state[ENDED_SESSIONS].put(session_id, session._replace(ended_at=edit.now))
        edit.log("session.ended", f"{session_id} ended", session=session_id)
    elif ended := edit.state[ENDED_SESSIONS].get(session_id):
        edit.state[ENDED_SESSIONS].put(session_id, ended._replace(fell_silent=False))
    return released


def abandon(edit: LedgerEdit, session_id: str) -> None:
    """Its worktree is gone, so whoever works in the clone is told."""
    freed = end(edit, session_id)["freed"]
    edit.tell_holders(freed, "The worktree of {session} was removed, which freed {scopes}.")


@rule("handoff")
def hand_off(
    edit: LedgerEdit,
    to: str,
    note: str = "",
    branch: str = "",
    commits: Sequence[str] = (),
    files: Sequence[str] = (),
) -> Json:
    sender, heir = edit.caller.session, _find_heir(edit, to)
    claims = [c for c in edit.claims_of(sender) if c.state_at(edit.now) != LAPSED]
    if not claims:
        raise Refused("nothing-to-hand-off", "this session has no claim", "See `brain status`.")
    moved = [_move(edit, claim, heir) for claim in claims]
    for work in (each for each in edit.works.values() if each.session == sender):
        edit.works.put(work.key, work._replace(session=heir.id))
    _move_tasks(edit, edit.sessions.get(sender), heir)
    scopes = tuple(claim.scope for claim in moved)
    handoff = Handoff(sender, to, edit.now, scopes, note, branch, tuple(commits), tuple(files))
    edit.state[HANDOFFS].put(edit.transaction.new_id("h", to), handoff)
    summary = f"{sender} handed {scopes_of(moved)} to {to}"
    edit.log("claim.handed_off", summary, session=sender, to=to, scopes=scopes)
    details = {"scopes": scopes, "branch": branch, "commits": commits, "files": files}
    edit.signal("HANDOFF", to, note or f"{summary}.", sender=sender, details=details)
    return {"claims": moved}


def _move_tasks(edit: LedgerEdit, sender: Session | None, heir: Session) -> None:
    for grant in map(edit.state[PAST_TASKS].get, sender.tasks if sender else ()):
        if grant and grant.session == edit.caller.session:
            heir = assign(edit, grant, heir)


def assign(edit: LedgerEdit, grant: Task, session: Session) -> Session:
    edit.state[PAST_TASKS].put(grant.key, grant._replace(session=session.id, at=edit.now))
    session = session._replace(
        mission=session.mission or grant.mission,
        tasks=tuple(dict.fromkeys([*session.tasks, grant.key])),
        task_scopes=tuple(dict.fromkeys([*session.task_scopes, *grant.scopes])),
    )
    edit.sessions.put(session.id, session)
    return session


def _move(edit: LedgerEdit, claim: Claim, heir: Session) -> Claim:
    moved = claim._replace(
        session=heir.id,
        worktree=heir.worktree,
        clone=heir.clone,
        branch=heir.branch,
        expires_at=max(claim.expires_at, edit.now + claim.ttl),
    )
    if claim.state != WAITING:
        moved = moved._replace(former={**claim.former, claim.session: edit.now})
    # The heir may have asked for the same scope. It ends up with one claim, the stronger.
    for twin in edit.twins(moved):
        if twin.access != moved.access:
            continue
        if moved.state == WAITING and twin.state_at(edit.now) in (HELD, WAITING):
            edit.remove(claim)
            return twin
        if twin.state == moved.state or (twin.state, moved.state) == (WAITING, HELD):
            edit.remove(twin)
            moved = moved._replace(
                works=tuple(dict.fromkeys(moved.works + twin.works)),
                footprints=moved.footprints + twin.footprints,
                expires_at=max(moved.expires_at, twin.expires_at),
            )
    return edit.put(moved)


def _find_heir(edit: LedgerEdit, session_id: str) -> Session:
    if session_id == edit.caller.session:
        raise BadInput("bad-session", "a session cannot hand off to itself", "Name another one.")
    return live_session(edit, session_id)


def live_session(edit: LedgerEdit, session_id: str) -> Session:
    if session := edit.sessions.get(session_id):
        return session
    guess = did_you_mean(session_id, (session.id for session in edit.sessions.values()))
    raise BadInput(
        "unknown-session",
        f"there is no live session {session_id}",
        f"{guess}Have it run `brain start` first; `brain status` lists the sessions.",
    )
