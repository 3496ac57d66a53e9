"""Sending what is due: under a lease, and marking a message sent only after it was."""

import os
import time
from collections.abc import Callable
from itertools import islice

from brain.claims.teamwork import MARKS
from brain.core import clock, times
from brain.core.errors import CannotEvaluate
from brain.core.events import Event
from brain.core.findings import Finding
from brain.decisions.model import OPEN_DECISIONS
from brain.ledger.state import State
from brain.supervisor import rules
from brain.supervisor.messages import (
    ESCALATION,
    REPLY,
    UPDATE,
    Message,
    buttons,
    due_messages,
    update_lines,
)
from brain.supervisor.model import ANNOUNCED, MIGRATED_CHAT, Escalation
from brain.supervisor.telegram.bot import CONNECT_TIMEOUT, READ_TIMEOUT, Bot, TelegramError
from brain.workspace.workspace import Workspace

LEASE_SECONDS = 22.0
_LEASE_POLL = 1.0
_MOST_EVENTS = 1000


class LeaseLost(CannotEvaluate):
    pass


def unannounced_events(workspace: Workspace, state: State) -> list[Event]:
    """Oldest first. Older than a day, they are no longer news."""
    mark = state[MARKS].get(ANNOUNCED)
    events = workspace.ledger.events(since=mark.value if mark else None)
    horizon = clock.now() - times.DAY
    return [event for event in islice(events, _MOST_EVENTS) if event.at > horizon][::-1]


class Notifier:
    def __init__(self, workspace: Workspace, bot: Bot, pause: Callable[[float], object]) -> None:
        self._workspace = workspace
        self._bot = bot
        self._pause = pause
        self._holder = os.urandom(6).hex()
        self._renew_at = 0.0
        self._escalations: dict[str, Escalation] = {}
        self._acknowledged: list[str] = []
        self._tip = self._announced = ""
        self.sent: list[Message] = []
        self.findings: list[Finding] = []

    def deliver(self) -> None:
        try:
            if self._due() and self._wait_for_lease():
                self._send_all()
        except (TelegramError, LeaseLost) as error:
            self.findings.append(error.finding)
        finally:
            self._record(release=True)

    def _due(self) -> list[Message]:
        ledger, language = self._workspace.ledger, self._workspace.policy.language
        self._tip, state = ledger.tip() or "", ledger.read()
        events = unannounced_events(self._workspace, state)
        due = due_messages(state, events, clock.now(), language, self._bot.chat)
        is_dropped = update_lines(events, language) and UPDATE not in (m.kind for m in due)
        self._announced = self._tip if is_dropped else ""
        return due

    def _wait_for_lease(self) -> bool:
        """Its holder will either send what is due, or turn out to be dead."""
        deadline = time.monotonic() + 2 * LEASE_SECONDS
        while not self._take_lease():
            if time.monotonic() > deadline or not self._due():
                return False
            self._pause(_LEASE_POLL)
        return True

    def _take_lease(self) -> bool:
        asked_at = time.monotonic()
        outcome = self._workspace.write(rules.lease.call(self._holder, LEASE_SECONDS))
        if granted := bool(outcome.data["granted"]):
            # Renewed while a whole request still fits in what is left.
            self._renew_at = asked_at + LEASE_SECONDS - CONNECT_TIMEOUT - READ_TIMEOUT
        return granted

    def _keep_lease(self) -> None:
        if time.monotonic() > self._renew_at and not self._take_lease():
            raise LeaseLost("lease-lost", "another supervisor took over the sending", "")

    def _send_all(self) -> None:
        due = self._due()  # again: another supervisor may have sent some before we got the lease
        state = self._workspace.ledger.read()
        for message in due:
            if self._escalations:
                self._record(release=False)  # so that a crash rings the phone again once at most
            try:
                self._send(message, state)
            except TelegramError as error:
                if error.status != 400:  # else it may be this one message that is refused
                    raise
                self.findings.append(error.finding)

    def _send(self, message: Message, state: State) -> None:
        message_ids = self._bot.send(
            message.addressed(self._bot.mention),
            silent=message.kind != ESCALATION,
            buttons=None if message.kind == UPDATE else buttons(state, self._bot.mention),
            reply_to=message.reply_to,
            before_each_try=self._keep_lease,
        )
        self.sent.append(message)
        if message.kind == REPLY:
            self._acknowledged.append(message.subject)
        elif message.kind == UPDATE:
            self._announced = self._tip
        elif decision := state[OPEN_DECISIONS].get(message.subject):
            sent = Escalation(tuple(message_ids), clock.now(), decision.deferred_until)
            self._escalations[decision.id] = sent

    def _record(self, *, release: bool) -> None:
        if self._renew_at or self._announced:
            call = rules.record_delivery.call(
                holder=self._holder if release else "",
                chat=self._bot.chat,
                escalations=self._escalations,
                acknowledged=self._acknowledged,
                announced=self._announced,
                migration=migration_of(self._bot),
            )
            self._workspace.write(call)
            self._escalations, self._acknowledged = {}, []


def migration_of(bot: Bot) -> str:
    return "" if bot.chat == bot.settings.chat else f"{bot.settings.chat} {bot.chat}"


def follow_migration(bot: Bot, state: State) -> None:
    mark = state[MARKS].get(MIGRATED_CHAT)
    old, _, new = (mark.value if mark else "").partition(" ")
    if old == bot.settings.chat and new.removeprefix("-").isdecimal():
        bot.chat = new
