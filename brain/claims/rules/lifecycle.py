"""Keeping a claim alive, and letting it go."""

from collections.abc import Sequence

from brain.claims.model import (
    HELD,
    LANDING,
    LAPSED,
    READ,
    WAITING,
    Claim,
    find_session,
)
from brain.claims.rules import leading, waiting
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.rule import rule
from brain.claims.wording import holders_of, scopes_of
from brain.claims.work import LANDING_LIMIT
from brain.core.errors import BadInput, Refused
from brain.core.records import Json
from brain.core.scopes.scope import Scope
from brain.core.text import did_you_mean


@rule("renew")
def renew(edit: LedgerEdit, ttl: float = 0, only_due: bool = False) -> Json:
    # A renewal counts from when it was asked for, however long it then sat in the outbox.
    asked_at = edit.transaction.operation.at
    renewed = []
    for claim in edit.claims_of(edit.caller.session):
        is_alive = claim.state in (HELD, WAITING) and claim.state_at(asked_at) != LAPSED
        if is_alive and (claim.is_due_for_renewal(asked_at) or not only_due):
            expiry = edit.new_expiry(claim, asked_at + (ttl or claim.ttl))
            renewed.append(edit.put(claim._replace(ttl=ttl or claim.ttl, expires_at=expiry)))
    if not renewed and not edit.transaction.operation.deferred:
        raise Refused(
            "nothing-to-renew",
            "this session has no claim to renew",
            "`brain inbox` says if one was taken over; `brain claim` makes a new one.",
        )
    edit.log_claims("renewed", "{session} renewed {scopes}", renewed)
    return {"claims": renewed}


@rule("release")
def release(
    edit: LedgerEdit, scopes: Sequence[str] = (), now: bool = False, session: str = ""
) -> Json:
    caller = edit.caller
    if session and session != caller.session:
        claims = claims_of_other(edit, session, scopes)
        if not scopes:
            leading.step_down(edit, session, f"{caller.name} released your claims")
        return evict(edit, claims, caller.name, now=now)
    own = [c for c in edit.claims() if c.belongs_to(caller.session, caller.worktree, edit.now)]
    given_up = waiting.give_up(edit, caller.session, scopes, caller.worktree)
    held = {claim.scope for claim in own}
    if scopes and not (scopes := [s for s in scopes if s in held or s not in given_up]):
        return release_claims(edit, [])
    return release_claims(edit, _select(edit, own, scopes, "this session"), now=now)


@rule("withdraw")
def withdraw(edit: LedgerEdit, ids: Sequence[str]) -> Json:
    """Leave the queue. A claim granted meanwhile goes too: nobody is there to use it."""
    return release_claims(edit, [claim for claim in map(edit.claim, ids) if claim])


def evict(edit: LedgerEdit, claims: list[Claim], by: str, *, now: bool = False) -> Json:
    """Release claims behind their holder's back, and say so."""
    changing = [claim for claim in claims if now or claim.state != LANDING]
    for session in dict.fromkeys(claim.session for claim in changing):
        own = [claim for claim in changing if claim.session == session]
        summary = f"{by} released {scopes_of(own)}, claimed by {session}"
        edit.log("claim.evicted", summary, session=session, scopes=[c.scope for c in own])
        edit.signal("INFO", edit.address_of(session), f"{summary}.", about=own[0].scope)
    return release_claims(edit, claims, now=now)


def release_claims(edit: LedgerEdit, claims: list[Claim], *, now: bool = False) -> Json:
    """A claim with commits still to land keeps blocking until they do."""
    freed, landing = [], []
    for claim in claims:
        has_work = claim.works and claim.access != READ and claim.state != WAITING
        if now or not has_work or claim.state_at(edit.now) == LAPSED:
            edit.remove(claim)
            freed.append(claim)
        elif claim.state == HELD:
            deadline = min(edit.now, claim.expires_at) + LANDING_LIMIT
            landing.append(edit.put(claim._replace(state=LANDING, expires_at=deadline)))
    edit.log_claims("released", "{session} released {scopes}", freed)
    edit.log_claims("landing", "{session} released {scopes}, with commits to land", landing)
    return {"freed": freed, "landing": [c for c in map(edit.claim, (c.id for c in claims)) if c]}


def claims_of_other(edit: LedgerEdit, session: str, scopes: Sequence[str]) -> list[Claim]:
    claims = edit.claims_of(session)
    if not claims and not find_session(edit.state, session):
        guess = did_you_mean(session, {claim.session for claim in edit.claims()})
        hint = f"{guess}`brain status` lists the sessions."
        raise BadInput("unknown-session", f"there is no session {session}", hint)
    return _select(edit, claims, scopes, session)


def _select(
    edit: LedgerEdit, claims: list[Claim], scopes: Sequence[str], owner: str
) -> list[Claim]:
    if not scopes:
        return claims
    as_claimed = {claim.scope: claim.area for claim in claims}
    wanted = {(as_claimed.get(text) or Scope.parse(text)).key: text for text in scopes}
    selected = [claim for claim in claims if claim.area.key in wanted]
    missing = wanted.keys() - {claim.area.key for claim in selected}
    if missing and not edit.transaction.operation.deferred:
        key = min(missing)
        hint = f"Its claims are: {scopes_of(claims)}." if claims else "See `brain status`."
        if holders := [claim for claim in edit.claims() if claim.area.key == key]:
            hint = (
                f"That scope is claimed by {holders_of(holders)}, whom --session can name. {hint}"
            )
        raise Refused("not-claimed", f"{owner} has no claim on {wanted[key]}", hint)
    return selected
