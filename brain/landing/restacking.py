"""Whether the work that a branch builds on has been replaced, so that its own commits must move."""

from typing import NamedTuple

from brain.claims.work import FINISHED_WORK, WORK
from brain.core.errors import BadInput
from brain.core.text import listed
from brain.git import diffs, graph, merges
from brain.git.repository import Repository
from brain.landing.merging import squashed_with_its_commits
from brain.landing.submissions import Submission, present_tip
from brain.work.landing import Landing, lacks
from brain.workspace.workspace import Workspace


class Move(NamedTuple):
    """Commits on top of `old` go onto `new`."""

    old: str
    new: str
    name: str


def next_move(
    workspace: Workspace, branch: Submission, target: str, source: Submission | None
) -> Move | None:
    repo, head = workspace.repo, str(workspace.repo.head())
    moves = _recorded(workspace, branch, target, source)
    moves += _by_the_reflog(workspace, source) if source and source.name != branch.name else []
    for move in moves:
        is_built_on = repo.objects.commit(move.old) and graph.is_ancestor(repo, move.old, head)
        if is_built_on and not any(
            graph.is_ancestor(repo, move.old, c) for c in (move.new, target)
        ):
            _refuse_to_drop_edits(repo, move, head, target)
            return move
    return None


def _recorded(
    workspace: Workspace, branch: Submission, target: str, source: Submission | None
) -> list[Move]:
    """By the commits that landings have made, and by the ledger."""
    repo, state = workspace.repo, workspace.ledger.read()
    landing = Landing(repo, workspace.upstream, state)
    squashed = squashed_with_its_commits(repo, target, branch.tip)
    bases = (graph.merge_base(repo, e, branch.tip) for e in squashed if not lacks(repo, target, e))
    moves = [Move(base, target, branch.target) for base in bases if base]
    for key, old in branch.work.builds_on.items():
        tip = present_tip(workspace, below := state[WORK].get(key))
        if source and source.work.key == key:
            moves.append(Move(old, source.tip, source.name))
        elif below and tip and not landing.has(below._replace(tip=tip)):
            moves += (
                [Move(old, tip, below.branch)] if not source and repo.objects.commit(tip) else []
            )
        elif tip or state[FINISHED_WORK].get(key) or landing.has(branch.work._replace(tip=old)):
            moves.append(Move(old, target, branch.target))
    return moves


def _by_the_reflog(workspace: Workspace, source: Submission) -> list[Move]:
    """Only if each old commit has a new version: a branch that was wound back has given them up."""
    repo = workspace.repo
    folder = "heads" if source.is_local else f"remotes/{workspace.upstream.remote_name}"
    old = repo.git.attempt(
        "merge-base", "--fork-point", f"refs/{folder}/{source.name}", "HEAD"
    ).text
    if not old:
        return []
    before, after = (
        graph.describe(repo, graph.revisions(repo, "--no-merges", one, f"^{other}"))
        for one, other in ((old, source.tip), (source.tip, old))
    )

    def is_replaced(commit: graph.Commit) -> bool:
        alike = (each for each in after if each.authored_at == commit.authored_at)
        return any(each.changes.keys() & commit.changes.keys() for each in alike)

    return [Move(old, source.tip, source.name)] if all(map(is_replaced, before)) else []


def _refuse_to_drop_edits(repo: Repository, move: Move, head: str, target: str) -> None:
    """A rebase leaves merges out. Their conflicts come up again, but nothing else that they add."""
    selection = ("--merges", head, f"^{move.old}", f"^{target}")
    for commit in graph.describe(repo, graph.revisions(repo, *selection)):
        merged = merges.merge_all(repo, commit.parents)
        edited = {each.path for each in diffs.between(repo, merged.tree, commit.oid)}
        if lost := sorted(edited - merged.conflicts):
            message = (
                f"moving onto {move.name} would drop what a merge commit did to {listed(lost)}"
            )
            squash = f"git reset --soft {move.old[:12]} && git commit --reuse-message={head[:12]}"
            hint = f"Make its own commits one, with `{squash}`, and try again."
            raise BadInput("merge-has-edits", message, hint)
