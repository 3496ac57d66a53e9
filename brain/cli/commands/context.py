"""revalidate, distribute"""

import os
import sys
from argparse import Namespace

from brain.claims import syncing
from brain.claims.workspace import Workspace
from brain.cli import output
from brain.cli.commands.sources import read_source
from brain.context import revalidation
from brain.context.entries import INVALID, TAMPERED, TRUSTED, status_at_tier
from brain.context.layout import folder_of, is_skill, skills_over
from brain.context.library import Library
from brain.context.nodes import read_nodes
from brain.context.revalidation import Revalidation
from brain.context.review import difference
from brain.context.shelf import Shelf
from brain.core.errors import BadInput
from brain.core.findings import ERROR, WARNING, Finding, has_error
from brain.core.paths import repository_path
from brain.core.progress import track
from brain.core.scopes import Scope
from brain.core.text import counted, did_you_mean, one_line, visible
from brain.tools.context import Distribute
from brain.tools.registry import find_tool
from brain.tools.report import Report

_MOST_LINES = 50


def distribute(args: Namespace) -> Report:
    nodes, warnings = read_nodes(read_source(args.file), args.file)
    report = find_tool("context.distribute").run(Distribute(nodes))
    return report._replace(findings=[*warnings, *report.findings])


def revalidate(args: Namespace) -> Report:
    if args.all and args.paths:
        raise BadInput("usage", "give paths or --all, not both", "See `brain revalidate --help`.")
    if args.tier is not None and (args.resign or not args.paths):
        raise BadInput("usage", "--tier is for the seal of a named file", "Give its path alone.")
    workspace = Workspace.open()
    shelf = Shelf(workspace)
    syncing.fetch_default_branch(workspace)  # a stale list of signers would waste the signature
    # The first list signs before it lands, so that no entry is ever tampered in between.
    library = Library(
        shelf.files, shelf.folder, lambda: shelf.library.signers or shelf.proposed_signers
    )
    prepared, findings = _prepare(shelf, library, args)
    if not (args.paths or args.all or args.resign):
        prepared = _review(workspace, library, prepared, can_ask="json" not in args)
    written = revalidation.apply(workspace.repo, library, prepared)
    body = [
        f"Revalidated {one_line(each.path)}: {status_at_tier(each.seal.trust_tier)}"
        + f", with the {len(each.seal.files):,} files of its folder" * (len(each.seal.files) > 1)
        + "."
        for each in prepared[:_MOST_LINES]
    ]
    body += [f"... and {len(prepared) - _MOST_LINES:,} more."] * (len(prepared) > _MOST_LINES)
    seals = f", with {shelf.folder}seals/" * bool(set(written) - {each.path for each in prepared})
    body.append(f"Stage and commit the result{seals}." if prepared else "Nothing was revalidated.")
    data = {"revalidated": [each.path for each in prepared], "written": written}
    return Report(data, body, findings, int(has_error(findings)))


def _prepare(
    shelf: Shelf, library: Library, args: Namespace
) -> tuple[list[Revalidation], list[Finding]]:
    """What was named must all be sound. Of the rest, one odd file does not stop the others."""
    named = [p for typed in args.paths for p in _named(shelf, library, typed, args.resign)]
    repo = shelf.workspace.repo
    typed_paths = {repository_path(typed, repo.root, repo.prefix) for typed in args.paths}
    found, findings = ([], []) if args.paths else _in_need(shelf, library, args)
    if args.resign:
        named, refused = _only_trusted(shelf, library, named)
        findings += refused
    prepared: dict[str, Revalidation] = {}
    for path in track([*named, *found], "Reading"):
        try:
            steps = revalidation.prepare(library, path, args.tier)
        except BadInput as error:
            if path in typed_paths or (is_skill(path) and folder_of(path)[:-1] in typed_paths):
                raise
            findings.append(error.finding._replace(severity=WARNING))
            continue
        hidden = [] if args.allow_hidden or args.resign else [f for s in steps for f in s.hidden]
        findings += [finding._replace(severity=ERROR) for finding in hidden]
        findings += [finding for step in steps for finding in step.warnings]
        prepared |= {} if hidden else {step.path: step for step in steps}
    return list(prepared.values()), findings


def _in_need(shelf: Shelf, library: Library, args: Namespace) -> tuple[list[str], list[Finding]]:
    entries, _ = shelf.audit(shelf.library if args.resign and not args.all else library)
    wanted = {TRUSTED} if args.resign else set()
    wanted |= {TAMPERED} if args.all or not args.resign else set()
    left = [e.finding(WARNING) for e in entries if e.status in {TAMPERED, INVALID} - wanted]
    return [entry.path for entry in entries if entry.status in wanted], left


def _only_trusted(
    shelf: Shelf, library: Library, paths: list[str]
) -> tuple[list[str], list[Finding]]:
    """Signing again must not launder what somebody edited meanwhile."""
    if library.signers is None:
        hint = f"List the approvers' keys in {shelf.folder}allowed_signers first."
        raise BadInput("no-signers", "there are no signers, so nothing is signed", hint)
    entries = list(map(shelf.library.inspect, paths))
    refused = [entry.finding(WARNING) for entry in entries if not entry.is_verified]
    return [entry.path for entry in entries if entry.status == TRUSTED], refused


def _named(shelf: Shelf, library: Library, typed: str, even_verified: bool) -> list[str]:
    """An entry, the skills that a file belongs to, or whatever needs it in a folder."""
    repo = shelf.workspace.repo
    path = repository_path(typed, repo.root, repo.prefix)
    if shelf.holds(path):
        return [path]
    if path != (real := repository_path(os.path.realpath(f"{repo.root}/{path}"), repo.root, "")):
        return _named(shelf, library, f"{repo.root}/{real}", even_verified)  # a linked skill
    scope = Scope.parse(path)
    inside = [each for each in shelf.paths if scope.covers(each) and shelf.files.exists(each)]
    exists = os.path.lexists(os.path.join(repo.root, path))
    if len(inside) > 1 and not even_verified:
        own = [each for each in inside if is_skill(each) and folder_of(each) == f"{path}/"]
        return [each for each in inside if each in own or not library.inspect(each).is_verified]
    if found := inside or skills_over(path, shelf.files.exists) * exists:
        return found
    guess = did_you_mean(typed, (os.path.relpath(each, repo.prefix or ".") for each in shelf.paths))
    raise BadInput(
        "not-an-entry",
        "this is not an entry" if exists else "there is no such file",
        f"{guess}Entries are the Markdown files under "
        f"{shelf.folder}Memory/ and {shelf.folder}Skills/, SKILL.md folders, and instruction "
        "files such as AGENTS.md.",
        path=path,
    )


def _review(
    workspace: Workspace, library: Library, edits: list[Revalidation], *, can_ask: bool
) -> list[Revalidation]:
    if edits and not (can_ask and sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput(
            "needs-terminal",
            f"there is no terminal to review {counted(len(edits), 'entry', 'entries')} on",
            "A human runs this in a terminal, or names the files, or adds --all.",
        )
    accepted = []
    for edit in edits:
        lines = list(difference(workspace.repo, library, edit))
        for line in lines or [f"{edit.path} has the text that was last validated."]:
            colour = {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "")
            output.say(visible(line), style=colour)
        tier = f"at tier {edit.seal.trust_tier}"
        reply = input(f"Trust {one_line(edit.path)} as it is now, {tier}? [y/N] ")
        if reply.strip().lower() in ("y", "yes", "o", "oui"):
            accepted.append(edit)
    return accepted
