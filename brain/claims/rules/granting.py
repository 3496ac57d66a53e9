"""Moving claims between waiting and held. Callers have checked that nothing blocks them."""

from brain.claims.model import HELD, LANDING, READ, SHARED, STALE, WAITING, WRITE, Claim
from brain.claims.rules.edit import LedgerEdit
from brain.claims.wording import scopes_of
from brain.core.findings import WARNING, Finding

_STRENGTH = {READ: 0, SHARED: 1, WRITE: 2}


def grant(edit: LedgerEdit, request: list[Claim], start: float, since: float = 0) -> list[Claim]:
    granted = []
    for claim in request:
        if claim.access != READ:
            _clear_the_way(edit, claim)
        below = [
            c for c in map(edit.claim, claim.stacked_on) if c and claim.is_stacked_on(c, edit.now)
        ]
        earlier = {name: edit.now for c in below for name in (c.session, *c.former)}
        held = claim._replace(
            stacked_on=tuple(c.id for c in below),
            former={**earlier, **claim.former},
            state=HELD,
            since=since or edit.now,
            expires_at=start + claim.ttl,
            request="",
            contest=False,
            invariants=(),
            provisional=edit.transaction.preview,
            behind=(),
            after=_queued_for(edit, claim) if claim.access == SHARED else (),
        )
        granted.append(edit.put(_absorb_twins(edit, held)))
    verb = "shares" if request and request[0].access == SHARED else "holds"
    edit.log_claims("granted", "{session} " + verb + " {scopes}", granted)
    return granted


def grant_from_queue(edit: LedgerEdit, request: list[Claim]) -> None:
    granted = grant(edit, request, edit.now)
    news = f"You now hold {scopes_of(granted)}"
    if granted[0].access == SHARED:
        news = f"The lines that you waited for in {scopes_of(granted)} are free"
    message = f"{news}. Pull first if your branch is behind."
    # Its clone may have told the agent of this already, from a write that was still unsent.
    cause = request[0].request
    edit.signal("INFO", granted[0].session, message, about=granted[0].scope, cause=cause)


def preempt(edit: LedgerEdit, losers: list[Claim], winner: list[Claim], reason: str) -> None:
    give_way(edit, losers, winner, reason)
    grant_from_queue(edit, winner)


def give_way(edit: LedgerEdit, losers: list[Claim], winner: list[Claim], reason: str) -> None:
    """The losers wait, ahead of later arrivals. Their files are never touched."""
    for session in dict.fromkeys(claim.session for claim in losers):
        own = [claim for claim in losers if claim.session == session]
        request = edit.transaction.new_id("r", own[0].id)
        for claim in own:
            if claim.access == winner[0].access == SHARED:
                _let_go_first(edit, claim, winner[0].session)
            else:
                expiry = edit.now + claim.ttl
                edit.put(claim._replace(state=WAITING, request=request, expires_at=expiry))
        message = (
            f"{winner[0].session} now holds {scopes_of(winner)} ({reason}). "
            f"Your claim on {scopes_of(own)} waits behind it."
        )
        edit.signal("BLOCKED_ON", session, message, about=own[0].scope)
    edit.log_claims("preempted", "{session} lost {scopes}, and waits", losers)


def _let_go_first(edit: LedgerEdit, loser: Claim, winner: str) -> None:
    """It keeps its lines against everyone else."""
    edit.put(loser._replace(yields_to=(*loser.yields_to, winner)))
    for other in edit.overlapping(loser):
        if other.session == winner and loser.session in other.yields_to:
            edit.put(other._replace(yields_to=tuple(set(other.yields_to) - {loser.session})))


def _queued_for(edit: LedgerEdit, claim: Claim) -> tuple[str, ...]:
    queued = [
        other
        for other in edit.overlapping(claim)
        if (other.state, other.access) == (WAITING, WRITE) and other.session != claim.session
    ]
    return tuple(dict.fromkeys(other.session for other in queued))


def _clear_the_way(edit: LedgerEdit, claim: Claim) -> None:
    for other in edit.overlapping(claim):
        state = other.state_at(edit.now)
        if other.session == claim.session or other.access == READ:
            continue
        if claim.is_stacked_on(other, edit.now):
            _keep_let_go(edit, other)
            continue
        if other.access == SHARED:
            if state == HELD and claim.session in other.after and claim.hinders(other, edit.now):
                give_way(edit, [other], [claim], "it had queued before you came")
        elif not claim.hinders(other, edit.now):
            continue
        elif state == STALE:
            _take_over(edit, other, claim)
        elif state == LANDING:
            inherited = other._replace(
                session=claim.session,
                state=LANDING,
                expires_at=other.deadline_at(edit.now),
                former={**other.former, other.session: edit.now},
            )
            edit.log_claims("inherited", "{session} inherited {scopes}", [edit.put(inherited)])


def _keep_let_go(edit: LedgerEdit, below: Claim) -> None:
    """One that has only expired could be renewed, and would then be held twice."""
    if below.state == HELD:
        landing = edit.put(below._replace(state=LANDING, expires_at=below.deadline_at(edit.now)))
        edit.log_claims("landing", "{session} let {scopes} expire, with commits to land", [landing])


def _take_over(edit: LedgerEdit, stale: Claim, claim: Claim) -> None:
    edit.remove(stale)
    summary = f"{claim.session} took over {stale.scope}, a stale claim of {stale.session}"
    edit.log("claim.taken_over", summary, session=stale.session, scopes=[stale.scope])
    edit.signal("INFO", edit.address_of(stale.session), f"{summary}.", about=stale.scope)
    if claim.session == edit.caller.session:
        edit.transaction.findings.append(Finding("took-over", WARNING, summary))


def _absorb_twins(edit: LedgerEdit, claim: Claim) -> Claim:
    """Claiming again extends a claim; it does not make a second one."""
    for twin in edit.twins(claim):
        if _STRENGTH.get(twin.access, 0) > _STRENGTH[claim.access]:
            continue
        if twin.behind and claim.automatic:
            continue
        edit.remove(twin)
        if twin.access == SHARED:
            claim = _with_lines_of(twin, claim)
        if twin.access == claim.access and twin.state != WAITING:
            edit.remove(claim)
            claim = claim._replace(
                id=twin.id,
                since=twin.since,
                expires_at=edit.new_expiry(twin, claim.expires_at),
                intent=claim.intent or twin.intent,
                works=_both(twin.works, claim.works),
                stacked_on=_both(twin.stacked_on, claim.stacked_on),
                automatic=claim.automatic and twin.automatic,
                has_landed=twin.has_landed,
                former={**twin.former, **claim.former},
                provisional=claim.provisional and (twin.provisional or twin.state != HELD),
            )
    return claim


def _with_lines_of(twin: Claim, claim: Claim) -> Claim:
    if claim.access == WRITE:
        return claim._replace(works=_both(twin.works, claim.works))
    return claim.with_footprints((*twin.footprints, *claim.footprints))._replace(
        automatic=claim.automatic and twin.automatic,
        after=claim.after if twin.state == WAITING else twin.after,
        yields_to=twin.yields_to,
    )


def _both(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one + other))
