"""Running a command, and the one place where a failure becomes an exit code."""

import io
import os
import sys

from brain.cli.parser import build_parser, input_of
from brain.commands.registry import Command
from brain.commands.support import output
from brain.commands.support.report import Report, failure_report
from brain.core.errors import BadInput, BrainError
from brain.core.findings import runnable_from
from brain.git.repository import Repository
from brain.setup.hooks import installation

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
    if "chosen_command" in arguments:
        command: Command = arguments.chosen_command
        return command.run(input_of(command, arguments))
    if arguments.manifest:
        from brain.commands.manifest import manifest  # it brings in pydantic

        return Report(manifest())
    if not words:
        parser.print_help(sys.stderr)
    raise BadInput(
        "usage",
        "name a command" if arguments.parser is parser else "name one of its commands",
        f"See `{arguments.parser.prog} --help`.",
    )


def _with_hooks_mended(report: Report) -> Report:
    """Afterwards, so that `doctor` reports what it found, and `uninstall` has the last word."""
    try:
        repo = Repository()
        news = [finding for finding in installation.mend(repo) if finding not in report.findings]
    except (BrainError, OSError):
        return report
    return report._replace(findings=runnable_from(repo.prefix, [*report.findings, *news]))
