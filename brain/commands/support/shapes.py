"""Records as `--json` and tables show them. The JSON keys are a promise to programs."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any, NotRequired

from typing_extensions import TypedDict

from brain.claims.footprints import Footprint
from brain.claims.model import SHARED, WRITE, Claim, Session, last_activity
from brain.claims.teamwork import Signal
from brain.claims.wording import describe_access, purpose_of
from brain.claims.work import branch_of
from brain.commands.support.report import TextTable
from brain.core import clock, times
from brain.core.events import Event
from brain.core.lines import WHOLE, joined, line_numbers
from brain.core.text import listed, quoted, without_controls
from brain.decisions.commands import answer_command
from brain.decisions.model import Decision

_WHOLE = sys.maxsize
"""The end of a question may be what matters in it."""


class FootprintJson(TypedDict):
    branch: str
    base: str | None
    whole_file: bool
    committed: list[tuple[int, int]]
    uncommitted: list[tuple[int, int]]


class ClaimJson(TypedDict):
    session: str
    scope: str
    state: str
    access: str
    provisional: bool
    intent: str
    since: str
    expires_at: str
    branches: list[str]
    automatic: bool
    branch: str
    lines: NotRequired[list[tuple[int, int]]]
    footprints: NotRequired[list[FootprintJson]]


class SessionJson(TypedDict):
    id: str
    mode: str
    role: str
    mission: str
    intent: str
    instance: str
    branch: str
    started_at: str
    last_active_at: str


class DecisionJson(TypedDict):
    id: str
    kind: str
    state: str
    question: str
    context: str
    impact: str
    excerpt: str
    options: list[str]
    commands: list[str]
    digest: str
    asked_by: str
    asked_at: str
    expires_at: str
    deferred_until: str | None
    answer: str | None
    answered_by: str | None
    note: str | None


SignalJson = TypedDict(
    "SignalJson",
    {
        "id": str,
        "type": str,
        "from": str,
        "to": str,
        "message": str,
        "about": str | None,
        "sent_at": str,
        "details": dict[str, Any],
    },
)


class EventJson(TypedDict):
    type: str
    at: str
    by: str
    summary: str
    data: dict[str, Any]


def claim_json(claim: Claim, now: float) -> ClaimJson:
    shown: ClaimJson = {
        "session": claim.session,
        "scope": claim.scope,
        "state": claim.state_at(now),
        "access": claim.access,
        "provisional": claim.provisional,
        "intent": claim.intent,
        "since": times.iso(claim.since),
        "expires_at": times.iso(claim.deadline_at(now)),
        "branches": sorted(set(map(branch_of, claim.works))),
        "automatic": claim.automatic,
        "branch": claim.branch,
    }
    if claim.access == SHARED:
        footprints = list(map(_footprint_json, claim.footprints_at(now)))
        shown["lines"] = joined(s for f in footprints for s in (*f["committed"], *f["uncommitted"]))
        shown["footprints"] = footprints
    return shown


def _footprint_json(footprint: Footprint) -> FootprintJson:
    def numbers(*, committed: bool) -> list[tuple[int, int]]:
        chosen = (each for each in footprint.lines if bool(each.commit) == committed)
        return line_numbers(
            (s.start, footprint.length if s.end == WHOLE else s.end) for s in chosen
        )

    return {
        "branch": footprint.branch,
        "base": footprint.base or None,
        "whole_file": footprint.is_whole,
        "committed": numbers(committed=True),
        "uncommitted": numbers(committed=False),
    }


def claims_json(claims: Sequence[Claim]) -> list[ClaimJson]:
    now = clock.now()
    return [claim_json(claim, now) for claim in claims]


def session_json(session: Session, claims: Iterable[Claim] = ()) -> SessionJson:
    return {
        "id": session.id,
        "mode": session.mode,
        "role": session.role,
        "mission": session.mission,
        "intent": session.intent,
        "instance": session.instance,
        "branch": session.branch,
        "started_at": times.iso(session.started_at),
        "last_active_at": times.iso(last_activity(session, claims)),
    }


def decision_json(decision: Decision) -> DecisionJson:
    return {
        "id": decision.id,
        "kind": decision.kind,
        "state": decision.state,
        "question": decision.question,
        "context": decision.context,
        "impact": decision.impact,
        "excerpt": decision.excerpt,
        "options": list(decision.options),
        "commands": _commands(decision),
        "digest": decision.digest,
        "asked_by": decision.asked_by,
        "asked_at": times.iso(decision.asked_at),
        "expires_at": times.iso(decision.expires_at),
        "deferred_until": times.iso(decision.deferred_until) if decision.deferred_until else None,
        "answer": decision.answer or None,
        "answered_by": decision.answered_by or None,
        "note": decision.note or None,
    }


def signal_json(signal: Signal) -> SignalJson:
    return {
        "id": signal.id,
        "type": signal.type,
        "from": signal.sender,
        "to": signal.to,
        "message": signal.message,
        "about": signal.about or None,
        "sent_at": times.iso(signal.sent_at),
        "details": dict(signal.details),
    }


def event_json(event: Event) -> EventJson:
    at, data = times.iso(event.at), dict(event.data)
    return {"type": event.type, "at": at, "by": event.by, "summary": event.summary, "data": data}


def claims_table(title: str, claims: Sequence[Claim], own_session: str) -> TextTable:
    now = clock.now()
    rows = [
        (
            listed(claim.branches),
            claim.scope,
            claim.state_at(now)
            + ("" if claim.access == WRITE else f" ({describe_access(claim, now)})")
            + (" (provisional)" if claim.provisional else "")
            + (" (landed)" if claim.is_held_after_landing else ""),
            claim.session + (" (you)" if claim.session == own_session else ""),
            times.relative(claim.deadline_at(now), now),
            purpose_of(claim),
        )
        for claim in sorted(claims, key=lambda claim: claim.branches)
    ]
    return TextTable(title, ("Branch", "Scope", "State", "Session", "Expires", "Intent"), rows)


def decision_lines(decision: Decision) -> list[str]:
    """Quoted, since a session may have written any of it."""
    deferred = ", deferred" if decision.deferred_until > clock.now() else ""
    details = (text for text in (decision.context, decision.impact) if text)
    return [
        f"{decision.id} ({decision.kind}{deferred}): {quoted(decision.question, _WHOLE)}",
        *(f"  {quoted(text, _WHOLE)}" for text in details),
        *(f"  > {without_controls(line)}" for line in decision.excerpt.splitlines()),
        "  A human answers with one of:",
        *(f"    {command}" for command in _commands(decision)),
    ]


def _commands(decision: Decision) -> list[str]:
    return [answer_command(decision.id, option) for option in decision.options]
