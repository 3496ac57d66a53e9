"""Running a command, and the one place where a failure becomes an exit code."""

import importlib
import io
import os
import sys

from brain.cli import output
from brain.cli.grammar import build_parser
from brain.core.errors import BrainError
from brain.core.findings import runnable_from
from brain.git.repository import Repository
from brain.setup.hooks import installation
from brain.tools.report import Report, failure_report

_INTERRUPTED = 130


def run(words: list[str]) -> int:
    options = words[: words.index("--")] if "--" in words else words
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        report = _run(words)
    except (KeyboardInterrupt, EOFError):
        return _INTERRUPTED
    except Exception as error:
        report = failure_report(error)
    if report is None:
        return 0
    report = _with_hooks_mended(report)
    if report.findings:
        report = report._replace(findings=runnable_from(_current_folder(), report.findings))
    is_json = "--json" in options or options[:1] in (["call"], ["--manifest"])
    try:
        (output.print_json if is_json else output.print_text)(report)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return report.exit_code


def _run(words: list[str]) -> Report | None:
    """None from a command that printed as it went."""
    if words[:1] == ["help"]:
        words = [*words[1:], "--help"]
    parser = build_parser(*words[:1])
    if "_ARGCOMPLETE" in os.environ:
        import argcomplete

        argcomplete.autocomplete(parser)
    arguments = parser.parse_args(words)
    if "handler" not in arguments:
        if not words:
            parser.print_help(sys.stderr)
        parser.error("name a command")
    module, _, function = arguments.handler.partition(".")
    handler = getattr(importlib.import_module(f"brain.cli.commands.{module}"), function)
    report: Report | None = handler(arguments)
    return report


def _with_hooks_mended(report: Report) -> Report:
    """Afterwards, so that `doctor` reports what it found, and `uninstall` has the last word."""
    try:
        mended = installation.mend(Repository())
    except (BrainError, OSError):
        return report
    return report._replace(
        findings=[*report.findings, *(f for f in mended if f not in report.findings)]
    )


def _current_folder() -> str:
    try:
        return Repository().prefix
    except (BrainError, OSError):
        return ""
