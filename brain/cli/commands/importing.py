"""import"""

from argparse import Namespace
from functools import partial

from brain.claims.index_file import IndexFile
from brain.claims.view import GENERATED
from brain.claims.workspace import Workspace
from brain.cli.commands.sources import read_source
from brain.core import clock
from brain.core.encoding import decode, encoding_warnings
from brain.core.errors import BadInput
from brain.core.findings import has_error
from brain.core.paths import typed_scope
from brain.core.text import counted
from brain.tools import inputs
from brain.tools.report import Report


def import_index(args: Namespace) -> Report:
    workspace = Workspace.open()
    root = workspace.repo.root
    index = IndexFile(
        args.file,
        lambda text: typed_scope(text, root, ""),
        partial(inputs.exists, workspace),
        workspace.default_mode,
        clock.now(),
    )
    data = read_source(args.file)
    index.read(_text_of(data, args.file))
    outcome = workspace.write("import", path=args.file, rows=index.rows)
    findings = [*encoding_warnings(data, args.file), *index.findings, *outcome.findings]
    findings.sort(key=lambda finding: finding.line or 0)
    imported, repeated = outcome.data["imported"], outcome.data["already_imported"]
    body = f"Imported {counted(imported, 'row')}" + f"; {repeated} had been already" * bool(
        repeated
    )
    return Report(dict(outcome.data), [body + "."], findings, int(has_error(findings)))


def _text_of(data: bytes, path: str) -> str:
    text = decode(data, path).text
    if text.startswith(GENERATED):
        message = "git-brain generated this file from the ledger, so there is nothing to import"
        raise BadInput("not-an-index", message, "Name the hand-kept one.", path=path)
    return text
