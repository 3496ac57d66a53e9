"""Questions about the pack itself: is it valid, what does an edit change, what do events do."""

import os
from dataclasses import dataclass
from typing import Annotated

from typing_extensions import TypedDict

from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, tool
from brain.commands.support import inspection, missions
from brain.commands.support.access import GRANTED
from brain.commands.support.report import Report, TextTable
from brain.config.policy import PACK_FOLDER
from brain.core.errors import BadInput
from brain.core.findings import INFO, Finding, has_error
from brain.core.scopes.typed import repository_path
from brain.core.text import counted, one_line
from brain.git.files import Files
from brain.git.worktree import FolderFiles, WorkTreeFiles
from brain.guardian import catalogues
from brain.guardian.comparison import Compared, compare
from brain.guardian.layout import UNAVAILABLE
from brain.guardian.pack.loading import PACK_FILES, Loaded
from brain.guardian.packs import (
    NO_PACK,
    PackLookup,
    if_outdated,
    pack_in_commit,
    pack_in_work_tree,
    read_pack,
)
from brain.guardian.scenarios import MadeUpEvent, unreadable_scenarios
from brain.workspace.workspace import Workspace


class Validated(TypedDict):
    pack: str | None
    checked: dict[str, int]


class Explained(TypedDict):
    events: list[inspection.Inspected]


@dataclass
class Validate(Input):
    strict: Annotated[bool, Option("warnings count as errors")] = False


@dataclass
class Compare(Input):
    ref: Annotated[str, Argument("the commit to compare with")]


@dataclass
class Explain(Input):
    event: MadeUpEvent | None = None
    """By default, the events of the branch's change that set a binding off."""


@tool("mission_guardian.explain_events", Explained, access=GRANTED)
def explain_events(workspace: Workspace, given: Explain) -> Report:
    """Say which of the pack's bindings an event, or this branch's change, sets off, and why."""
    inspector, _ = missions.look(workspace, sync=False)
    seen = [given.event.as_event()] if given.event else inspector.events
    inspected = [inspection.inspect(inspector.pack, event) for event in seen]
    telling = [
        i for i in inspected if given.event or any(b["result"] != "miss" for b in i["bindings"])
    ]
    body = [line for each in telling for line in inspection.lines(each)]
    return Report(Explained(events=telling), body or ["The branch's change sets no binding off."])


@tool("mission_guardian.check_pack", Validated)
def check_pack(workspace: Workspace, given: Validate) -> Report:
    """Validate the work tree's pack, and list every finding with its line."""
    files, folder = WorkTreeFiles(workspace.repo), workspace.entries_folder + PACK_FOLDER
    loaded = read_pack(files, folder, tracked_in=files, strict=given.strict)
    if loaded is None and files.beneath(folder):
        raise _no_pack_in(folder)
    if loaded and (valid := PackLookup(loaded, files, workspace.entries_folder).valid_pack()):
        loaded = loaded._replace(findings=[*loaded.findings, *unreadable_scenarios(valid)])
    report = _validation_report(loaded)
    return report._replace(findings=[*report.findings, *if_outdated(workspace)])


def check_pack_at(typed: str, workspace: Workspace | None, *, strict: bool) -> Report:
    """Any folder will do, which is why this is no tool. Globs are tried on the repository."""
    named = os.path.dirname(typed) if os.path.basename(typed) in PACK_FILES else typed
    tracked = WorkTreeFiles(workspace.repo) if workspace else None
    files: Files = FolderFiles()
    folder = os.path.join(named, "")
    if workspace and tracked and os.path.realpath(named).startswith(f"{workspace.repo.root}/"):
        repo = workspace.repo
        files, folder = tracked, repository_path(os.path.realpath(named), repo.root, "") + "/"
    loaded = read_pack(files, folder, tracked_in=tracked, strict=strict)
    if loaded is None:
        raise _no_pack_in(typed)
    return _validation_report(loaded)


@tool("mission_guardian.diff", Compared, "guardian diff")
def diff(workspace: Workspace, given: Compare) -> Report:
    """Show what the work tree's pack grants or removes, against a commit's."""
    if (commit := workspace.repo.objects.commit(given.ref)) is None:
        raise BadInput("unknown-ref", f"this clone has no commit {given.ref}", "Fetch it first.")
    old = pack_in_commit(workspace.repo, commit)
    new = pack_in_work_tree(workspace)
    if new.loaded or not old.loaded:
        new.require()
    compared = compare(old.valid_pack(), new.valid_pack())
    message = f"the pack of {given.ref} is broken, and is taken as empty"
    findings = (
        [Finding("base-broken", INFO, message)] if old.loaded and not old.valid_pack() else []
    )
    tables = comparison_tables(compared)
    return Report(compared, tables or ["The pack grants and requires the same."], findings)


def comparison_tables(compared: Compared) -> list[TextTable]:
    changes = [
        ("relaxes" if d["relaxes"] else "", d["change"], d["kind"], d["text"])
        for d in compared["differences"]
    ]
    flips = [(flip["scenario"], "; ".join(flip["changes"])) for flip in compared["flips"]]
    tables = [
        TextTable("Changes to the pack", ("Effect", "Change", "Kind", "What"), changes),
        TextTable("Scenarios that flip", ("Scenario", "Now"), flips),
    ]
    return [table for table in tables if table.rows]


def _validation_report(loaded: Loaded | None) -> Report:
    if loaded is None:
        return Report(Validated(pack=None, checked={}), [], [NO_PACK], findings_are_the_result=True)
    findings = [*loaded.findings, *catalogues.registry().findings]
    amounts = ", ".join(counted(count, noun[:-1]) for noun, count in loaded.checked.items())
    verdict = "is not valid" if has_error(findings) else "is valid"
    return Report(
        Validated(pack=loaded.path, checked=dict(loaded.checked)),
        [one_line(f"{loaded.path} {verdict}. Checked {amounts or 'its syntax only'}.")],
        findings,
        exit_code=int(has_error(findings)),
        findings_are_the_result=True,
    )


def _no_pack_in(folder: str) -> BadInput:
    hint = "Name the folder that holds the pack."
    return BadInput(UNAVAILABLE, "there is no pack.yml or pack.json here", hint, path=folder)
