"""Telegram as a pass uses it. Its troubles are reported, and never stop the rest of the pass."""

from collections.abc import Callable, Iterator

from brain.core.errors import BadInput, BrainError
from brain.core.events import Event
from brain.core.findings import WARNING, Finding
from brain.core.records import Json
from brain.decisions.model import OPEN_DECISIONS, YES
from brain.decisions.signatures import seal_statements, sign_answer
from brain.ledger.state import State
from brain.supervisor.messages import Message, due_messages
from brain.supervisor.model import ANSWER, NEEDS_TERMINAL, RECEIPTS, UNSIGNABLE, ChatRequest
from brain.supervisor.telegram.answers import option_named
from brain.supervisor.telegram.bot import Bot, TelegramError
from brain.supervisor.telegram.notifier import (
    Notifier,
    follow_migration,
    migration_of,
    unannounced_events,
)
from brain.supervisor.telegram.settings import CHAT, NOBODY_MAY_ANSWER, USERS, load_settings
from brain.supervisor.telegram.updates import Audience, migrated_to, read_requests, strangers
from brain.workspace.workspace import Workspace

_MOST_PAGES = 20


class Chat:
    def __init__(self, workspace: Workspace, pause: Callable[[float], object]) -> None:
        self._workspace = workspace
        self._pause = pause
        self.findings: list[Finding] = []
        self.exit_code = 0
        self._bot = self._connect()

    @property
    def migration(self) -> str:
        return migration_of(self._bot) if self._bot else ""

    def requests(self) -> Iterator[list[ChatRequest]]:
        """Page by page, the first even if empty. Asking for the next one confirms the last."""
        updates = self._updates(None)
        yield self._requests(updates)
        for _ in range(_MOST_PAGES):
            if not updates or not (updates := self._updates(after=updates[-1]["update_id"])):
                break
            if requests := self._requests(updates):
                yield requests

    def due(self, state: State, events: list[Event], now: float) -> list[Message]:
        """What would be sent, if these events had been written too."""
        if self._bot is None:
            return []
        events = unannounced_events(self._workspace, state) + events
        return due_messages(state, events, now, self._workspace.policy.language, self._bot.chat)

    def deliver(self) -> list[Message]:
        if self._bot is None:
            return []
        notifier = Notifier(self._workspace, self._bot, self._pause)
        notifier.deliver()
        if notifier.findings:
            self._fail(BrainError.of(notifier.findings))
        return notifier.sent

    def migration_warnings(self) -> list[Finding]:
        if not (self._bot and self.migration):
            return []
        message = "the Telegram group was upgraded, and its new id is being used"
        return [Finding("chat-migrated", WARNING, message, f"Set {CHAT} to {self._bot.chat}.")]

    def _connect(self) -> Bot | None:
        try:
            if settings := load_settings(self._workspace):
                settings.require_chat()
                if not settings.users:
                    self.findings.append(NOBODY_MAY_ANSWER)
                return Bot(settings, self._pause)
        except BadInput as error:
            self._fail(error)
        return None

    def _updates(self, after: int | None) -> list[Json]:
        try:
            return self._bot.updates(after) if self._bot else []
        except TelegramError as error:
            self._fail(error)
            if error.status != 409:  # someone else is reading, but we can still send
                self._bot = None
            return []

    def _requests(self, updates: list[Json]) -> list[ChatRequest]:
        if self._bot is None:
            return []
        bot, state = self._bot, self._workspace.ledger.read()
        follow_migration(bot, state)
        bot.chat = migrated_to(updates, bot.chat) or bot.chat
        audience = Audience((bot.settings.chat, bot.chat), bot.settings.users, lambda: bot.name)
        if ignored := strangers(updates, audience):
            message = f"ignored commands from Telegram user {', '.join(map(str, ignored))}"
            hint = f"Only those listed in {USERS} may answer."
            self.findings.append(Finding("not-allowed", WARNING, message, hint))
        try:
            return [self._signed(r, state) for r in read_requests(updates, audience, state)]
        except TelegramError as error:
            self._fail(error)
            self._bot = None  # so that these updates are not confirmed
            return []

    def _signed(self, request: ChatRequest, state: State) -> ChatRequest:
        """An answer that the rules will turn down, or have seen, needs no signature."""
        decision = state[OPEN_DECISIONS].get(request.decision)
        if request.kind != ANSWER or decision is None or state[RECEIPTS].get(request.key):
            return request
        if not (choice := option_named(decision, request.word)):
            return request
        try:
            repo, signers = self._workspace.repo, self._workspace.fresh_signers()
            if signers and choice == YES and seal_statements(decision.about):
                return request._replace(kind=NEEDS_TERMINAL)
            signature = sign_answer(repo, signers, decision, choice, request.by, request.note)
        except BrainError as error:
            self._fail(error)
            return request._replace(kind=UNSIGNABLE)
        return request._replace(signature=signature)

    def _fail(self, error: BrainError) -> None:
        self.findings += error.findings
        self.exit_code = max(self.exit_code, error.exit_code)
