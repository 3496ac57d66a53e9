"""Vouching for entries. It is a human's step, unless it only carries out a human's yes."""

import contextlib
import os
import sys
from dataclasses import dataclass, field
from typing import Annotated

from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, command
from brain.commands.support import vouching
from brain.commands.support.report import Block, Report
from brain.context import approved, revalidation
from brain.context.cover import IMPORTS_UNSEALED
from brain.context.entries import INVALID, TAMPERED, TRUSTED, UNVERIFIED, status_at_tier, unreadable
from brain.context.imports import syntax_of
from brain.context.kinds import is_skill
from brain.context.layout import folder_of, skills_over
from brain.context.revalidation import Revalidation
from brain.context.verifier import EntryVerifier
from brain.context.work_tree import WorkTreeEntries
from brain.coordination import syncing
from brain.core.errors import BadInput
from brain.core.findings import ERROR, WARNING, Finding, has_error
from brain.core.progress import track
from brain.core.scopes.scope import Scope
from brain.core.scopes.typed import repository_path
from brain.core.text import counted, did_you_mean, one_line, shell_words
from brain.workspace.workspace import Workspace

_MOST_LINES = 50


@dataclass
class Revalidate(Input):
    paths: Annotated[
        list[str], Argument("entries or folders; default: what is tampered", "PATH")
    ] = field(default_factory=list)
    all: Annotated[bool, Option("every tampered entry, unasked")] = False
    resign: Annotated[bool, Option("sign again, with your key, what is trusted now")] = False
    tier: Annotated[
        int | None,
        Option("for a seal: 0 instructions (default), 1 reference", "N", numbers=range(10**9)),
    ] = None
    allow_hidden: Annotated[bool, Option("accept text that a reader cannot see")] = False
    approved: Annotated[bool, Option("seal what a human has said yes to; an agent may")] = False
    dry_run: Annotated[bool, Option("show what would be sealed, and write nothing")] = False
    json: bool = False


@command("revalidate")
def revalidate(given: Revalidate) -> Report:
    """Vouch for entries as they are now (a human's step)."""
    if given.approved:
        return _seal_approved(given)
    if given.all and given.paths:
        raise BadInput("usage", "give paths or --all, not both", "See `brain revalidate --help`.")
    if given.tier is not None and (given.resign or not given.paths):
        raise BadInput("usage", "--tier is for the seal of a named file", "Give its path alone.")
    workspace = Workspace.open()
    work_tree = WorkTreeEntries(workspace)
    workspace.fetch_default_branch()  # a stale list of signers would waste the signature
    # The first list signs before it lands, so that no entry is ever tampered in between.
    verifier = EntryVerifier(
        work_tree.files,
        work_tree.folder,
        lambda: work_tree.verifier.signers or work_tree.proposed_signers,
        work_tree.verifier.newcomers,
    )
    prepared, findings = _prepare(work_tree, verifier, given)
    if given.dry_run:
        data = {"revalidated": [], "written": [], "kinds": vouching.by_kind(work_tree, prepared)}
        odd = [note for each in prepared for note in each.odd if note not in findings]
        body = vouching.overview(work_tree, prepared, findings)
        return Report(data, body, [*findings, *odd] if given.json else (), int(has_error(findings)))
    if not (given.all or given.resign):
        prepared = _confirmed(work_tree, verifier, prepared, findings, given)
    written = revalidation.apply(workspace.repo, verifier, prepared)
    return _report(work_tree, prepared, written, findings)


