"""Printing reports: rich on a terminal, plain text in a pipe, JSON on request."""

import json
import os
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

from brain.commands.support.report import Labelled, Report, TextTable, Verbatim
from brain.core.errors import explain
from brain.core.findings import WARNING, Finding, labelled_lines
from brain.core.text import one_line, without_controls
from brain.core.withholding import withhold

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

_SUMMARY_LIMIT = 1_000_000
_STYLES = {
    "error": "bold red",
    "warning": "yellow",
    "info": "cyan",
    "next": "bold",
    "ok": "green",
    "pass": "green",
    "passed": "green",
    "current": "bold cyan",
    "fail": "red",
    "relaxes": "yellow",
    "held": "green",
    "waiting": "yellow",
    "landing": "cyan",
    "stale": "dim",
    "trusted": "green",
    "reference": "cyan",
    "tampered": "bold red",
    "unverified": "dim",
    "invalid": "yellow",
}


def print_json(report: Report, indent: int | None = 2) -> None:
    data = report.as_json()
    if _is_logged():
        data["findings"] = [finding._asdict() for finding in fit_to_publish(report.findings)]
        data |= {"error": data["findings"][0]} if "error" in data and report.findings else {}
    print(json.dumps(data, indent=indent).replace("##[", "#\\u0023["), flush=True)


def fit_to_publish(findings: Iterable[Finding]) -> list[Finding]:
    return [f._replace(message=withhold(f.message), hint=withhold(f.hint)) for f in findings]


def _is_logged() -> bool:
    return bool(os.environ.get("GITHUB_ACTIONS"))


def print_text(report: Report) -> None:
    for index, block in enumerate(report.body):
        if isinstance(block, TextTable):
            if index:
                say("")
            _print_table(block)
        elif isinstance(block, Verbatim):
            _print_verbatim(block.text)
        elif isinstance(block, Labelled):
            say(block.text, label=block.label, style=_STYLES.get(block.state, ""))
        else:
            say(block)
    stream = sys.stdout if report.findings_are_the_result else sys.stderr
    for label, text in labelled_lines(report.findings):
        say(text, label=f"{label}: ", style=_STYLES.get(label.strip(), ""), stream=stream)


def say(text: str, *, label: str = "", style: str = "", stream: TextIO | None = None) -> None:
    """The style goes to the label if there is one. Text is never read as markup."""
    stream = stream or sys.stdout
    text = without_controls(text)
    if _is_logged():  # the log is published, and would take these for commands
        text = re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", withhold(text)).replace("##[", "## [")
    if console := _console(stream):
        from rich.text import Text

        styled = Text.assemble((label, style), text) if label else Text(text, style)
        console.print(styled, soft_wrap=True)
    else:
        print(label + text, file=stream, flush=True)


def add_to_job_summary(page: str) -> list[Finding]:
    """On GitHub. The work is done by now, so a failure here is only a warning."""
    try:
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(path, "ab") as file:
                file.write(page.encode()[:_SUMMARY_LIMIT])
    except OSError as error:
        return [explain(error).finding._replace(severity=WARNING)]
    return []


def _print_verbatim(text: str) -> None:
    shown = without_controls(text) if sys.stdout.isatty() else text
    sys.stdout.buffer.write(shown.encode(errors="backslashreplace"))  # whatever the locale
    sys.stdout.buffer.flush()


def drawn(table: TextTable) -> "Table":
    from rich import box
    from rich.table import Table
    from rich.text import Text

    shown = Table(box=box.SIMPLE_HEAD, header_style="dim", show_edge=False, pad_edge=False)
    for column in table.columns:
        shown.add_column(column, overflow="fold")
    for row in table.rows:
        shown.add_row(*(Text(one_line(cell), _STYLES.get(cell, "")) for cell in row))
    return shown


def _print_table(table: TextTable) -> None:
    if table.title:
        say(table.title, style="bold")
    if console := _console(sys.stdout):
        console.print(drawn(table))
        return
    rows = [[one_line(cell) for cell in row] for row in table.rows]
    lines = [[column.upper() for column in table.columns], *rows]
    widths = [min(60, max(map(len, column))) for column in zip(*lines, strict=True)]
    say("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def _console(stream: TextIO) -> "Console | None":
    if not stream.isatty():
        return None
    from rich.console import Console

    colours = None if os.environ.get("NO_COLOR") else "auto"
    return Console(file=stream, highlight=False, color_system=colours)  # type: ignore[arg-type]
