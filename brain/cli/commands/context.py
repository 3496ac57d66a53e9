"""audit, revalidate"""

import os
import sys
from argparse import Namespace

from brain.claims.workspace import Workspace
from brain.cli import output
from brain.cli.report import Report, Table
from brain.context import revalidation
from brain.context.audit import audit as audit_entries
from brain.context.audit import findings_of
from brain.context.entries import INVALID, TAMPERED, Entry
from brain.context.revalidation import Revalidation
from brain.core.errors import BadInput
from brain.core.findings import WARNING
from brain.core.paths import repository_path
from brain.core.scopes import Scope
from brain.core.text import counted, did_you_mean, one_line, visible


def audit(args: Namespace) -> Report:
    workspace = Workspace.open()
    entries = audit_entries(workspace.repo.root, workspace.entries_folder)
    tampered, invalid = (sum(e.status == status for e in entries) for status in (TAMPERED, INVALID))
    rows = [(entry.status, entry.id or "", entry.path) for entry in entries]
    checked = counted(len(entries), "entry", "entries")
    summary = f"Checked {checked}: {tampered} tampered, {invalid} invalid."
    fields = ("id", "path", "status", "trust_tier")
    return Report(
        {"entries": [{name: getattr(entry, name) for name in fields} for entry in entries]},
        [Table("", ("Status", "ID", "Path"), rows), "", summary] if rows else [summary],
        findings_of(entries),
        exit_code=int(tampered > 0),
        findings_are_the_result=True,
    )


def revalidate(args: Namespace) -> Report:
    if args.paths and args.all:
        raise BadInput("usage", "give paths or --all, not both", "See `brain revalidate --help`.")
    workspace = Workspace.open()
    root = workspace.repo.root
    entries = audit_entries(root, workspace.entries_folder)
    skipped = []
    if args.paths:
        paths = [path for typed in args.paths for path in _named(workspace, entries, typed)]
    else:
        paths = [entry.path for entry in entries if entry.status == TAMPERED]
        skipped = [entry.finding(WARNING) for entry in entries if entry.status == INVALID]
    prepared = [revalidation.prepare(root, path) for path in dict.fromkeys(paths)]
    if not (args.paths or args.all):
        prepared = _review(workspace, prepared, can_ask="json" not in args)
    for each in prepared:
        revalidation.apply(root, each)
    body = [f"Revalidated {one_line(each.path)}." for each in prepared]
    body.append("Stage and commit the result." if prepared else "Nothing was revalidated.")
    return Report({"revalidated": [each.path for each in prepared]}, body, skipped)


def _named(workspace: Workspace, entries: list[Entry], typed: str) -> list[str]:
    """A file, or whatever needs it in a folder."""
    path = repository_path(typed, workspace.repo.root, workspace.repo.prefix)
    if any(entry.path == path for entry in entries):
        return [path]
    scope = Scope.parse(path)
    if inside := [entry for entry in entries if scope.covers(entry.path)]:
        return [entry.path for entry in inside if not entry.is_verified]
    exists = os.path.lexists(os.path.join(workspace.repo.root, path))
    folder = workspace.entries_folder
    raise BadInput(
        "not-an-entry",
        "this is not an entry" if exists else "there is no such file",
        f"{did_you_mean(path, (entry.path for entry in entries))}"
        f"Entries are the Markdown files under {folder}Memory/ and {folder}Skills/.",
        path=path,
    )


def _review(
    workspace: Workspace, edits: list[Revalidation], *, can_ask: bool
) -> list[Revalidation]:
    if edits and not (can_ask and sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput(
            "needs-terminal",
            f"there is no terminal to review {counted(len(edits), 'entry', 'entries')} on",
            "A human runs this in a terminal, or names the files, or adds --all.",
        )
    accepted = []
    for edit in edits:
        for line in revalidation.difference(workspace.repo, edit):
            output.say(
                visible(line), style={"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "")
            )
        reply = input(f"Trust {one_line(edit.path)} as it is now? [y/N] ")
        if reply.strip().lower() in ("y", "yes", "o", "oui"):
            accepted.append(edit)
    return accepted
