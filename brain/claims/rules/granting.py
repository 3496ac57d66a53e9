"""Moving claims between waiting and held. Callers have checked that nothing blocks them."""

from brain.claims.model import HELD, LANDING, STALE, WAITING, WRITE, Claim
from brain.claims.rules.board import Board
from brain.claims.wording import scopes_of
from brain.core.findings import WARNING, Finding


def grant(board: Board, request: list[Claim], start: float) -> list[Claim]:
    granted = []
    for claim in request:
        if claim.access == WRITE:
            _clear_the_way(board, claim)
        held = claim._replace(
            state=HELD,
            since=board.now,
            expires_at=start + claim.ttl,
            request="",
            contest=False,
            invariants=(),
            provisional=board.turn.preview,
        )
        granted.append(board.put(_absorb_twins(board, held)))
    board.log_claims("granted", "{session} holds {scopes}", granted)
    return granted


def grant_from_queue(board: Board, request: list[Claim]) -> None:
    granted = grant(board, request, board.now)
    message = f"You now hold {scopes_of(granted)}. Pull first if your branch is behind."
    board.signal("INFO", granted[0].session, message, about=granted[0].scope)


def preempt(board: Board, losers: list[Claim], winner: list[Claim], reason: str) -> None:
    """The losers wait, ahead of later arrivals. Their files are never touched."""
    for session in dict.fromkeys(claim.session for claim in losers):
        own = [claim for claim in losers if claim.session == session]
        request = board.turn.new_id("r", own[0].id)
        for claim in own:
            expiry = board.now + claim.ttl
            board.put(claim._replace(state=WAITING, request=request, expires_at=expiry))
        message = (
            f"{winner[0].session} now holds {scopes_of(winner)} ({reason}). "
            f"Your claim on {scopes_of(own)} waits behind it."
        )
        board.signal("BLOCKED_ON", session, message, about=own[0].scope)
    board.log_claims("preempted", "{session} lost {scopes}, and waits", losers)
    grant_from_queue(board, winner)


def _clear_the_way(board: Board, claim: Claim) -> None:
    for other in board.overlapping(claim):
        if other.session == claim.session or other.access != WRITE:
            continue
        if other.state_at(board.now) == STALE:
            _take_over(board, other, claim)
        elif other.state_at(board.now) == LANDING:
            inherited = other._replace(
                session=claim.session,
                state=LANDING,
                expires_at=other.deadline_at(board.now),
                former={**other.former, other.session: board.now},
            )
            board.log_claims("inherited", "{session} inherited {scopes}", [board.put(inherited)])


def _take_over(board: Board, stale: Claim, claim: Claim) -> None:
    board.remove(stale)
    summary = f"{claim.session} took over {stale.scope}, a stale claim of {stale.session}"
    board.turn.log("claim.taken_over", summary, session=stale.session, scopes=[stale.scope])
    board.signal("INFO", board.address_of(stale.session), f"{summary}.", about=stale.scope)
    if claim.session == board.caller.session:
        board.turn.findings.append(Finding("took-over", WARNING, summary))


def _absorb_twins(board: Board, claim: Claim) -> Claim:
    """Claiming again extends a claim; it does not make a second one."""
    for twin in board.twins(claim):
        if twin.access == WRITE and claim.access != WRITE:
            continue
        board.remove(twin)
        if twin.access == claim.access and twin.state != WAITING:
            board.remove(claim)
            branches = {(work.clone, work.branch): work for work in (*twin.work, *claim.work)}
            claim = claim._replace(
                id=twin.id,
                since=twin.since,
                expires_at=board.new_expiry(twin, claim.expires_at),
                intent=claim.intent or twin.intent,
                work=tuple(branches.values()),
                former={**twin.former, **claim.former},
                provisional=claim.provisional and (twin.provisional or twin.state != HELD),
            )
    return claim
