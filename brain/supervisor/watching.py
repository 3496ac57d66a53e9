"""What the pack calls for, among the live sessions' branches and the ledger's events."""

from collections.abc import Sequence

from brain.claims.model import SESSIONS
from brain.claims.workspace import Workspace
from brain.core.errors import BrainError
from brain.core.findings import WARNING
from brain.gate import situations
from brain.gate.proposal import Branch
from brain.guardian.packs import pack_in_commit
from brain.guardian.reactions import Reactions
from brain.guardian.summary import Lexicon


def watch_missions(workspace: Workspace, tips: Sequence[str], lexicon: Lexicon) -> Reactions:
    repo, default, reactions = workspace.repo, workspace.upstream.tip(), Reactions()
    rulebook = pack_in_commit(repo, default, lexicon()).rulebook()
    if rulebook is None or default is None:
        return reactions
    landed = situations.of_branch(
        workspace, rulebook, Branch(repo, default, default, "", lands=False)
    )
    for mission in sorted({session.mission for session in landed.state[SESSIONS].values()} - {""}):
        reactions.to_mode(landed, mission)
    reactions.to_ledger(landed, workspace)
    for tip in dict.fromkeys(tips) if rulebook.pack.event_policy else ():
        try:
            branch = Branch(repo, tip, default, tip, lands=False)
            situation = situations.of_branch(workspace, rulebook, branch)
            for mission in situation.named_missions or [""]:
                reactions.to_diff(situation, mission)
        except BrainError as error:  # one odd branch must not stop the pass
            reactions.findings.append(error.finding._replace(severity=WARNING))
    return reactions
