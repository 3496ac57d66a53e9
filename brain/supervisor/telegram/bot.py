"""The Bot API. The token is part of every URL, so no error from below is ever passed on."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import requests

from brain.core.errors import CannotEvaluate
from brain.core.records import Json, field
from brain.core.withholding import withhold
from brain.supervisor.telegram.settings import CHAT, TOKEN, BotSettings

CONNECT_TIMEOUT, READ_TIMEOUT = 4.0, 10.0
UPDATE_KINDS = ("message", "edited_message")
_LONGEST_TEXT = 4096
_TRIES = 3
_RATE_LIMITED_TRIES = 6
_LONGEST_RETRY_AFTER = 30
_HINTS = {
    400: f"If no message gets through, check {CHAT}; `brain doctor` helps.",
    401: f"Check {TOKEN}.",
    403: "Unblock the bot, or add it to the chat again.",
    404: f"Check {TOKEN}.",
    409: "Give this repository a bot of its own, with no webhook and no other reader.",
}


class TelegramError(CannotEvaluate):
    def __init__(self, status: int, problem: str) -> None:
        """`status` is 0 if no answer came."""
        self.status = status
        hint = _HINTS.get(status, "Try again later: the supervisor's next pass sends what is due.")
        super().__init__("telegram-down" if self.is_outage else "telegram-refused", problem, hint)

    @property
    def is_outage(self) -> bool:
        return self.status in (0, 429) or self.status >= 500


class Bot:
    def __init__(
        self, settings: BotSettings, pause: Callable[[float], object] = time.sleep
    ) -> None:
        self.settings = settings
        self.chat = settings.chat
        """Follows a group that is upgraded."""
        self._pause = pause
        self._http = requests.Session()

    def updates(self, after: int | None = None) -> list[Json]:
        """Asking for what comes `after` an update confirms it, and all before it, for good."""
        offset = {} if after is None else {"offset": after + 1}
        result = self.call("getUpdates", {"timeout": 0, "allowed_updates": UPDATE_KINDS, **offset})
        listed = result if isinstance(result, list) else []
        return [u for u in listed if isinstance(u, dict) and isinstance(u.get("update_id"), int)]

    @cached_property
    def name(self) -> str:
        return field(self.call("getMe", {}), "username", str)

    @property
    def mention(self) -> str:
        """To end a command with. In a group, a bot may not be handed one without its name."""
        return f"@{self.name}" if self.chat.startswith("-") else ""

    def send(
        self,
        text: str,
        *,
        silent: bool,
        buttons: Sequence[Sequence[str]] | None = None,
        reply_to: int = 0,
        before_each_try: Callable[[], None] = lambda: None,
    ) -> list[int]:
        """As plain text, split if need be; only the first part rings. Returns their ids."""
        parts = list(split_text(withhold(text)))
        ids = []
        for index, part in enumerate(parts):
            message: Json = {
                "chat_id": int(self.chat),
                "text": part,
                "disable_notification": silent or index > 0,
                "link_preview_options": {"is_disabled": True},
            }
            if reply_to and index == 0:
                message["reply_parameters"] = {
                    "message_id": reply_to,
                    "allow_sending_without_reply": True,
                }
            if buttons is not None and index == len(parts) - 1:
                message["reply_markup"] = _keyboard(buttons)
            ids.append(field(self.call("sendMessage", message, before_each_try), "message_id", int))
        return ids

    def call(
        self, method: str, arguments: Json, before_each_try: Callable[[], None] = lambda: None
    ) -> Any:
        tries = 0
        while True:
            tries += 1
            before_each_try()
            status, answer = self._post(method, arguments)
            if answer.get("ok") is True:
                return answer.get("result")
            details = field(answer, "parameters", dict)
            moved_to, wait = (
                field(details, "migrate_to_chat_id", int),
                field(details, "retry_after", int),
            )
            if moved_to and "chat_id" in arguments and tries < _RATE_LIMITED_TRIES:
                self.chat, arguments = str(moved_to), arguments | {"chat_id": moved_to}
            elif status == 429 and wait <= _LONGEST_RETRY_AFTER and tries < _RATE_LIMITED_TRIES:
                self._pause(max(wait, 1))
            elif (status >= 500 or status == 409) and tries < _TRIES:
                self._pause(tries / 2)
            else:
                said = field(answer, "description", str).replace(self.settings.token, "<token>")
                outcome = f"{status} {said}".strip() if status else said
                outcome += f" (retry in {wait}s)" if wait else ""
                raise TelegramError(status, f"Telegram's {method} failed: {outcome[:300]}")

    def _post(self, method: str, arguments: Json) -> tuple[int, Json]:
        try:
            response = self._http.post(
                f"{self.settings.api}/bot{self.settings.token}/{method}",
                json=arguments,
                timeout=(CONNECT_TIMEOUT, READ_TIMEOUT),
                allow_redirects=False,
            )
        except (OSError, ValueError) as error:  # every error of requests is one of these
            return 0, {"description": f"no answer ({type(error).__name__})"}
        try:
            answer = response.json()
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            answer = {"description": "the answer is not the Bot API's"}
        return field(answer, "error_code", int) or response.status_code, answer


def split_text(text: str) -> Iterator[str]:
    """Counted in UTF-16 units, the stricter reading of the limit; cut after a space if possible."""
    while text.strip():
        fitting = text[:_LONGEST_TEXT].encode("utf-16-le")[: 2 * _LONGEST_TEXT]
        part = fitting.decode("utf-16-le", errors="ignore")
        if len(part) < len(text) and (space := max(map(part.rfind, " \n"))) > len(part) // 2:
            part = part[: space + 1]
        if part.strip():
            yield part
        text = text[len(part) :]


def _keyboard(buttons: Sequence[Sequence[str]]) -> Json:
    if not buttons:
        return {"remove_keyboard": True}
    rows = [[{"text": label} for label in row] for row in buttons]
    return {"keyboard": rows, "resize_keyboard": True}
