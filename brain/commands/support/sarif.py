"""Findings as SARIF 2.1.0, for code scanning."""

from collections.abc import Sequence
from urllib.parse import quote

from brain.core.findings import INFO, Finding
from brain.core.records import Json
from brain.core.text import one_line
from brain.version import __version__


def sarif(findings: Sequence[Finding], *, completed: bool) -> Json:
    rules = [{"id": code} for code in sorted({finding.code for finding in findings})]
    run = {
        "tool": {"driver": {"name": "git-brain", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": completed}],
        "results": list(map(_result, findings)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding) -> Json:
    # In a SARIF message, brackets would make a link.
    text = one_line(f"{finding.message}. {finding.hint}".strip())
    place = {
        # Code scanning drops a result that has no place.
        "artifactLocation": {"uri": quote(finding.path or ".", errors="surrogateescape")},
        "region": {"startLine": finding.line or 1},
    }
    return {
        "ruleId": finding.code,
        "level": "note" if finding.severity == INFO else finding.severity,
        "message": {"text": text.replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": place}],
    }
