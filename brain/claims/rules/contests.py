"""Who wins a contest, which conflicts only a human can settle, and what each answer does.

- The higher mode wins. A tie, or a scope with an Invariant, goes to a human.
- No priority takes a landing claim.
- A cycle of waits, and a wait behind a stale claim under `claims.stale: ask`, go to a human.
"""

from collections.abc import Collection, Sequence

from brain.claims.cycles import find_cycles
from brain.claims.model import HELD, SHARED, STALE, Claim, find_session
from brain.claims.rules import lifecycle
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.granting import preempt
from brain.claims.wording import holders_of, scopes_of
from brain.core.records import Json
from brain.core.text import listed, quoted
from brain.decisions.model import YES, Decision
from brain.decisions.rules import Question

TAKE, WAIT, TIE, INVARIANT = "take", "wait", "tie", "invariant"
DEADLOCK = "deadlock"
_MOST_SIDES = 5
KINDS = (TIE, INVARIANT, DEADLOCK, STALE)


def verdict_on(edit: LedgerEdit, request: list[Claim], blockers: list[Claim]) -> str:
    if any(claim.state_at(edit.now) != HELD for claim in blockers):
        return WAIT  # no priority hurries a merge
    invariants = [path for claim in request for path in claim.invariants]
    return arbitrate(
        edit.mode_of(request[0].session),
        [edit.mode_of(claim.session) for claim in blockers],
        edit.caller.priority,
        invariant=any(claim.area.covers(path) for claim in blockers for path in invariants),
    )


def decide_contest(edit: LedgerEdit, request: list[Claim], blockers: list[Claim]) -> bool:
    """Settle it by priority, unless it needs a human. Returns whether the scope moved."""
    verdict = verdict_on(edit, request, blockers)
    if verdict == TAKE:
        preempt(edit, blockers, request, f"mode {edit.mode_of(request[0].session)} has priority")
    elif verdict == WAIT:
        _concede(edit, request, blockers)
    return verdict == TAKE


def open_questions(edit: LedgerEdit) -> list[Question]:
    """What a human should be asked, given the claims as they stand."""
    questions = []
    waits = [(request, edit.blockers(request)) for request in edit.queue()]
    for request, blockers in waits:
        if request[0].contest:
            questions.append(_contest_question(edit, request, blockers))
        elif stale := [claim for claim in blockers if claim.state_at(edit.now) == STALE]:
            questions.append(_stale_question(request, stale))
    return questions + _deadlock_questions(edit, waits)


def apply_answer(edit: LedgerEdit, decision: Decision) -> None:
    request = next((r for r in edit.queue() if r[0].request == decision.about["request"]), None)
    named = [claim for claim in map(edit.claim, decision.about["claims"]) if claim]
    if request is None or not named:
        return
    if decision.answer != YES:
        if decision.kind in (TIE, INVARIANT):
            _concede(edit, request, named)
        else:
            lifecycle.release_claims(edit, request)
    elif decision.kind != STALE and set(decision.about["claims"]) >= _ids(edit.blockers(request)):
        preempt(edit, named, request, f"decision {decision.id}")
    else:
        # Left waiting, these would be granted again at once, and the cycle with them.
        lifecycle.evict(edit, named, f"decision {decision.id}")


def _concede(edit: LedgerEdit, request: list[Claim], blockers: list[Claim]) -> None:
    for claim in request:
        edit.put(claim._replace(contest=False, invariants=()))
    message = f"{holders_of(blockers)} keeps {scopes_of(blockers)}. Your claim waits behind it."
    edit.signal("BLOCKED_ON", request[0].session, message, about=request[0].scope)
    edit.log_claims("contest_lost", "{session} lost its contest for {scopes}", request)


def _contest_question(edit: LedgerEdit, request: list[Claim], blockers: list[Claim]) -> Question:
    kind = verdict_on(edit, request, blockers)
    challenger, holders = request[0].session, holders_of(blockers)
    reason = "It covers an Invariant." if kind == INVARIANT else "Their modes rank the same."
    question = f"Give {scopes_of(request)} to {challenger}"
    if {claim.area.key for claim in blockers} - {claim.area.key for claim in request}:
        question += f", and take all of {listed((c.scope for c in blockers), 20)} from {holders}"
    impact = "Yes: the holder waits instead, and its work there is no longer protected."
    if {claim.access for claim in (*request, *blockers)} == {SHARED}:
        impact = "Yes: the holder waits wherever their lines meet, in all of that file."
    sides = [_side(edit, request, "wants")]
    for session in dict.fromkeys(claim.session for claim in blockers):
        sides.append(_side(edit, [c for c in blockers if c.session == session], "holds"))
    more = [f"And {len(rest)} more."] if (rest := sides[_MOST_SIDES:]) else []
    return Question(
        kind,
        f"{question}?",
        _about(request, blockers),
        " ".join([*sides[:_MOST_SIDES], *more, reason]),
        f"{impact} No: the other keeps waiting.",
    )


