"""What Telegram's updates ask for. Anyone can write to a bot, so nothing in them is trusted."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from brain.core.records import Json, field
from brain.core.text import unaccented, without_controls
from brain.core.withholding import withhold
from brain.decisions.model import OPEN_DECISIONS
from brain.ledger.state import State
from brain.supervisor.messages import decision_asked_by, option_caption
from brain.supervisor.model import (
    ANSWER,
    ESCALATIONS,
    HELP,
    RECEIPTS,
    STATUS,
    ChatRequest,
    escalation_key,
)
from brain.supervisor.telegram.answers import last_of_each, split_answer
from brain.supervisor.telegram.bot import UPDATE_KINDS
from brain.supervisor.wording import flat

_ANSWER_WORDS = ("yes", "no", "defer", "oui", "non")
_ID = r"[dD]-\w+"
_EDITED = "-edited"
_LONGEST_NOTE = 4096


class _Said(NamedTuple):
    kind: str
    decision: str = ""
    word: str = ""
    note: str = ""


class Audience(NamedTuple):
    chats: Collection[str]
    users: Collection[str]
    bot_name: Callable[[], str]
    """Costs a call, so it is only asked when a command names a bot."""


def read_requests(updates: Sequence[Json], audience: Audience, state: State) -> list[ChatRequest]:
    """An edit replaces its message, and keeps that message's place among the others.

    A reaction arrives as an edit too, so the time of an edit says nothing of what was meant last.
    """
    messages = {
        (field(message, "date", int), field(message, "message_id", int), _chat(message)): message
        for message in _messages(updates)
        if _counts(message, audience)
    }
    requests = (_request(messages[key], audience, state) for key in sorted(messages))
    return last_of_each([r for r in requests if r and not _is_overtaken(r, state)], state)


def _is_overtaken(request: ChatRequest, state: State) -> bool:
    """An edit that says again what an earlier pass read, or that a later answer has followed."""
    if not request.key.endswith(_EDITED):
        return False
    earlier = (receipt.request for receipt in state[RECEIPTS].values())
    return any(
        (other.message_id, other.word) == (request.message_id, request.word)
        or (other.message_id > request.message_id and bool(other.word))
        for other in earlier
        if other.decision == request.decision
    )


def _messages(updates: Sequence[Json]) -> list[Json]:
    return [
        field(update, kind, dict) for update in updates for kind in UPDATE_KINDS if kind in update
    ]


def strangers(updates: Sequence[Json], audience: Audience) -> list[int]:
    """Lists those who gave a command in our chat without being allowed to."""
    in_our_chat = (each for each in _messages(updates) if _chat(each) in audience.chats)
    senders = {_sender(each) for each in in_our_chat if field(each, "text", str).startswith("/")}
    return sorted(sender for sender in senders if str(sender) not in audience.users)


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
    text = withhold(field(message, "text", str).strip())  # before any part of it is cut short
    replied_to = _question_replied_to(message, state)
    command = re.fullmatch(r"(?s)/(\w+)(?:@(\w+))?(.*)", text)
    if command and command[2] and command[2].lower() != audience.bot_name().lower():
        return None
    if command:
        said = _read_command(command[1].lower(), command[3].strip(), replied_to, state)
    else:
        said = _read_words(text, replied_to, state)
    if said is None:
        return None
    if said.kind == ANSWER and (
        not said.decision or re.match(rf"(?i)((and|et|&|\+)\s+)?{_ID}", said.note)
    ):
        said = _Said(HELP)  # it could be meant for any question, or for several
    sender = field(message, "from", dict)
    name = flat(field(sender, "username", str) or field(sender, "first_name", str))[:64]
    message_id = field(message, "message_id", int)
    sent_at = field(message, "edit_date", int) or field(message, "date", int)
    return ChatRequest(
        f"{sent_at}-{message_id}" + (_EDITED if "edit_date" in message else ""),
        said.kind,
        message_id,
        f"{name or _sender(message)} (Telegram)",
        flat(said.decision)[:40].lower(),
        flat(said.word)[:200],
        note=without_controls(said.note)[:_LONGEST_NOTE],
    )


def _read_command(name: str, rest: str, replied_to: str, state: State) -> _Said | None:
    word, _, tapped = name.partition("_")
    word = word.removeprefix("option") if re.fullmatch(r"option\d\d?", word) and tapped else word
    if name == STATUS:
        return _Said(STATUS)
    if not (word in (*_ANSWER_WORDS, ANSWER) or (tapped and len(word) < 3 and word.isdecimal())):
        return _Said(HELP) if name in ("start", HELP) else None
    decision = tapped.replace("_", "-")
    if not decision and (typed := re.match(rf"(?s)({_ID})[.!,:]*(.*)", rest)):
        decision, rest = typed[1].lower(), typed[2].strip()
    decision = decision or replied_to
    asked = state[OPEN_DECISIONS].get(decision)
    if asked and word.isdecimal() and 0 < int(word) <= len(asked.options):
        word = asked.options[int(word) - 1]
        rest = "" if rest == option_caption(word) else rest
    elif word == ANSWER:
        word, note = split_answer(asked, rest) if asked else (rest, "")
        return _Said(ANSWER, decision, word, note) if rest else _Said(HELP)
    return _Said(ANSWER, decision, word, rest if re.search(r"\w", rest) else "")


def _read_words(text: str, replied_to: str, state: State) -> _Said | None:
    if asked := state[OPEN_DECISIONS].get(replied_to):
        word, note = split_answer(asked, text)
        # Words that choose nothing may still go with an answer that was tapped.
        return _Said(ANSWER, replied_to, word, note if word in asked.options else text)
    word = unaccented(text).rstrip(".! ")
    return _Said(ANSWER, replied_to, word) if word in _ANSWER_WORDS else None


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
