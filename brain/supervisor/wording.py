"""Decisions and events as sentences, in the policy's language."""

import contextlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from brain.claims.rules.edit import SYSTEM
from brain.core.events import Event
from brain.core.text import listed, without_controls
from brain.decisions.model import DEFER, NO, YES, Decision
from brain.supervisor.phrases import FRENCH_CLAUSES, FRENCH_QUESTIONS, has_phrase, phrase


class Worded(NamedTuple):
    context: str
    question: str
    impact: str


def flat(text: str) -> str:
    """On one line, so that a session's words cannot pose as another part of the message."""
    return " ".join(without_controls(text).split())


def word_decision(decision: Decision, language: str) -> Worded:
    context, question, impact = decision.context, decision.question, decision.impact
    if language == "fr" and decision.about and decision.kind in FRENCH_QUESTIONS:
        fields = _fields(decision.about) | {"context": context}
        applies = {
            "taking": fields.get("held") != fields.get("wanted"),
            "crossing": "crosses" in fields,
            "sealing": "seals" in fields,
        }
        with contextlib.suppress(KeyError):
            fields |= {
                n: t.format(**fields) if applies[n] else "" for n, t in FRENCH_CLAUSES.items()
            }
            context, question, impact = (
                t.format(**fields) for t in FRENCH_QUESTIONS[decision.kind]
            )
    if decision.asked_by != SYSTEM:
        asker = phrase(language, "asked-by", session=decision.asked_by)
        context = f"{asker} — {context}" if context else asker
    return Worded(flat(context), flat(question), flat(impact or phrase(language, "asker-waits")))


def word_answer(answer: str, language: str) -> str:
    return phrase(language, answer) if answer in (YES, NO, DEFER) else answer


def word_event(event: Event, language: str) -> str | None:
    """None for events that are not worth an update."""
    if "." not in event.type or not has_phrase(event.type):
        return None
    try:
        text = phrase(language, event.type, **_fields(event.data))
        if (can_combine := event.data.get("can_combine")) is not None:
            text += phrase(language, "can-combine" if can_combine else "cannot-combine")
        return flat(text)
    except KeyError:
        return flat(event.summary)


def _fields(data: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: listed(map(str, value), 20) if isinstance(value, (list, dict)) else str(value)
        for name, value in data.items()
    }