def _side(edit: LedgerEdit, claims: list[Claim], verb: str) -> str:
    """Who wants what, and why."""
    session = find_session(edit.state, claims[0].session)
    intents = (each.intent for each in (*claims, session) if each and each.intent)
    why = next((f"for {quoted(intent, 120)}" for intent in intents), "and gives no reason")
    place = f" on {session.branch}" if session and session.branch else ""
    who = "One agent" if verb == "wants" else "The holder"
    return f"{who}{place} {verb} {scopes_of(claims)}, {why}."


def _stale_question(request: list[Claim], stale: list[Claim]) -> Question:
    waiter = request[0].session
    return Question(
        STALE,
        f"Free {scopes_of(stale)} for {waiter}?",
        _about(request, stale),
        f"The claim of {holders_of(stale)} expired with nothing to land.",
        f"Yes: the stale claim is removed. No: {waiter} leaves the queue.",
    )


def _deadlock_questions(
    edit: LedgerEdit, waits: list[tuple[list[Claim], list[Claim]]]
) -> list[Question]:
    # A landing claim is freed by a merge, not by its session, so it closes no cycle.
    edges: dict[str, dict[str, tuple[list[Claim], list[Claim]]]] = {}
    for request, blockers in waits:
        held = [claim for claim in blockers if claim.state_at(edit.now) == HELD]
        for holder in dict.fromkeys(claim.session for claim in held):
            theirs = [claim for claim in held if claim.session == holder]
            edges.setdefault(request[0].session, {}).setdefault(holder, (request, theirs))
    questions = []
    for cycle in find_cycles(edges):
        links = [edges[a][b] for a, b in zip(cycle, cycle[1:] + cycle[:1], strict=True)]
        if all(_can_build_on(edit, request, held) for request, held in links):
            continue
        # The holder of lowest priority gives way; among equals, to whoever has waited longest.
        request, held = min(
            links,
            key=lambda link: (
                -rank(edit.mode_of(link[1][0].session), edit.caller.priority),
                link[0][0].since,
            ),
        )
        waiter, holder = request[0].session, held[0].session
        questions.append(
            Question(
                DEADLOCK,
                f"Take {scopes_of(held)} from {holder}, so that {waiter} can go on?",
                _about(request, held) | {"cycle": sorted(cycle)},
                "Each waits for the next: " + " -> ".join([*cycle, cycle[0]]) + ".",
                f"Yes: {holder} loses the claim. No: {waiter} leaves the queue.",
            )
        )
    return questions


def _can_build_on(edit: LedgerEdit, request: list[Claim], held: list[Claim]) -> bool:
    """Agents that wait for each other's lines need no human: see `claims/waits.py`."""
    own = (work for work in edit.works.values() if work.session == request[0].session)
    awaited = {wait.claim for work in own for wait in work.waits}
    return all(claim.access == SHARED and claim.id in awaited for claim in held)


def _about(request: list[Claim], claims: list[Claim]) -> Json:
    return {
        "request": request[0].request,
        "waiter": request[0].session,
        "wanted": sorted(claim.scope for claim in request),
        "claims": sorted(_ids(claims)),
        "holders": sorted({claim.session for claim in claims}),
        "held": sorted(claim.scope for claim in claims),
    }


def _ids(claims: list[Claim]) -> set[str]:
    return {claim.id for claim in claims}


def rank(mode: str, priority: Sequence[str]) -> int:
    """Lower wins. Modes that are not listed come last, and tie with each other."""
    return priority.index(mode) if mode in priority else len(priority)


def arbitrate(
    challenger: str, holders: Collection[str], priority: Sequence[str], *, invariant: bool
) -> str:
    """From the modes involved: TAKE, WAIT, or the kind of decision that a human must make."""
    if invariant:
        return INVARIANT
    own, strongest = rank(challenger, priority), min(rank(mode, priority) for mode in holders)
    if own == strongest:
        return TIE
    return TAKE if own < strongest else WAIT
