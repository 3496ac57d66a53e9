"""Asking for scopes: granted together, queued together, or refused without a trace."""

from collections.abc import Sequence
from typing import NamedTuple

from brain.claims.model import HELD, STALE, WAITING, WRITE, Claim, Work
from brain.claims.rules.board import Board
from brain.claims.rules.granting import grant
from brain.claims.rules.sessions import open_session
from brain.claims.rules.settling import settle
from brain.claims.wording import describe_obstacle, holders_of, scopes_of, way_past
from brain.core import limits
from brain.core.errors import Refused
from brain.core.findings import ERROR, Finding
from brain.core.records import Json, from_json
from brain.core.scopes import Scope

REFUSE, QUEUE, CONTEST = "refuse", "queue", "contest"
_TICK = 0.001


class Wanted(NamedTuple):
    """One scope of a request, with what the claimant's clone knows of it."""

    scope: str
    relatives: tuple[str, ...] = ()
    invariants: tuple[str, ...] = ()
    work: tuple[Work, ...] = ()


def claim(
    board: Board,
    wanted: Sequence[Json],
    ttl: float,
    access: str = WRITE,
    if_taken: str = REFUSE,
    tip: str = "",
    mode: str = "",
    intent: str = "",
) -> Json:
    settle(board)  # whoever queued first is served first
    is_new = board.sessions.get(board.caller.session) is None
    session = open_session(board, mode=mode, intent=intent if is_new else "")
    operation = board.turn.operation
    start = operation.at if operation.deferred else board.now
    if operation.deferred and if_taken != QUEUE:
        # It was acknowledged offline, so it cannot simply be refused now.
        if_taken = CONTEST if start + ttl > board.now else QUEUE
    request = [
        Claim(
            id=board.turn.new_id("c", item.scope),
            session=session.id,
            state=WAITING,
            since=board.now,
            expires_at=board.now + ttl,
            ttl=ttl,
            access=access,
            intent=intent or session.intent,
            worktree=session.worktree,
            clone=session.clone,
            branch=session.branch,
            tip=tip,
            **item._asdict(),
        )
        for item in (from_json(Wanted, raw) for raw in wanted)
    ]
    place(board, request, if_taken, start)
    settle(board)
    keys = {Scope.parse(item.scope).key for item in request}
    own = [c for c in board.claims_of(session.id) if c.area.key in keys and c.access == access]
    waiting = [claim for claim in own if claim.state == WAITING]
    blockers = board.blockers(waiting)
    # Nobody is there to read this outcome. A contest that priority settled has had its signal.
    if operation.deferred and waiting and (waiting[0].contest or if_taken == QUEUE):
        message = f"Your offline claim on {scopes_of(waiting)} waits behind {holders_of(blockers)}."
        board.signal("BLOCKED_ON", session.id, message, about=waiting[0].scope)
    return {"claims": own, "blockers": blockers}


def place(board: Board, request: list[Claim], if_taken: str, start: float) -> None:
    blockers = board.blockers(request)
    if not blockers:
        grant(board, request, start)
    elif if_taken == REFUSE:
        raise Refused.of([_refusal(board, request, blocker) for blocker in blockers])
    else:
        _enqueue(board, request, contest=if_taken == CONTEST)
    live = sum(claim.state_at(board.now) != STALE for claim in board.claims())
    if live > limits.LIVE_CLAIMS:
        raise Refused(
            "too-many-claims",
            f"this would pass the limit of {limits.LIVE_CLAIMS:,} live claims",
            "Claim folders or globs instead of single files.",
        )


def _enqueue(board: Board, request: list[Claim], *, contest: bool) -> None:
    request = [claim for claim in request if not _already_holds(board, claim)]
    earlier = [twin for claim in request for twin in board.twins(claim) if twin.state == WAITING]
    # Asking again keeps one's place, and the decision that may be open about it.
    repeated = len(earlier) == len(request) and len({twin.request for twin in earlier}) == 1
    request_id = earlier[0].request if repeated else board.turn.new_id("r", request[0].id)
    # Last in the queue, even if this clock is behind the others, or one batch has several requests.
    since = max([board.now, *(round(ahead[0].since + _TICK, 3) for ahead in board.queue())])
    for claim in request:
        claim = claim._replace(since=since)
        for twin in board.twins(claim):
            if twin.state == WAITING:
                board.remove(twin)
                claim = claim._replace(work=claim.work or twin.work, former=twin.former)
                if repeated:
                    claim = claim._replace(id=twin.id, since=twin.since)
        board.put(
            claim._replace(
                state=WAITING,
                expires_at=board.now + claim.ttl,
                request=request_id,
                contest=contest,
                invariants=claim.invariants if contest else (),
                provisional=board.turn.preview,
            )
        )
    verb = "contests" if contest else "waits for"
    board.log_claims("queued", "{session} " + verb + " {scopes}", request)


def _already_holds(board: Board, claim: Claim) -> bool:
    twins = board.twins(claim)
    holds = any(twin.access == WRITE and twin.state_at(board.now) == HELD for twin in twins)
    return holds and not board.blockers([claim])


def _refusal(board: Board, request: list[Claim], blocker: Claim) -> Finding:
    wanted = next(claim.scope for claim in request if claim.area.overlaps(blocker.area))
    return Finding(
        "scope-taken",
        ERROR,
        f"cannot claim {wanted}: {describe_obstacle(blocker, board.now)}",
        way_past(blocker, wanted, board.now),
    )
