"""What a pack has a push record: the cards and notices of its events, and missions' modes."""

from brain.core.errors import Denied, Unreachable
from brain.core.findings import INFO, WARNING, Finding
from brain.core.text import quoted
from brain.gate import mission_views
from brain.gate.proposal import Branch
from brain.guardian.inspector import MissionInspector
from brain.guardian.layout import missions_among
from brain.guardian.packs import pack_in_commit
from brain.guardian.reactions import Reactions
from brain.workspace.workspace import Workspace


def react_to_push(workspace: Workspace, branch: Branch) -> list[Finding]:
    if (inspector := _inspect(workspace, branch)) is None:
        return []
    reactions = Reactions()
    for mission in inspector.named_missions or [""]:
        reactions.to_diff(inspector, mission)
    reactions.to_ledger(inspector, workspace)
    return _record(workspace, reactions)


def react_to_landing(workspace: Workspace, branch: Branch) -> list[Finding]:
    if (inspector := _inspect(workspace, branch)) is None:
        return []
    landed, reactions = inspector.as_landed(branch.tip), Reactions()
    for mission in missions_among(inspector.folder, (change.path for change in branch.changes)):
        reactions.to_mode(landed, mission)
    return _record(workspace, reactions)


def _inspect(workspace: Workspace, branch: Branch) -> MissionInspector | None:
    valid_pack = pack_in_commit(workspace.repo, branch.judge).valid_pack()
    return mission_views.of_branch(workspace, valid_pack, branch) if valid_pack else None


def _record(workspace: Workspace, reactions: Reactions) -> list[Finding]:
    try:
        opened = reactions.record(workspace)
    except (Unreachable, Denied) as error:
        message = f"the pack's cards and notices are left to the supervisor, since {error}"
        return [*reactions.findings, Finding("not-recorded", WARNING, message)]
    hint = "A human answers it; `brain status` shows how."
    cards = (f"opened {card.id}: {quoted(card.question)}" for card in opened)
    return [*reactions.findings, *(Finding("card-opened", INFO, said, hint) for said in cards)]
