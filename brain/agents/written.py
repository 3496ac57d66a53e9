"""After a shell command: claiming what it wrote, and saying where that meets another's work."""

import os

from brain.agents.edits import HOLDS_THE_EDIT, goes_by_lines, is_held
from brain.coordination import background
from brain.coordination.lookup import ClaimLookup
from brain.coordination.sharing import notes
from brain.core import files
from brain.core.findings import ERROR, WARNING, Finding
from brain.gate.check import check
from brain.gate.edit import BeforeAndAfter, Edit, open_edit
from brain.git.adding import changed_paths, is_tracked
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

_MOST_FILES = 200
"""A command that writes more is a build or a sweep: only what others hold is looked at."""
_BRINGS_IN_WORK = ("MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_UNDO = "Your command has changed this, and its commit would be refused: undo that part. "


def claim_written(workspace: Workspace, *, since: float) -> list[Finding]:
    repo = workspace.repo
    if repo.is_rebasing() or any(os.path.exists(f"{repo.git_dir}/{n}") for n in _BRINGS_IN_WORK):
        return []
    changed = (path for path in changed_paths(repo) if not os.path.isdir(f"{repo.root}/{path}"))
    paths = [path for path in changed if _changed_at(os.path.join(repo.root, path)) >= since]
    if len(paths) > _MOST_FILES:
        claims, own = ClaimLookup(repo, workspace.ledger.read()), workspace.identity.session
        paths = [p for p in paths if any(c.session != own for c in claims.covering(p))]
    if not (paths := paths[:_MOST_FILES]):
        return []
    from brain.agents import claiming, sharing  # with the rules that write the ledger
    from brain.gate import second_look

    edit = Edit(workspace, {path: _committed_and_present(repo, path) for path in paths})
    with notes.locked(repo):
        context = open_edit(workspace, edit)
        context, verdict = second_look.with_neighbours_up_to_date(
            workspace, context, check(context)
        )
        refusals = [f for f in verdict.findings if f.code in HOLDS_THE_EDIT and f.severity == ERROR]
        barred = {finding.path for finding in refusals if finding.code != "lines-conflict"}
        paths = [path for path in paths if path not in barred and not is_held(context, path)]
        shared = [path for path in paths if goes_by_lines(workspace, context, path)]
        findings = sharing.take_up(workspace, context, shared)
    if whole := [path for path in paths if path not in shared and is_tracked(repo, path)]:
        findings += claiming.claim_for_edit(workspace, context, whole)
        if workspace.ledger.outbox_size():
            background.start(repo, "flush")
    said = [finding._replace(hint=_UNDO + finding.hint) for finding in refusals]
    said += [finding for finding in verdict.findings if finding.code == "invariant-unapproved"]
    return [finding._replace(severity=WARNING) for finding in said] + findings


def _changed_at(file: str) -> float:
    """Deleting a file changes its folder."""
    while not os.path.lexists(file):
        file = os.path.dirname(file)
    return os.lstat(file).st_ctime


def _committed_and_present(repo: Repository, path: str) -> BeforeAndAfter:
    committed, file = repo.objects.file(repo.head(), path), os.path.join(repo.root, path)
    before = repo.objects.read_bounded(committed.oid) if committed and committed.is_file else None
    return before, files.read_bounded(file)
