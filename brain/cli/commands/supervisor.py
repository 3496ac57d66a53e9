"""supervise, notify"""

import signal
import threading
from argparse import Namespace
from collections.abc import Callable

from brain.claims.workspace import Workspace
from brain.cli import output
from brain.cli.commands.sources import workspace_if_any
from brain.core import clock
from brain.core.errors import BadInput
from brain.core.text import counted, one_line, without_controls
from brain.git.repository import Repository
from brain.supervisor.passes import Pass, Result
from brain.supervisor.phrases import phrase
from brain.supervisor.settings import CHAT, TOKEN, load_settings
from brain.supervisor.telegram import Bot
from brain.tools import inputs, shapes
from brain.tools.report import Report, failure_report
from brain.tools.vocabulary import vocabulary


class _Stopped(Exception):
    pass


def supervise(args: Namespace) -> Report | None:
    if args.interval is not None and not args.watch:
        raise BadInput("usage", "--interval only applies with --watch", "Add --watch.")
    if args.watch:
        _watch(args, clock.parse_duration(args.interval or "30s"))
        return None
    result = _one_pass(args, threading.Event().wait)
    if not args.dry_run:
        result.findings += output.add_to_job_summary(result.page)
    return _report(result, dry_run=args.dry_run)


def notify(args: Namespace) -> Report:
    text = without_controls(inputs.text(args.message, "the message", required=True))
    workspace = workspace_if_any()
    if (settings := load_settings(workspace)) is None:
        hint = f"Set {TOKEN} and {CHAT}, in the environment or in MYSECRETS."
        raise BadInput("no-telegram", "Telegram is not set up", hint)
    settings.require_chat()
    language = workspace.policy.language if workspace else "en"
    is_urgent = args.level == "urgent"
    text = (
        f"{phrase(language, 'escalation')}\n{text}"
        if is_urgent
        else phrase(language, args.level, text=text)
    )
    return Report({"message_ids": Bot(settings).send(text, silent=not is_urgent)}, ["Sent."])


def _one_pass(args: Namespace, pause: Callable[[float], object]) -> Result:
    current = Pass(Repository(), vocabulary, pause)
    return current.plan() if args.dry_run else current.run()


def _watch(args: Namespace, interval: float) -> None:
    """A failed pass is reported and tried again. A signal lets the write in progress finish."""
    load_settings(Workspace.open())  # a mistake here would fail every pass
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())

    def pause(seconds: float) -> None:
        if stop.wait(seconds):
            raise _Stopped

    previous = None
    while not stop.is_set():
        try:
            report = _report(_one_pass(args, pause), dry_run=args.dry_run)
        except _Stopped:
            return
        except Exception as error:
            report = failure_report(error)
        if "json" in args:
            output.print_json(report, indent=None)
        elif report != previous:
            output.print_text(report)
        previous = report
        stop.wait(interval)


def _report(result: Result, *, dry_run: bool) -> Report:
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
        else ["Nothing to do. " * (not result.exit_code) + waiting]
    )
    return Report(data, body, result.findings, result.exit_code)
