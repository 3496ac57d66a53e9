"""`brain doctor`'s look at the bot. It sends nothing, and confirms no update."""

from collections.abc import Iterator

from brain.core.findings import ERROR, WARNING, Finding
from brain.core.records import field
from brain.core.text import quoted
from brain.supervisor.telegram.bot import Bot, TelegramError
from brain.supervisor.telegram.settings import CHAT, NOBODY_MAY_ANSWER, USERS, load_settings
from brain.workspace.workspace import Workspace


def check_bot(workspace: Workspace) -> Iterator[Finding]:
    if (settings := load_settings(workspace)) is None:
        return
    bot = Bot(settings)
    name = bot.name
    if not settings.chat:
        yield Finding("no-chat-id", ERROR, f"@{name} works, but {CHAT} is not set", _chat_hint(bot))
        return
    bot.updates()  # refused while a webhook is set
    try:
        bot.call("getChat", {"chat_id": int(settings.chat)})
    except TelegramError as error:
        if error.status in (400, 403):
            yield error.finding._replace(hint=_chat_hint(bot))
        elif error.is_outage:
            raise
    if bot.chat != settings.chat:
        yield Finding(
            "chat-migrated", WARNING, "the group was upgraded", f"Set {CHAT} to {bot.chat}."
        )
    if not settings.users:
        hint = f"Set {USERS} to the ids that may. {_seen(bot, 'from')}"
        yield NOBODY_MAY_ANSWER._replace(hint=hint)


def _chat_hint(bot: Bot) -> str:
    return f"Set {CHAT} to the id of your chat. {_seen(bot, 'chat')}"


def _seen(bot: Bot, role: str) -> str:
    """The chats or the senders of the messages that are waiting."""
    names = {}
    for update in bot.updates():
        party = field(field(update, "message", dict), role, dict)
        if party_id := field(party, "id", int):
            labels = (field(party, key, str) for key in ("title", "username", "first_name"))
            names[party_id] = quoted(next(filter(None, labels), ""), 40)
    if not names:
        return "To see it here, send the bot /start in that chat and run `brain doctor` again."
    return "Seen lately: " + ", ".join(f"{key} ({name})" for key, name in names.items()) + "."
