"""What the pack calls for, among the live sessions' branches and the ledger's events."""

from collections.abc import Sequence

from brain.claims.model import SESSIONS
from brain.core.errors import BrainError
from brain.core.findings import WARNING
from brain.gate import mission_views
from brain.gate.proposal import Branch
from brain.guardian.packs import pack_in_commit
from brain.guardian.reactions import Reactions
from brain.workspace.workspace import Workspace


def watch_missions(workspace: Workspace, tips: Sequence[str]) -> Reactions:
    repo, default, reactions = workspace.repo, workspace.upstream.tip(), Reactions()
    valid_pack = pack_in_commit(repo, default).valid_pack()
    if valid_pack is None or default is None:
        return reactions
    landed = mission_views.of_branch(
        workspace, valid_pack, Branch(repo, default, default, "", lands=False)
    )
    for mission in sorted({session.mission for session in landed.state[SESSIONS].values()} - {""}):
        reactions.to_mode(landed, mission)
    reactions.to_ledger(landed, workspace)
    for tip in dict.fromkeys(tips) if valid_pack.pack.event_policy else ():
        try:
            branch = Branch(repo, tip, default, tip, lands=False)
            inspector = mission_views.of_branch(workspace, valid_pack, branch)
            for mission in inspector.named_missions or [""]:
                reactions.to_diff(inspector, mission)
        except BrainError as error:  # one odd branch must not stop the pass
            reactions.findings.append(error.finding._replace(severity=WARNING))
    return reactions
