"""Annotations and the job summary. An author's text can neither start a command nor end a table."""

import re
from collections.abc import Iterator, Sequence

from brain.commands.support import flowmap
from brain.commands.support.output import fit_to_publish
from brain.commands.support.report import TextTable
from brain.commands.support.standing import MissionStatus
from brain.core.findings import ERROR, INFO, WARNING, Finding
from brain.core.markdown import escape, table
from brain.core.text import one_line
from brain.core.withholding import withhold
from brain.guardian.evaluator import PASS

_MOST_PER_LEVEL = 10  # GitHub shows no more
_MOST_ROWS = 100
_NEEDS_A_HUMAN = (
    "invariant-unapproved",
    "change-unapproved",
    "mission-missing",
    "card-waiting",
    "gate-waiting",
    "entry-tampered",
    "entry-unverified",
)


def annotations(findings: Sequence[Finding]) -> Iterator[str]:
    for severity, command in ((ERROR, "error"), (WARNING, "warning"), (INFO, "notice")):
        for finding in [f for f in findings if f.severity == severity][:_MOST_PER_LEVEL]:
            place = {"file": finding.path, "line": finding.path and (finding.line or 1)}
            named = {**place, "title": f"git-brain {finding.code}"}
            properties = ",".join(f"{key}={_property(str(v))}" for key, v in named.items() if v)
            said = "\n".join(map(one_line, filter(None, [finding.message, finding.hint])))
            yield f"::{command} {properties}::{_data(said)}"


def summary(
    headline: str,
    findings: Sequence[Finding],
    missions: Sequence[MissionStatus] = (),
    tables: Sequence[TextTable] = (),
    command: str = "",
) -> str:
    """`command` is shown as code, and so must hold no author's text."""
    findings = fit_to_publish(findings)  # before they are cut short or escaped
    blocks = [f"## git-brain: {escape(headline)}"]
    if waiting := [f for f in findings if f.code in _NEEDS_A_HUMAN][:_MOST_ROWS]:
        items = (f"- {_prose(f.headline)}<br>{_step(f.hint)}" for f in waiting)
        blocks += ["### Waiting for a human", "\n".join(items)]
    if others := [f for f in findings if f.code not in _NEEDS_A_HUMAN][:_MOST_ROWS]:
        items = (f"- **{f.severity}** {_prose(f.headline)}<br>{_step(f.hint)}" for f in others)
        blocks += ["### Findings", "\n".join(items)]
    if left := len(findings) - len(waiting) - len(others):
        blocks.append(f"The log has {left:,} more.")
    for standing in missions:
        gates = gates_table(standing, findings)
        blocks += [
            f"### Mission {escape(standing['mission'])} is at the stage {escape(standing['mode'])}",
            *([_table(gates.columns, gates.rows)] if gates.rows else []),
            f"```mermaid\n{flowmap.mermaid(standing)}\n```",
        ]
    for title, columns, rows in tables:
        blocks += [f"### {title}", _table(columns, rows[:_MOST_ROWS])]
    if command:
        blocks += ["### To reproduce it", f"```sh\n{command}\n```"]
    return "\n\n".join(blocks) + "\n"


def gates_table(standing: MissionStatus, findings: Sequence[Finding]) -> TextTable:
    """Only those that bear on the verdict. The others are for later modes, or for other work."""
    objects = any(finding.code.startswith("gate-") for finding in findings)
    rows = [
        (gate["state"], gate["id"], "; ".join(gate["evidence"]))
        for gate in standing["gates"]
        if gate["id"] in standing["merge"] and (objects or gate["state"] == PASS)
    ]
    title = one_line(f"Mission {standing['mission']} is at the stage {standing['mode']}")
    return TextTable(title, ("State", "Gate needed to land", "Evidence"), rows)


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return table(columns, [list(map(withhold, row)) for row in rows])


def _prose(text: str) -> str:
    return escape(text[:1000])


def _step(hint: str) -> str:
    """Its commands stay code, and whole, to be copied. No argument holds a backtick."""
    pieces = re.split(r"(`(?:brain|git) [^`]+`)", one_line(hint))
    return "".join(piece if index % 2 else _prose(piece) for index, piece in enumerate(pieces))


def _data(text: str) -> str:
    escaped = text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    return escaped.replace("##[", "## [")


def _property(text: str) -> str:
    return _data(one_line(text)).replace(":", "%3A").replace(",", "%2C")
