"""Asking for claims. `placing.py` has the rules by which they are granted.

- A session whose mode is `read_only` gets read claims, which block nobody.
- A request that was acknowledged offline cannot be refused any more, and becomes a contest.
"""

from collections.abc import Sequence

from brain.claims.model import HELD, READ, SHARED, WAITING, WRITE, Claim, Session
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.opening import open_session
from brain.claims.rules.placing import CONTEST, QUEUE, REFUSE, Terms, Wanted, draft, place
from brain.claims.rules.rule import rule
from brain.claims.rules.settling import settle
from brain.claims.rules.sharing import Share, Standing, share
from brain.claims.wording import holders_of, scopes_of
from brain.core.findings import INFO, Finding
from brain.core.records import Json


@rule("claim")
def claim(
    edit: LedgerEdit,
    wanted: Sequence[Wanted],
    ttl: float,
    access: str = WRITE,
    if_taken: str = REFUSE,
    mode: str = "",
    intent: str = "",
) -> Json:
    is_new = edit.sessions.get(edit.caller.session) is None
    settle(edit)  # whoever queued first is served first
    session = open_session(edit, mode=mode, intent=intent if is_new else "")
    own = acquire(edit, session, wanted, Terms(ttl, access, if_taken, intent))
    return {"claims": own, "blockers": edit.blockers(c for c in own if c.state == WAITING)}


@rule("claim-shared")
def claim_shared(
    edit: LedgerEdit,
    wanted: Sequence[Wanted],
    shares: Sequence[Share],
    ttl: float,
    if_taken: str = REFUSE,
    mode: str = "",
    intent: str = "",
    standings: Sequence[Standing] = (),
) -> Json:
    """A claim that was asked for, with the lines that its files already have."""
    answer = claim(edit, wanted, ttl, SHARED, if_taken, mode, intent)
    held = {each.scope: each.id for each in answer["claims"] if each.state == HELD}
    own = [each._replace(claim=held[each.path]) for each in shares if each.path in held]
    share(edit, own, ttl, standings)
    return answer | {"claims": [edit.claim(each.id) or each for each in answer["claims"]]}


def acquire(
    edit: LedgerEdit, session: Session, wanted: Sequence[Wanted], terms: Terms
) -> list[Claim]:
    """The session's claims on those scopes afterwards, held or waiting."""
    operation, access, if_taken = edit.transaction.operation, terms.access, terms.if_taken
    if access != READ and session.mode in edit.caller.read_only_modes:
        access, message = READ, f"mode {session.mode} only takes read claims"
        edit.transaction.findings.append(Finding("read-only", INFO, message))
    start = operation.at if operation.deferred else edit.now
    if terms.expires_at:
        start = terms.expires_at - terms.ttl
    if operation.deferred and if_taken != QUEUE:
        if_taken = CONTEST if start + terms.ttl > edit.now else QUEUE
    request = [draft(edit, session, item, terms._replace(access=access)) for item in wanted]
    place(edit, request, if_taken, start, terms.since)
    settle(edit)
    keys = {claim.area.key for claim in request}
    own = [c for c in edit.claims_of(session.id) if c.area.key in keys and c.access == access]
    waiting = [claim for claim in own if claim.state == WAITING]
    # Nobody is there to read this outcome. A contest that priority settled has had its signal.
    if operation.deferred and waiting and (waiting[0].contest or if_taken == QUEUE):
        holders = holders_of(edit.blockers(waiting))
        message = f"Your offline claim on {scopes_of(waiting)} waits behind {holders}."
        edit.signal("BLOCKED_ON", session.id, message, about=waiting[0].scope)
    return own
