"""The only maker of claims, whether they come from a command, an edit, a task or an import.

- A request is granted whole, queued whole, or refused without a trace.
- It is blocked by any overlapping claim of another session that is held or landing, unless one of
  them is for reading, or both are shared. `Claim.hinders` has the details.
- A landing claim does not block a session whose branch has all of its work.
- Live claims are limited in number.
"""

from collections.abc import Mapping
from typing import NamedTuple

from brain.claims.footprints import Lines
from brain.claims.model import HELD, SHARED, STALE, WAITING, WRITE, Claim, Session
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.granting import grant
from brain.claims.rules.work import move
from brain.claims.wording import describe_obstacle, next_step_hint
from brain.claims.work import Tip
from brain.core import limits
from brain.core.errors import Refused
from brain.core.findings import ERROR, Finding
from brain.core.records import EMPTY

REFUSE, QUEUE, CONTEST = "refuse", "queue", "contest"
_TICK = 0.001

Foundations = Mapping[str, tuple[str, ...]]
"""By id, the claims whose work a branch has, and the tips of that work."""


class ScopeTaken(Refused):
    obstacle = ""
    """For a caller that words the refusal its own way."""


class Wanted(NamedTuple):
    """One scope of a request, with what the claimant's clone knows of it."""

    scope: str
    relatives: tuple[str, ...] = ()
    invariants: tuple[str, ...] = ()
    work: tuple[Tip, ...] = ()
    spans: Mapping[str, tuple[Lines, ...]] = EMPTY
    behind: tuple[int, ...] = ()
    builds_on: Foundations = EMPTY
    automatic: bool = False


class Terms(NamedTuple):
    ttl: float
    access: str = WRITE
    if_taken: str = REFUSE
    intent: str = ""
    expires_at: float = 0.0
    since: float = 0.0
    """With `expires_at`, for a claim that was first made elsewhere."""


def draft(
    edit: LedgerEdit, session: Session, wanted: Wanted, terms: Terms, given_id: str = ""
) -> Claim:
    about = f"{session.id} {wanted.scope}" if terms.since else wanted.scope
    tips = wanted.work if terms.access == WRITE else ()
    return Claim(
        id=given_id or edit.transaction.new_id("c", about),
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
        works=tuple(move(edit, tip, session.id).key for tip in tips),
        invariants=wanted.invariants,
        behind=wanted.behind,
        spans=wanted.spans,
        stacked_on=_still_whole(edit, wanted.builds_on),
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
    if room_for_claims(edit) < 0:
        raise Refused(
            "too-many-claims",
            f"this would pass the limit of {limits.LIVE_CLAIMS:,} live claims",
            "Claim folders or globs instead of single files.",
        )


def room_for_claims(edit: LedgerEdit) -> int:
    return limits.LIVE_CLAIMS - sum(c.state_at(edit.now) != STALE for c in edit.claims())


def tips_of(edit: LedgerEdit, claim: Claim) -> tuple[str, ...]:
    return tuple(work.tip for work in map(edit.works.get, claim.works) if work)


def _still_whole(edit: LedgerEdit, below: Foundations) -> tuple[str, ...]:
    """That work may have gained commits since the claimant looked."""
    claims = filter(None, map(edit.claim, below))
    return tuple(each.id for each in claims if set(tips_of(edit, each)) <= set(below[each.id]))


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
                works=claim.works or twin.works,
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
