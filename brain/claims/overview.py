"""What a lead asks of the ledger: how each work stands, who waits for whom, and who is quiet."""

from collections.abc import Sequence
from typing import NamedTuple

from brain.claims.model import (
    HELD,
    SESSIONS,
    STALE,
    WAITING,
    Claim,
    Session,
    last_activity,
    live_claims,
)
from brain.claims.teamwork import ASKED_AT, SIGNALS
from brain.claims.waits import Pause, pauses
from brain.claims.work import WORK, Work, work_key
from brain.config.policy import Policy
from brain.core.scopes.scope import ScopeIndex
from brain.decisions.model import Decision, open_decisions
from brain.ledger.state import State

WORKING, STALLED, READY, FAILED = "working", "stalled", "ready", "failed"


class Wait(NamedTuple):
    request: list[Claim]
    behind: list[Claim]


class LateCollision(NamedTuple):
    """Two machines changed the same lines before either had heard of the other."""

    first: Claim
    late: Claim
    lines: str


class WorkRow(NamedTuple):
    work: Work
    state: str
    waits_for: list[Claim]
    question: Decision | None = None
    pause: Pause | None = None
    is_gone: bool = False
    """No agent is at it."""
    is_answered: bool = False


def work_rows(
    state: State, claims: Sequence[Claim], queue: Sequence[Wait], now: float, ttl: float
) -> list[WorkRow]:
    """A session's branch is work from its start, though it has no record until it changes."""
    works = {key: work for key, work in state[WORK].items() if _is_in_flight(work)}
    paused = pauses(state, now)
    for session in state[SESSIONS].values():
        is_listed = any(work.session == session.id for work in works.values())
        if not is_listed and session.branch:
            pushed = works.pop(work_key("", session.branch), Work("", ""))
            own = pushed._replace(clone=session.clone, branch=session.branch, session=session.id)
            works[session.id] = own._replace(worktree=session.worktree)
    rows, by_id = [], {claim.id: claim for claim in claims}
    unread = (s for s in state[SIGNALS].values() if ASKED_AT in s.details and not s.read_by)
    answered = {signal.to for signal in unread}
    for work in sorted(works.values(), key=lambda work: (work.branch, work.session)):
        own_claims = [claim for claim in claims if claim.session == work.session]
        behind = [
            c for wait in queue if wait.request[0].session == work.session for c in wait.behind
        ]
        asked = (
            d for d in open_decisions(state) if work.session in d.askers and d.expires_at > now
        )
        question, live = next(asked, None), state[SESSIONS].get(work.session)
        has_lapsed = live and now - last_activity(live, own_claims) > ttl
        is_gone = not live or work.is_deserted or (has_lapsed and _is_in_flight(work))
        ahead = [by_id[key] for claim in own_claims for key in claim.late if key in by_id]
        pause = paused.get(work.key)
        is_held_up = pause and not pause.can_go_on
        behind += (
            [each.claim for each in pause.awaited if each.claim] if pause and is_held_up else []
        )
        is_answered = work.session in answered
        is_empty = not work.tip or (work.is_run and not work.has_committed)
        if work.is_cancelled:
            standing = FAILED
        elif behind or question or is_held_up or (ahead and is_gone and not work.is_dirty):
            standing = WAITING
        elif work.handed_back.reason and not work.is_dirty:
            standing = FAILED
        elif work.clone and is_gone:
            standing = STALLED if work.is_dirty or pause or is_answered or is_empty else READY
        else:
            standing = WORKING
        rows.append(
            WorkRow(work, standing, behind + ahead, question, pause, bool(is_gone), is_answered)
        )
    return rows


def rows_now(state: State, now: float, policy: Policy) -> list[WorkRow]:
    claims = live_claims(state, now)
    queue = waits(claims, now, policy.ask_when_stale)
    return work_rows(state, claims, queue, now, policy.claim_ttl)


def _is_in_flight(work: Work) -> bool:
    return bool(work.tip or work.is_dirty or work.waits or (work.tasks and work.is_run))


def waits(claims: Sequence[Claim], now: float, ask_when_stale: bool) -> list[Wait]:
    requests: dict[str, list[Claim]] = {}
    for claim in (each for each in claims if each.state == WAITING):
        requests.setdefault(claim.request or claim.id, []).append(claim)
    index = ScopeIndex((claim.area, claim) for claim in claims if requests)

    def behind(request: list[Claim]) -> list[Claim]:
        pairs = ((other, wanted) for wanted in request for other in index.overlapping(wanted.area))
        return list({o.id: o for o, w in pairs if o.keeps_out(w, now, ask_when_stale)}.values())

    return [Wait(request, behind(request)) for request in requests.values()]


def late_collisions(claims: Sequence[Claim]) -> list[LateCollision]:
    by_id = {claim.id: claim for claim in claims}
    pairs = ((claim, *each) for claim in claims for each in claim.late.items())
    return [LateCollision(by_id[key], late, lines) for late, key, lines in pairs if key in by_id]


def is_silent(
    session: Session, claims: Sequence[Claim], awaited: set[str], now: float, ttl: float
) -> bool:
    """An agent at work renews its claims at half their life. `awaited` are sessions' ids."""
    own = [claim for claim in claims if claim.session == session.id]
    if any(claim.state_at(now) == STALE for claim in own):
        return True
    if session.id in awaited and any(
        c.state_at(now) == HELD and c.is_due_for_renewal(now) for c in own
    ):
        return True
    holds_something = bool(session.tasks) or any(claim.state == HELD for claim in own)
    longest = max([ttl, *(claim.ttl for claim in own)])
    return holds_something and now - last_activity(session, own) > longest
