"""Records as `--json` and tables show them. The JSON keys are a promise to programs."""

from collections.abc import Sequence

from brain.claims.model import READ, Claim, Session, Signal
from brain.cli.report import Table
from brain.core import clock
from brain.core.events import Event
from brain.core.records import Json
from brain.core.text import one_line, quoted
from brain.decisions.model import Decision


def claim_json(claim: Claim, now: float) -> Json:
    return {
        "session": claim.session,
        "scope": claim.scope,
        "state": claim.state_at(now),
        "access": claim.access,
        "provisional": claim.provisional,
        "intent": claim.intent,
        "since": clock.iso(claim.since),
        "expires_at": clock.iso(claim.deadline_at(now)),
        "branches": sorted({work.branch for work in claim.work}),
    }


def claims_json(claims: Sequence[Claim]) -> list[Json]:
    now = clock.now()
    return [claim_json(claim, now) for claim in claims]


def session_json(session: Session) -> Json:
    named = ("id", "mode", "role", "mission", "intent", "instance", "branch")
    started = {"started_at": clock.iso(session.started_at)}
    return {name: getattr(session, name) for name in named} | started


def decision_json(decision: Decision) -> Json:
    named = (
        "id",
        "kind",
        "state",
        "question",
        "context",
        "impact",
        "excerpt",
        "options",
        "digest",
        "asked_by",
    )
    return {name: getattr(decision, name) for name in named} | {
        "asked_at": clock.iso(decision.asked_at),
        "expires_at": clock.iso(decision.expires_at),
        "deferred_until": clock.iso(decision.deferred_until) if decision.deferred_until else None,
        "answer": decision.answer or None,
        "answered_by": decision.answered_by or None,
    }


def signal_json(signal: Signal) -> Json:
    return {
        "id": signal.id,
        "type": signal.type,
        "from": signal.sender,
        "to": signal.to,
        "message": signal.message,
        "about": signal.about or None,
        "sent_at": clock.iso(signal.sent_at),
        "details": dict(signal.details),
    }


def event_json(event: Event) -> Json:
    return event._asdict() | {"at": clock.iso(event.at), "data": dict(event.data)}


def claims_table(title: str, claims: Sequence[Claim], own_session: str) -> Table:
    now = clock.now()
    rows = [
        (
            claim.scope,
            claim.state_at(now)
            + " (read)" * (claim.access == READ)
            + " (provisional)" * claim.provisional,
            claim.session + " (you)" * (claim.session == own_session),
            clock.relative(claim.deadline_at(now), now),
            quoted(claim.intent, 80) if claim.intent else "",
        )
        for claim in claims
    ]
    return Table(title, ("Scope", "State", "Session", "Expires", "Intent"), rows)


def decision_lines(decision: Decision) -> list[str]:
    """Quoted, since a session may have written any of it."""
    deferred = ", deferred" if decision.deferred_until > clock.now() else ""
    details = (text for text in (decision.context, decision.impact) if text)
    return [
        f"{decision.id} ({decision.kind}{deferred}): {quoted(decision.question, 2000)}",
        *(f"  {quoted(text, 2000)}" for text in details),
        *(f"  > {one_line(line)}" for line in decision.excerpt.splitlines()),
        f"  A human answers with: brain answer {decision.id} {'|'.join(decision.options)}",
    ]
