"""A branch or a work tree, as the guardian looks at it."""

from brain.claims import syncing
from brain.claims.workspace import Workspace
from brain.gate.proposal import Branch
from brain.git.files import CommitFiles
from brain.git.worktree import WorkTreeFiles
from brain.guardian.packs import Rulebook
from brain.guardian.situation import Line, Situation


def of_branch(workspace: Workspace, rulebook: Rulebook, branch: Branch) -> Situation:
    files = CommitFiles(workspace.repo, branch.tip)
    line = Line(files, branch.tip, branch.judge, branch.changes, branch.commits)
    return _situation(workspace, rulebook, line)


def of_work_tree(workspace: Workspace, rulebook: Rulebook) -> Situation:
    """Documents count as they are on disk. The work counts once it is committed."""
    repo, default_tip = workspace.repo, workspace.upstream.tip()
    line = Line(WorkTreeFiles(repo), repo.head(), default_tip, editor=workspace.identity.session)
    if line.tip and default_tip:
        branch = Branch(repo, line.tip, default_tip, "HEAD", lands=False)
        line = line._replace(changes=branch.changes, commits=branch.commits)
    return _situation(workspace, rulebook, line)


def _situation(workspace: Workspace, rulebook: Rulebook, line: Line) -> Situation:
    state = workspace.ledger.read()
    return Situation(workspace.repo, rulebook, line, state, lambda: syncing.signers(workspace))