def _seal_approved(given: Revalidate) -> Report:
    if given != Revalidate(approved=True, json=given.json):
        hint = "Run `brain revalidate --approved` alone."
        raise BadInput("usage", "--approved takes no path and no other option", hint)
    workspace = Workspace.open()
    findings = syncing.sync_if_reachable(workspace)
    workspace.fetch_default_branch()
    work_tree, state = WorkTreeEntries(workspace), workspace.ledger.read()
    verifier, found, left = work_tree.verifier, [], []
    for entry in (each for each in work_tree.audit()[0] if each.status in (TAMPERED, UNVERIFIED)):
        with contextlib.suppress(BadInput, OSError):  # then it is not what was approved
            if yes := approved.find_approved(state, verifier, entry.path):
                found.append(yes)
                continue
        left += [entry.path] if entry.status == TAMPERED else []
    for path in left:
        message = "no human has said yes to this exact content"
        hint = f"Stage it and run `brain ask --change {shell_words(path)}`, or undo the change."
        findings.append(Finding("not-approved", WARNING if found else ERROR, message, hint, path))
    prepared = [each.prepared for each in found]
    signed = [seal for each in found if (seal := approved.signed_seal(verifier, each))]
    written = revalidation.write(workspace.repo, verifier, prepared, signed)
    return _report(work_tree, prepared, written, findings)


def _report(
    work_tree: WorkTreeEntries,
    prepared: list[Revalidation],
    written: list[str],
    findings: list[Finding],
) -> Report:
    body: list[Block] = [
        f"Revalidated {one_line(each.path)}: {status_at_tier(each.seal.trust_tier)}"
        f"{vouching.also_covered(each)}."
        for each in prepared[:_MOST_LINES]
    ]
    if len(prepared) > _MOST_LINES:
        body += [
            f"... and {len(prepared) - _MOST_LINES:,} more.",
            vouching.table(work_tree, prepared),
            "",
        ]
    seals = (
        f", with {work_tree.folder}seals/"
        if set(written) - {each.path for each in prepared}
        else ""
    )
    body.append(f"Stage and commit the result{seals}." if prepared else "Nothing was revalidated.")
    data = {"revalidated": [each.path for each in prepared], "written": written}
    return Report(data, body, findings, int(has_error(findings)))


def _prepare(
    work_tree: WorkTreeEntries, verifier: EntryVerifier, given: Revalidate
) -> tuple[list[Revalidation], list[Finding]]:
    """What was named must all be sound. Of the rest, one odd file does not stop the others."""
    named = [p for typed in given.paths for p in _named(work_tree, verifier, typed, given.resign)]
    repo = work_tree.workspace.repo
    typed_paths = {repository_path(typed, repo.root, repo.prefix) for typed in given.paths}
    found, findings = ([], []) if given.paths else _in_need(work_tree, verifier, given)
    if given.resign:
        named, refused = _only_trusted(work_tree, verifier, named)
        findings += refused
    prepared: dict[str, Revalidation] = {}
    for path in track([*named, *found], "Reading"):
        try:
            steps = revalidation.prepare(verifier, path, given.tier)
        except OSError as error:
            findings.append(unreadable(path, error).finding)
            continue
        except BadInput as error:
            if path in typed_paths or (is_skill(path) and folder_of(path)[:-1] in typed_paths):
                raise
            findings.append(error.finding._replace(severity=WARNING))
            continue
        hidden = [] if given.allow_hidden or given.resign else [f for s in steps for f in s.hidden]
        findings += [finding._replace(severity=ERROR) for finding in hidden]
        findings += [finding for step in steps for finding in step.warnings]
        prepared |= {} if hidden else {step.path: step for step in steps}
    if given.resign:  # it must not take in what the seal did not cover
        prepared |= {path: _as_sealed(work_tree, each) for path, each in prepared.items()}
    elif given.paths:
        reviewed = {each for path in prepared for each in verifier.covered_paths(path)}
        for path in revalidation.importers(verifier, work_tree.paths, reviewed):
            prepared[path] = revalidation.prepare(verifier, path)[0]
    return list(prepared.values()), list(dict.fromkeys(findings))


def _as_sealed(work_tree: WorkTreeEntries, step: Revalidation) -> Revalidation:
    seal = None if step.before else work_tree.verifier.seal_of(step.path)
    if not (seal and work_tree.verifier.inspect(step.path).is_verified):
        return step
    return step._replace(seal=seal._replace(last_verified=step.seal.last_verified))


