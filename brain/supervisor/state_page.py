"""`SUPERVISOR-STATE.md`: who is active, what waits for a human, and what was decided."""

from collections.abc import Sequence

from brain.claims.board import GENERATED, SUPERVISOR_STATE
from brain.claims.model import HELD, SESSIONS, live_claims
from brain.core import times
from brain.core.markdown import table
from brain.core.text import listed
from brain.decisions.model import CLOSED_DECISIONS, open_decisions
from brain.ledger.state import State
from brain.supervisor.phrases import phrase
from brain.supervisor.wording import word_answer, word_decision

_HISTORY = 7 * times.DAY

Rows = Sequence[Sequence[str]]


def state_page(state: State, now: float, language: str) -> str:
    heading = f"{GENERATED}\n# {SUPERVISOR_STATE}\n> {phrase(language, 'page-note')}"
    return f"{heading}\n\n{state_tables(state, now, language)}\n"


def state_tables(state: State, now: float, language: str) -> str:
    """No time of writing, so that an unchanged state gives unchanged text."""
    sections = {
        "sessions": session_rows(state, now),
        "pending": _pending_rows(state, language),
        "history": _history_rows(state, now, language),
    }
    return "\n\n".join(
        f"## {phrase(language, name)}\n"
        + table(phrase(language, f"{name}-columns").split("|"), rows)
        for name, rows in sections.items()
    )


def session_rows(state: State, now: float) -> Rows:
    scopes: dict[str, list[str]] = {}
    for claim in live_claims(state, now):
        note = "" if claim.state_at(now) == HELD else f" ({claim.state_at(now)})"
        scopes.setdefault(claim.session, []).append(claim.scope + note)
    return [
        (
            session.id,
            session.mode,
            listed(scopes.get(session.id, ["—"])),
            times.utc(session.started_at),
        )
        for session in sorted(state[SESSIONS].values(), key=lambda s: (s.started_at, s.id))
    ]


def _pending_rows(state: State, language: str) -> Rows:
    rows = []
    for decision in open_decisions(state):
        context, question, _ = word_decision(decision, language)
        if decision.deferred_until:
            context += (
                f" ({phrase(language, 'is-deferred', when=times.utc(decision.deferred_until))})"
            )
        dates = times.utc(decision.asked_at), times.utc(decision.expires_at)
        rows.append((decision.id, decision.kind, f"{question} — {context}", *dates))
    return rows


def _history_rows(state: State, now: float, language: str) -> Rows:
    recent = [d for d in state[CLOSED_DECISIONS].values() if d.closed_at > now - _HISTORY]
    return [
        (
            times.utc(decision.closed_at),
            decision.kind,
            word_answer(decision.answer, language) or "—",
            f"{decision.id}, {phrase(language, f'state-{decision.state}', by=decision.answered_by)}"
            f" — {word_decision(decision, language).question}",
        )
        for decision in sorted(recent, key=lambda d: (-d.closed_at, d.id))
    ]
