"""Conflicts between claims that only a human can settle, and what each answer does."""

from brain.claims.model import HELD, STALE, Claim
from brain.claims.rules import holding
from brain.claims.rules.arbitration import INVARIANT, TAKE, TIE, WAIT, arbitrate, find_cycles, rank
from brain.claims.rules.board import Board
from brain.claims.rules.granting import preempt
from brain.claims.wording import holders_of, scopes_of
from brain.core.records import Json
from brain.decisions.docket import Question
from brain.decisions.model import YES, Decision

DEADLOCK = "deadlock"
KINDS = (TIE, INVARIANT, DEADLOCK, STALE)


def verdict_on(board: Board, request: list[Claim], blockers: list[Claim]) -> str:
    if any(claim.state_at(board.now) != HELD for claim in blockers):
        return WAIT  # no priority hurries a merge
    invariants = [path for claim in request for path in claim.invariants]
    return arbitrate(
        board.mode_of(request[0].session),
        [board.mode_of(claim.session) for claim in blockers],
        board.caller.priority,
        invariant=any(claim.area.covers(path) for claim in blockers for path in invariants),
    )


def decide_contest(board: Board, request: list[Claim], blockers: list[Claim]) -> bool:
    """Settle it by priority, unless it needs a human. Returns whether the scope moved."""
    verdict = verdict_on(board, request, blockers)
    if verdict == TAKE:
        preempt(board, blockers, request, f"mode {board.mode_of(request[0].session)} has priority")
    elif verdict == WAIT:
        _concede(board, request, blockers)
    return verdict == TAKE


def open_questions(board: Board) -> list[Question]:
    """What a human should be asked, given the claims as they stand."""
    questions = []
    waits = [(request, board.blockers(request)) for request in board.queue()]
    for request, blockers in waits:
        if request[0].contest:
            questions.append(_contest_question(board, request, blockers))
        elif stale := [claim for claim in blockers if claim.state_at(board.now) == STALE]:
            questions.append(_stale_question(request, stale))
    return questions + _deadlock_questions(board, waits)


def apply_answer(board: Board, decision: Decision) -> None:
    request = next((r for r in board.queue() if r[0].request == decision.about["request"]), None)
    named = [claim for claim in map(board.claim, decision.about["claims"]) if claim]
    if request is None or not named:
        return
    if decision.answer != YES:
        if decision.kind in (TIE, INVARIANT):
            _concede(board, request, named)
        else:
            holding.let_go(board, request)
    elif decision.kind != STALE and set(decision.about["claims"]) >= _ids(board.blockers(request)):
        preempt(board, named, request, f"decision {decision.id}")
    else:
        # Left waiting, these would be granted again at once, and the cycle with them.
        holding.evict(board, named, f"decision {decision.id}")


def _concede(board: Board, request: list[Claim], blockers: list[Claim]) -> None:
    for claim in request:
        board.put(claim._replace(contest=False, invariants=()))
    message = f"{holders_of(blockers)} keeps {scopes_of(blockers)}. Your claim waits behind it."
    board.signal("BLOCKED_ON", request[0].session, message, about=request[0].scope)
    board.log_claims("contest_lost", "{session} lost its contest for {scopes}", request)


def _contest_question(board: Board, request: list[Claim], blockers: list[Claim]) -> Question:
    kind = verdict_on(board, request, blockers)
    challenger, holders = request[0].session, holders_of(blockers)
    reason = "It covers an Invariant." if kind == INVARIANT else "Their modes rank the same."
    return Question(
        kind,
        f"Give {scopes_of(request)} to {challenger}?",
        _about(request, blockers),
        f"{challenger} contests {scopes_of(blockers)}, held by {holders}. {reason}",
        f"Yes: {holders} waits instead. No: {challenger} keeps waiting.",
    )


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
    board: Board, waits: list[tuple[list[Claim], list[Claim]]]
) -> list[Question]:
    # A landing claim is freed by a merge, not by its session, so it closes no cycle.
    edges: dict[str, dict[str, tuple[list[Claim], list[Claim]]]] = {}
    for request, blockers in waits:
        held = [claim for claim in blockers if claim.state_at(board.now) == HELD]
        for holder in dict.fromkeys(claim.session for claim in held):
            theirs = [claim for claim in held if claim.session == holder]
            edges.setdefault(request[0].session, {}).setdefault(holder, (request, theirs))
    questions = []
    for cycle in find_cycles(edges):
        links = [edges[a][b] for a, b in zip(cycle, cycle[1:] + cycle[:1], strict=True)]
        # The holder of lowest priority gives way; among equals, to whoever has waited longest.
        request, held = min(
            links,
            key=lambda link: (
                -rank(board.mode_of(link[1][0].session), board.caller.priority),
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
