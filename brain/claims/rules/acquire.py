"""The only maker of claims, whether they come from a command, an edit, a task or an import.

- A request is granted whole, queued whole, or refused without a trace.
- It is blocked by any overlapping claim of another session that is held or landing, unless one of
  them is for reading, or both are shared. `Claim.hinders` has the details.
- A landing claim does not block a session whose branch has all of its work.
- A session whose mode is `read_only` gets read claims, which block nobody.
- One that was acknowledged offline cannot be refused any more, and becomes a contest.
- Live claims are limited in number.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from brain.claims.footprints import Lines
from brain.claims.model import HELD, READ, SHARED, STALE, WAITING, WRITE, Claim, Session, Work
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.granting import grant
from brain.claims.rules.rule import rule
from brain.claims.rules.sessions import open_session
from brain.claims.rules.settling import settle
from brain.claims.wording import describe_obstacle, holders_of, next_step_hint, scopes_of
from brain.core import limits
from brain.core.errors import Refused
from brain.core.findings import ERROR, INFO, Finding
from brain.core.records import EMPTY, Json

REFUSE, QUEUE, CONTEST = "refuse", "queue", "contest"
_TICK = 0.001


class ScopeTaken(Refused):
    obstacle = ""
    """For a caller that words the refusal its own way."""


class Wanted(NamedTuple):
    """One scope of a request, with what the claimant's clone knows of it."""

    scope: str
    relatives: tuple[str, ...] = ()
    invariants: tuple[str, ...] = ()
    work: tuple[Work, ...] = ()
    spans: Mapping[str, tuple[Lines, ...]] = EMPTY
    behind: tuple[int, ...] = ()
    builds_on: Mapping[str, tuple[str, ...]] = EMPTY
    automatic: bool = False


class Terms(NamedTuple):
    ttl: float
    access: str = WRITE
    if_taken: str = REFUSE
    intent: str = ""
    tip: str = ""
    expires_at: float = 0.0
    since: float = 0.0
    """With `expires_at`, for a claim that was first made elsewhere."""


@rule("claim")
def claim(
    edit: LedgerEdit,
    wanted: Sequence[Wanted],
    ttl: float,
    access: str = WRITE,
    if_taken: str = REFUSE,
    tip: str = "",
    mode: str = "",
    intent: str = "",
) -> Json:
    is_new = edit.sessions.get(edit.caller.session) is None
    settle(edit)  # whoever queued first is served first
    session = open_session(edit, mode=mode, intent=intent if is_new else "")
    own = acquire(edit, session, wanted, Terms(ttl, access, if_taken, intent, tip))
    return {"claims": own, "blockers": edit.blockers(c for c in own if c.state == WAITING)}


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


def draft(edit: LedgerEdit, session: Session, wanted: Wanted, terms: Terms) -> Claim:
    return Claim(
        id=edit.transaction.new_id(
            "c", f"{session.id} {wanted.scope}" if terms.since else wanted.scope
        ),
        session=session.id,
        scope=wanted.scope,
        state=WAITING,
        since=edit.now,
        expires_at=edit.now + terms.ttl,
        ttl=terms.ttl,
        access=terms.access,
        intent=terms.intent or session.intent,
        relatives=wanted.relatives,
        worktree=session.worktree,
        clone=session.clone,
        branch=session.branch,
        tip=terms.tip,
        work=wanted.work if terms.access == WRITE else (),
        invariants=wanted.invariants,
        behind=wanted.behind,
        spans=wanted.spans,
        builds_on=wanted.builds_on,
        automatic=wanted.automatic,
    )


def place(
    edit: LedgerEdit, request: list[Claim], if_taken: str, start: float, since: float = 0
) -> None:
    blockers = edit.blockers(request)
    if not blockers:
        grant(edit, request, start, since)
    elif if_taken == REFUSE:
        taken = ScopeTaken.of([_refusal(edit, request, blocker) for blocker in blockers])
        taken.obstacle = describe_obstacle(blockers[0], edit.now)
        raise taken
    else:
        _enqueue(edit, request, contest=if_taken == CONTEST)
    live = sum(claim.state_at(edit.now) != STALE for claim in edit.claims())
    if live > limits.LIVE_CLAIMS:
        raise Refused(
            "too-many-claims",
            f"this would pass the limit of {limits.LIVE_CLAIMS:,} live claims",
            "Claim folders or globs instead of single files.",
        )


def _enqueue(edit: LedgerEdit, request: list[Claim], *, contest: bool) -> None:
    request = [claim for claim in request if not _already_holds(edit, claim)]
    earlier = [twin for claim in request for twin in _same_waits(edit, claim)]
    # Asking again keeps one's place, and the decision that may be open about it.
    repeated = len(earlier) == len(request) and len({twin.request for twin in earlier}) == 1
    request_id = earlier[0].request if repeated else edit.transaction.new_id("r", request[0].id)
    # Last in the queue, even if this clock is behind the others, or one batch has several requests.
    since = max([edit.now, *(round(ahead[0].since + _TICK, 3) for ahead in edit.queue())])
    for claim in request:
        claim = claim._replace(since=since)
        for twin in _same_waits(edit, claim):
            edit.remove(twin)
            claim = claim._replace(
                work=claim.work or twin.work,
                former=twin.former,
                footprints=claim.footprints or twin.footprints,
            )
            if repeated:
                claim = claim._replace(id=twin.id, since=twin.since)
        edit.put(
            claim._replace(
                state=WAITING,
                expires_at=edit.now + claim.ttl,
                request=request_id,
                contest=contest,
                invariants=claim.invariants if contest else (),
                provisional=edit.transaction.preview,
            )
        )
    verb = "contests" if contest else "waits for"
    edit.log_claims("queued", "{session} " + verb + " {scopes}", request)


def _same_waits(edit: LedgerEdit, claim: Claim) -> list[Claim]:
    """A wait for the file and a wait for lines in it are two."""
    wait = (WAITING, claim.access, bool(claim.behind))
    return [t for t in edit.twins(claim) if (t.state, t.access, bool(t.behind)) == wait]


def _already_holds(edit: LedgerEdit, claim: Claim) -> bool:
    twins = edit.twins(claim)
    holds = any(twin.access == claim.access and twin.state_at(edit.now) == HELD for twin in twins)
    return holds and not edit.blockers([claim])


def _refusal(edit: LedgerEdit, request: list[Claim], blocker: Claim) -> Finding:
    wanted = next(claim for claim in request if claim.area.overlaps(blocker.area))
    return Finding(
        "lines-conflict" if wanted.access == blocker.access == SHARED else "scope-taken",
        ERROR,
        f"cannot claim {wanted.scope}: {describe_obstacle(blocker, edit.now)}",
        next_step_hint(blocker, [wanted.scope], edit.now, shared=wanted.access == SHARED),
    )
