"""What Telegram's updates ask for. Anyone can write to a bot, so nothing in them is trusted."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from brain.core.records import Json, field
from brain.core.text import unaccented
from brain.decisions.model import OPEN_DECISIONS
from brain.ledger.state import State
from brain.supervisor.messages import decision_asked_by
from brain.supervisor.model import ANSWER, ESCALATIONS, HELP, STATUS, ChatRequest, escalation_key
from brain.supervisor.wording import flat

_ANSWER_WORDS = ("yes", "no", "defer", "oui", "non")


class Audience(NamedTuple):
    chats: Collection[str]
    users: Collection[str]
    bot_name: Callable[[], str]
    """Costs a call, so it is only asked when a command names a bot."""


def read_requests(updates: Sequence[Json], audience: Audience, state: State) -> list[ChatRequest]:
    messages = (field(update, "message", dict) for update in updates)
    requests = (_request(m, audience, state) for m in messages if _counts(m, audience))
    return [request for request in requests if request]


def strangers(updates: Sequence[Json], audience: Audience) -> list[int]:
    """Those who gave a command in our chat without being allowed to."""
    messages = (field(update, "message", dict) for update in updates)
    return sorted(
        {
            _sender(message)
            for message in messages
            if _chat(message) in audience.chats
            and str(_sender(message)) not in audience.users
            and field(message, "text", str).startswith("/")
        }
    )


def migrated_to(updates: Sequence[Json], chat: str) -> str:
    """A group that is upgraded gets a new id, and says so once in each of the two chats."""
    for message in (field(update, "message", dict) for update in updates):
        if _chat(message) == chat and (new := field(message, "migrate_to_chat_id", int)):
            return str(new)
        if str(field(message, "migrate_from_chat_id", int)) == chat:
            return _chat(message)
    return ""


def _chat(message: Json) -> str:
    return str(field(field(message, "chat", dict), "id", int))


def _sender(message: Json) -> int:
    return field(field(message, "from", dict), "id", int)


def _counts(message: Json, audience: Audience) -> bool:
    is_own_words = not {"forward_origin", "forward_date", "via_bot"} & message.keys()
    return (
        is_own_words
        and _chat(message) in audience.chats
        and str(_sender(message)) in audience.users
    )


def _request(message: Json, audience: Audience, state: State) -> ChatRequest | None:
    text = unaccented(field(message, "text", str)[:200]).strip().rstrip(".! ")
    addressee = re.match(r"/\w+@(\w+)", text)
    if addressee and addressee[1] != audience.bot_name().lower():
        return None
    command = re.fullmatch(r"(?s)/(\w+)(?:@\w+)?\s*(.*)", text)
    replied_to = _question_replied_to(message, state)
    if command and command[1] == STATUS:
        kind, decision, word = STATUS, "", ""
    elif command and command[1] in _ANSWER_WORDS:
        kind, decision, word = ANSWER, next(iter(command[2].split()), replied_to), command[1]
    elif command and command[1] == ANSWER and len(parts := command[2].split(None, 1)) == 2:
        kind, decision, word = ANSWER, parts[0], parts[1]
    elif text in _ANSWER_WORDS or (
        replied_to and not command and state[OPEN_DECISIONS].get(replied_to)
    ):
        # A bare word that replies to nothing could be meant for any question.
        kind, decision, word = ANSWER, replied_to, text
    elif command and command[1] in ("start", HELP, ANSWER):
        kind, decision, word = HELP, "", ""
    else:
        return None
    if kind == ANSWER and (not decision or len(re.findall(r"\bd-\w+", text)) > 1):
        kind, decision, word = HELP, "", ""
    sender = field(message, "from", dict)
    name = flat(field(sender, "username", str) or field(sender, "first_name", str))[:64]
    message_id, sent_at = field(message, "message_id", int), field(message, "date", int)
    by = f"{name or _sender(message)} (Telegram)"
    return ChatRequest(
        f"{sent_at}-{message_id}", kind, message_id, by, flat(decision)[:40], flat(word)
    )


def _question_replied_to(message: Json, state: State) -> str:
    replied = field(message, "reply_to_message", dict)
    for key, escalation in state[ESCALATIONS].items() if replied else ():
        decision = key.partition(" ")[0]
        is_same_chat = key == escalation_key(decision, _chat(message))
        if is_same_chat and field(replied, "message_id", int) in escalation.message_ids:
            return decision
    # A pass can die between sending a question and recording that it did.
    is_from_a_bot = field(field(replied, "from", dict), "is_bot", bool)
    return decision_asked_by(field(replied, "text", str)) if is_from_a_bot else ""
