"""The guardian's part in a push: it opens the cards of events, and holds back what may not land."""

from brain.claims.workspace import Workspace
from brain.core.errors import Denied, Unreachable
from brain.core.findings import INFO, WARNING, Finding, has_error
from brain.core.text import quoted
from brain.gate import situations
from brain.gate.landing_rule import NO_MISSION, judge_landing
from brain.gate.proposal import Branch
from brain.guardian.layout import split_mission_path
from brain.guardian.packs import pack_in_commit
from brain.guardian.reactions import Reactions
from brain.guardian.summary import Lexicon

_PUSHED_ANYWAY = "A push is let through. As a pull request it would need a mission, or a yes."


def guard_push(workspace: Workspace, branch: Branch, lexicon: Lexicon) -> list[Finding]:
    rulebook = pack_in_commit(workspace.repo, branch.judge, lexicon()).rulebook()
    if rulebook is None:
        return []
    situation, reactions = situations.of_branch(workspace, rulebook, branch), Reactions()
    for mission in situation.named_missions or [""]:
        reactions.to_diff(situation, mission)
    reactions.to_ledger(situation, workspace)
    findings = _record(workspace, reactions)
    if not branch.lands:
        return findings
    # Work outside any mission is a person's as often as not. The required check decides on that.
    landing = judge_landing(situations.of_branch(workspace, rulebook, branch), branch.ref)
    findings += [
        f._replace(severity=WARNING, hint=_PUSHED_ANYWAY) if f.code == NO_MISSION else f
        for f in landing.findings
    ]
    if not has_error(findings):
        landed = situation.as_landed(branch.tip)
        places = (split_mission_path(situation.folder, change.path) for change in branch.changes)
        modes = Reactions()
        for mission in sorted({place[0] for place in places if place}):
            modes.to_mode(landed, mission)
        findings += _record(workspace, modes)
    return findings


def _record(workspace: Workspace, reactions: Reactions) -> list[Finding]:
    try:
        opened = reactions.record(workspace)
    except (Unreachable, Denied) as error:
        message = f"the pack's cards and notices are left to the supervisor, since {error}"
        return [*reactions.findings, Finding("not-recorded", WARNING, message)]
    hint = "A human answers it; `brain status` shows how."
    cards = (f"opened {card.id}: {quoted(card.question)}" for card in opened)
    return [*reactions.findings, *(Finding("card-opened", INFO, said, hint) for said in cards)]
