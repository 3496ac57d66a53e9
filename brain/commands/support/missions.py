"""What the guardian's tools share: finding the mission, and the view to judge it in."""

import contextlib

from brain.claims.model import SESSIONS, SOLO
from brain.coordination import syncing
from brain.core.errors import BadInput, CannotEvaluate, Denied, Unreachable
from brain.core.findings import Finding
from brain.core.text import listed
from brain.gate import mission_views
from brain.gate.history import find_commit
from brain.gate.proposal import Branch
from brain.git import graph
from brain.guardian.inspector import MissionInspector
from brain.guardian.packs import governing_pack, if_outdated
from brain.work.branches import learn_branches, team_branches
from brain.workspace.workspace import Workspace


def look(
    workspace: Workspace, *, sync: bool = True, at_branches: bool = False, ref: str | None = None
) -> tuple[MissionInspector, list[Finding]]:
    """The work tree's situation, or a branch's, with the answers and reports that have come in."""
    findings = syncing.sync_if_reachable(workspace) if sync else []
    if sync:
        workspace.fetch_default_branch()
    findings += (outdated := if_outdated(workspace))
    try:
        valid_pack = governing_pack(workspace).require()
    except CannotEvaluate as error:
        hint = " ".join([*(each.hint for each in outdated), error.finding.hint])
        raise CannotEvaluate.of([error.finding._replace(hint=hint), *outdated]) from None
    if sync and (at_branches or ref) and not workspace.ledger.outage:
        with contextlib.suppress(Unreachable, Denied, OSError):  # syncing has said so
            if remote := workspace.upstream.remote():
                learn_branches(workspace, remote)
    if ref is None:
        return mission_views.of_work_tree(workspace, valid_pack), findings
    named = (each.tip for each in team_branches(workspace) if each.name == ref)
    tip = next(named, None) or find_commit(workspace, ref)
    branch = Branch(workspace.repo, tip, workspace.upstream.tip(), ref, lands=False)
    return mission_views.of_branch(workspace, valid_pack, branch), findings


def role_of(workspace: Workspace) -> str:
    session = workspace.ledger.read()[SESSIONS].get(workspace.identity.session)
    return (session and session.role) or SOLO


def implied_missions(workspace: Workspace, inspector: MissionInspector) -> list[str]:
    """The session's; else those that the branch's commits name; else the last commit's."""
    if own := inspector.mission_of(workspace.identity.session):
        return [own]
    last = graph.describe(workspace.repo, list(filter(None, [inspector.line.tip])))
    return inspector.named_missions or [commit.mission for commit in last if commit.mission]


def choose_mission(workspace: Workspace, inspector: MissionInspector, typed: str | None) -> str:
    implied = [typed] if typed else implied_missions(workspace, inspector)
    if len(implied) == 1:
        return implied[0]
    known = listed(implied or inspector.missions(), 20)
    hint = f"Give its ID ({known}), or join it by giving that to `brain start --mission`."
    problem = "this branch names several missions" if implied else "no mission is named here"
    raise BadInput("no-mission", problem, hint if known else "`brain mission new` starts one.")
