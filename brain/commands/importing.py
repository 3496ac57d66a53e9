"""Importing a hand-kept index of claims."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from brain.claims.board import GENERATED
from brain.claims.rules.joining import IndexRow, import_rows
from brain.commands.arguments import Argument
from brain.commands.registry import Input, command
from brain.commands.support import inputs
from brain.commands.support.report import Report
from brain.commands.support.sources import read_source
from brain.coordination import claiming
from brain.coordination.index_file import IndexFile
from brain.core import clock
from brain.core.encoding import decode_input
from brain.core.errors import BadInput
from brain.core.findings import has_error
from brain.core.scopes.typed import typed_scope
from brain.core.text import counted
from brain.workspace.workspace import Workspace


@dataclass
class Import(Input):
    file: Annotated[str, Argument()]


@command("import", writes=True)
def import_index(given: Import) -> Report:
    """Import a hand-kept BRAIN-INDEX.md."""
    workspace = Workspace.open()
    root = workspace.repo.root
    index = IndexFile(
        given.file,
        lambda text: typed_scope(text, root, ""),
        partial(inputs.exists, workspace),
        workspace.default_mode,
        clock.now(),
    )
    data = read_source(given.file)
    index.read(_text_of(data, given.file))
    rows = [_with_facts(workspace, row) for row in index.rows]
    outcome = workspace.write(import_rows.call(given.file, rows))
    findings = [*index.findings, *outcome.findings]
    findings.sort(key=lambda finding: finding.line or 0)
    imported, repeated = outcome.data["imported"], outcome.data["already_imported"]
    body = f"Imported {counted(imported, 'row')}" + (
        f"; {repeated} had been already" if repeated else ""
    )
    return Report(dict(outcome.data), [body + "."], findings, int(has_error(findings)))


def _with_facts(workspace: Workspace, row: IndexRow) -> IndexRow:
    if row.claim is None:
        return row
    (wanted,) = claiming.for_another(workspace, [row.claim.wanted.scope])
    return row._replace(claim=row.claim._replace(wanted=wanted))


def _text_of(data: bytes, path: str) -> str:
    text = decode_input(data, path)
    if text.startswith(GENERATED):
        message = "git-brain generated this file from the ledger, so there is nothing to import"
        raise BadInput("not-an-index", message, "Name the hand-kept one.", path=path)
    return text
