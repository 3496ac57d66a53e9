"""Which messages are due, given the ledger. Pure: sending them is the notifier's job."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from brain.claims.model import SESSIONS, STALE, last_activity, live_claims
from brain.config.policy import MAX_TTL
from brain.core.events import Event
from brain.core.text import without_controls
from brain.decisions.model import DEFER, NO, YES, Decision, open_decisions
from brain.ledger.state import State
from brain.supervisor.model import ESCALATIONS, RECEIPTS, STATUS, Receipt, escalation_key
from brain.supervisor.phrases import phrase
from brain.supervisor.state_page import session_rows
from brain.supervisor.wording import flat, word_answer, word_decision, word_event

ESCALATION, REPLY, UPDATE = "escalation", "reply", "update"
_TAPPABLE = r"/[a-z0-9]+_d_\w+"
_MOST_UPDATES = 20
_MOST_STATUS_LINES = 25
_MOST_ON_THE_KEYBOARD = 8
_BUTTONS_IN_A_ROW = 6
_LONGEST_CAPTION = 24
_KEYBOARD_BYTES = 6000
"""Telegram refuses a message whose keyboard has about 10,000."""


class Message(NamedTuple):
    kind: str
    text: str
    subject: str = ""
    """The decision that it asks, or the request that it answers."""
    reply_to: int = 0

    def addressed(self, mention: str) -> str:
        """With the bot's name after each command that can be tapped."""
        return re.sub(rf"(?m)^{_TAPPABLE}", lambda command: command[0] + mention, self.text)


def due_messages(
    state: State, events: Sequence[Event], now: float, language: str, chat: str
) -> list[Message]:
    """`events` are those not announced yet, oldest first."""
    receipts = [receipt for receipt in state[RECEIPTS].values() if not receipt.acknowledged]
    due = [
        _reply(state, r, now, language)
        for r in sorted(receipts, key=lambda r: r.request.message_id)
    ]
    due += [
        _escalation(d, language)
        for d in open_decisions(state)
        if _needs_asking(state, d, now, chat)
    ]
    if (lines := update_lines(events, language)) and _active_sessions(state, now) > 1:
        if len(lines) > _MOST_UPDATES:
            more = phrase(language, "more", count=len(lines) - _MOST_UPDATES)
            lines = [*lines[-_MOST_UPDATES:], more]
        updates = (phrase(language, "update", text=line[:180]) for line in lines)
        due.append(Message(UPDATE, "\n".join(updates)))
    return due


def update_lines(events: Sequence[Event], language: str) -> list[str]:
    return [line for event in events if (line := word_event(event, language))]


def buttons(state: State, mention: str = "") -> list[list[str]]:
    """For a reply keyboard. A chat has only one, so it lists the newest open questions.

    Its taps arrive as messages, kept for a day. Those of inline buttons are kept for 150 seconds.
    """
    rows: list[list[str]] = []
    for decision in reversed(open_decisions(state)[-_MOST_ON_THE_KEYBOARD:]):
        labels = _labels(decision, mention)
        own = [labels[n : n + _BUTTONS_IN_A_ROW] for n in range(0, len(labels), _BUTTONS_IN_A_ROW)]
        sent_as = [[{"text": label} for label in row] for row in (*own, *rows)]
        if len(json.dumps(sent_as)) <= _KEYBOARD_BYTES:
            rows = own + rows
    return rows


def option_caption(option: str) -> str:
    """On the button of a long option, after the command that chooses it."""
    return f"{flat(option)[:_LONGEST_CAPTION].rstrip()}…"


def decision_asked_by(text: str) -> str:
    """The id in the first line of one of our escalations."""
    match = re.match(r"🔴 BRAIN \w+ — (d-\w+)\n", text)
    return match[1] if match else ""


def _needs_asking(state: State, decision: Decision, now: float, chat: str) -> bool:
    sent = state[ESCALATIONS].get(escalation_key(decision.id, chat))
    is_sent = sent is not None and sent.deferred_until == decision.deferred_until
    return now >= decision.deferred_until and not is_sent


def _active_sessions(state: State, now: float) -> int:
    claiming = {c.session for c in live_claims(state, now) if c.state_at(now) != STALE}
    return sum(
        s.id in claiming or now - last_activity(s, ()) < MAX_TTL for s in state[SESSIONS].values()
    )


def _labels(decision: Decision, mention: str) -> list[str]:
    def label(option: str) -> str:
        if option in (YES, NO, DEFER):
            return f"/{option}{mention} {decision.id}"
        if len(option) <= _LONGEST_CAPTION:
            return f"/answer{mention} {decision.id} {option}"
        return f"{_command(decision, option)}{mention} {option_caption(option)}"

    return list(map(label, decision.options))


def _taps(decision: Decision) -> list[str]:
    return [
        _command(decision, option) + ("" if option in (YES, NO, DEFER) else f" — {flat(option)}")
        for option in decision.options
    ]


def _command(decision: Decision, option: str) -> str:
    """A tap sends a command without the words after it, so each has the id inside."""
    word = option if option in (YES, NO, DEFER) else f"option{decision.options.index(option) + 1}"
    return f"/{word}_{decision.id.replace('-', '_')}"


def _escalation(decision: Decision, language: str) -> Message:
    worded = word_decision(decision, language)
    options = " / ".join(flat(word_answer(option, language)) for option in decision.options)
    lines = [
        f"{phrase(language, 'escalation')} — {decision.id}",
        *(phrase(language, part, text=text) for part, text in worded._asdict().items()),
        *(f"│ {without_controls(line)}" for line in decision.excerpt.splitlines()),
        phrase(language, "reply", options=options),
        *_taps(decision),
        phrase(language, "with-a-note"),
    ]
    return Message(ESCALATION, "\n".join(lines), decision.id)


def _reply(state: State, receipt: Receipt, now: float, language: str) -> Message:
    request = receipt.request
    if receipt.result == STATUS:
        text = _status(state, now, language)
    else:
        detail = word_answer(receipt.detail, language)
        text = phrase(language, receipt.result, id=flat(request.decision), detail=detail)
    return Message(REPLY, text, request.key, request.message_id)


def _status(state: State, now: float, language: str) -> str:
    sections = {
        "sessions": [
            f"{name} ({mode}) — {scopes}".removesuffix(" — —")
            for name, mode, scopes, _ in session_rows(state, now)
        ],
        "pending": [
            f"{d.id} — {word_decision(d, language).question}" for d in open_decisions(state)
        ],
    }
    lines = []
    for name, items in sections.items():
        lines.append(f"{phrase(language, name)} ({len(items)})")
        lines += [f"• {flat(item)[:300]}" for item in items[:_MOST_STATUS_LINES]]
    return "\n".join(lines)