def _in_need(
    work_tree: WorkTreeEntries, verifier: EntryVerifier, given: Revalidate
) -> tuple[list[str], list[Finding]]:
    entries, _ = work_tree.audit(work_tree.verifier if given.resign and not given.all else verifier)
    wanted = {TRUSTED} if given.resign else set()
    wanted |= {TAMPERED} if given.all or not given.resign else set()
    left = [e.finding(WARNING) for e in entries if e.status in {TAMPERED, INVALID} - wanted]
    return [entry.path for entry in entries if entry.status in wanted], left


def _only_trusted(
    work_tree: WorkTreeEntries, verifier: EntryVerifier, paths: list[str]
) -> tuple[list[str], list[Finding]]:
    """Signing again must not launder what somebody edited meanwhile."""
    if verifier.signers is None:
        hint = f"List the approvers' keys in {work_tree.folder}allowed_signers first."
        raise BadInput("no-signers", "there are no signers, so nothing is signed", hint)
    entries = list(map(work_tree.verifier.inspect, paths))
    refused = [entry.finding(WARNING) for entry in entries if not entry.is_verified]
    return [entry.path for entry in entries if entry.status == TRUSTED], refused


def _named(
    work_tree: WorkTreeEntries, verifier: EntryVerifier, typed: str, even_verified: bool
) -> list[str]:
    """An entry, those that a file belongs to, or whatever needs it in a folder."""
    repo = work_tree.workspace.repo
    path = repository_path(typed, repo.root, repo.prefix)
    if work_tree.holds(path):
        return [path]
    if path != (real := repository_path(os.path.realpath(f"{repo.root}/{path}"), repo.root, "")):
        return _named(work_tree, verifier, f"{repo.root}/{real}", even_verified)  # a linked skill
    scope = Scope.parse(path)
    inside = [
        each for each in work_tree.paths if scope.covers(each) and work_tree.files.exists(each)
    ]
    exists = os.path.lexists(os.path.join(repo.root, path))
    if len(inside) > 1 and not even_verified:
        own = [each for each in inside if is_skill(each) and folder_of(each) == f"{path}/"]
        return [each for each in inside if each in own or _needs_it(verifier, each)]
    if found := inside or (skills_over(path, work_tree.files.exists) if exists else []):
        return found
    if found := [e for e in work_tree.paths if syntax_of(e) and path in verifier.covered_paths(e)]:
        return [each for each in found if verifier.is_sealed(each)] or found
    if path == ".":
        return []
    guess = did_you_mean(
        typed, (os.path.relpath(each, repo.prefix or ".") for each in work_tree.paths)
    )
    raise BadInput(
        "not-an-entry",
        "this is not an entry" if exists else "there is no such file",
        f"{guess}Entries are the Markdown files under {work_tree.folder}Memory/ and "
        f"{work_tree.folder}Skills/, SKILL.md folders, and the files that agents load, such as "
        "AGENTS.md. `context.include` in the policy adds more.",
        path=path,
    )


def _needs_it(verifier: EntryVerifier, path: str) -> bool:
    """An ignored file of another tool is one person's own."""
    entry = verifier.inspect(path)
    if entry.is_verified:
        return any(note.code == IMPORTS_UNSEALED for note in entry.notes)
    return entry.is_enforced or not verifier.files.is_ignored(path)


def _confirmed(
    work_tree: WorkTreeEntries,
    verifier: EntryVerifier,
    prepared: list[Revalidation],
    findings: list[Finding],
    given: Revalidate,
) -> list[Revalidation]:
    """At a terminal. A script that names paths means it."""
    if given.json or not (sys.stdin.isatty() and sys.stdout.isatty()):
        if prepared and not given.paths:
            raise BadInput(
                "needs-terminal",
                f"there is no terminal to review {counted(len(prepared), 'entry', 'entries')} on",
                "A human runs this in a terminal, or names the files, or adds --all.",
            )
        return prepared
    edited = [each for each in prepared if verifier.inspect(each.path).status == TAMPERED]
    rest = [each for each in prepared if each not in edited]
    is_adoption = len(rest) > len(given.paths) > 0
    rest = rest if not is_adoption or vouching.accepts_all(work_tree, rest, findings) else []
    return rest + [e for e in edited if vouching.accepts(work_tree.workspace.repo, verifier, e)]
