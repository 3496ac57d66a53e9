"""Running the supervisor, and sending one message."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, command
from brain.commands.support import inputs, output, shapes
from brain.commands.support.report import Report, failure_report
from brain.commands.support.sources import stop_on_signals, workspace_if_any
from brain.core import times
from brain.core.errors import BadInput
from brain.core.text import counted, one_line, without_controls
from brain.git.repository import Repository
from brain.supervisor.passes import Pass, PassResult
from brain.supervisor.phrases import phrase
from brain.supervisor.telegram.bot import Bot
from brain.supervisor.telegram.settings import CHAT, TOKEN, load_settings
from brain.workspace.workspace import Workspace


class _Stopped(Exception):
    pass


@dataclass
class Supervise(Input):
    dry_run: Annotated[bool, Option("print the plan; change nothing")] = False
    watch: Annotated[bool, Option("repeat until stopped")] = False
    interval: Annotated[str | None, Option("between passes (default 30s)", "TIME")] = None
    json: bool = False


@command("supervise")
def supervise(given: Supervise) -> Report | None:
    """Settle what can be, and ask a human the rest."""
    if given.interval is not None and not given.watch:
        raise BadInput("usage", "--interval only applies with --watch", "Add --watch.")
    if given.watch:
        _watch(given, times.parse_duration(given.interval or "30s"))
        return None
    result = _one_pass(given, threading.Event().wait)
    if not given.dry_run:
        result.findings += output.add_to_job_summary(result.page)
    return _report(result, dry_run=given.dry_run)


@dataclass
class Notify(Input):
    message: Annotated[str, Argument()]
    level: Annotated[
        str, Argument("only urgent rings (default info)", choices=("urgent", "update", "info"))
    ] = "info"


@command("notify")
def notify(given: Notify) -> Report:
    """Send one Telegram message."""
    text = without_controls(inputs.text(given.message, "the message", required=True))
    workspace = workspace_if_any()
    if (settings := load_settings(workspace)) is None:
        hint = f"Set {TOKEN} and {CHAT}, in the environment or in MYSECRETS."
        raise BadInput("no-telegram", "Telegram is not set up", hint)
    settings.require_chat()
    language = workspace.policy.language if workspace else "en"
    is_urgent = given.level == "urgent"
    text = (
        f"{phrase(language, 'escalation')}\n{text}"
        if is_urgent
        else phrase(language, given.level, text=text)
    )
    return Report({"message_ids": Bot(settings).send(text, silent=not is_urgent)}, ["Sent."])


def _one_pass(given: Supervise, pause: Callable[[float], object]) -> PassResult:
    current = Pass(Repository(), pause)
    return current.plan() if given.dry_run else current.run()


def _watch(given: Supervise, interval: float) -> None:
    """A failed pass is reported and tried again. A signal lets the write in progress finish."""
    load_settings(Workspace.open())  # a mistake here would fail every pass
    stop = stop_on_signals()

    def pause(seconds: float) -> None:
        if stop.wait(seconds):
            raise _Stopped

    previous = None
    while not stop.is_set():
        try:
            report = _report(_one_pass(given, pause), dry_run=given.dry_run)
        except _Stopped:
            return
        except Exception as error:
            report = failure_report(error)
        if given.json:
            output.print_json(report, indent=None)
        elif report != previous:
            output.print_text(report)
        previous = report
        stop.wait(interval)


def _report(result: PassResult, *, dry_run: bool) -> Report:
    events = [event for event in result.events if event.type != "supervisor.ran"]
    verb = "would send" if dry_run else "sent"
    lines = [f"- {one_line(event.summary)}" for event in events]
    for message in result.messages:
        lines += [
            f"- {verb} {message.kind}:",
            *(f"  > {line}" for line in message.text.split("\n")),
        ]
    lines += [
        f"- {'would start' if dry_run else 'started'} the check of pull request {each.number} "
        f"again, since it now {'passes' if each.passes else 'fails'}"
        for each in result.rechecks
    ]
    heading = "Plan (nothing was changed):" if dry_run else "Done:"
    waiting = f"{counted(result.open_questions, 'question')} waiting for a human."
    data = {
        "dry_run": dry_run,
        "events": [shapes.event_json(event) for event in events],
        "messages": [{"kind": message.kind, "text": message.text} for message in result.messages],
        "rechecks": [each._asdict() for each in result.rechecks],
        "open_decisions": result.open_questions,
    }
    body = (
        [heading, *lines, waiting]
        if lines
        else [("Nothing to do. " if not result.exit_code else "") + waiting]
    )
    return Report(data, body, result.findings, result.exit_code)
