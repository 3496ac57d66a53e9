"""What the default branch's pack asks of a change before it lands: gates, cards, or one yes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain.core.findings import ERROR, WARNING, Finding
from brain.core.text import listed, shell_words
from brain.decisions.approvals import history_of, valid_answers
from brain.decisions.model import YES
from brain.gate import mission_views
from brain.gate.consent import by_review
from brain.gate.context import CheckContext
from brain.gate.proposal import Branch
from brain.guardian.digests import change_digest
from brain.guardian.evaluator import PASS, Evaluation
from brain.guardian.holds import hold_of
from brain.guardian.inspector import MissionInspector
from brain.guardian.packs import pack_in_commit

NO_MISSION = "mission-missing"
_PUSHED_ANYWAY = "A push is let through. As a pull request it would need a mission, or a yes."


class MissionVerdict(NamedTuple):
    evaluations: list[Evaluation]
    findings: list[Finding]


def check_missions(context: CheckContext) -> MissionVerdict:
    branch = context.proposal
    if not (isinstance(branch, Branch) and branch.lands):
        return MissionVerdict([], [])
    found = pack_in_commit(branch.repo, branch.judge)
    if (valid_pack := found.valid_pack()) is None:
        return MissionVerdict([], [])
    view = mission_views.view_of(branch)
    inspector = MissionInspector(branch.repo, valid_pack, view, context.state, context.signers)
    evaluations, findings = _judge(inspector, context)
    if not context.is_pull_request:
        # Work outside any mission is a person's as often as not. The required check decides on it.
        findings = [
            f._replace(severity=WARNING, hint=_PUSHED_ANYWAY) if f.code == NO_MISSION else f
            for f in findings
        ]
    return MissionVerdict(evaluations, findings)


def _judge(inspector: MissionInspector, context: CheckContext) -> MissionVerdict:
    missions = inspector.with_reported(context.missions or inspector.named_missions)
    evaluations = [inspector.evaluate(m) for m in missions if inspector.is_under_way(m)]
    findings = [f for evaluation in evaluations for f in _closed_gates(inspector, evaluation)]
    has_a_yes = False
    if inspector.work.paths and not evaluations:
        has_a_yes = _has_yes(inspector, context)
        findings += [] if has_a_yes else [_needs_yes(inspector, context, missions)]
    for mission in [evaluation.facts.mission for evaluation in evaluations] or [""]:
        findings += inspector.matches(mission)[1]
        holds = (
            hold_of(inspector.pack, each, mission, has_a_yes=has_a_yes)
            for each in inspector.raised(mission)
        )
        findings += filter(None, holds)
    if not inspector.pack.blocks:
        findings = [finding._replace(severity=WARNING) for finding in findings]
    return MissionVerdict(evaluations, findings)


def _closed_gates(inspector: MissionInspector, evaluation: Evaluation) -> Iterator[Finding]:
    mission = evaluation.facts.mission
    for name in inspector.pack.merge if inspector.work.paths else ():
        if (verdict := evaluation.gate(name)).state != PASS:
            evidence = "; ".join(verdict.evidence)
            message = f"the gate {name} of {mission} does not pass ({verdict.state}): {evidence}"
            path = evaluation.facts.folder + verdict.path if verdict.path else None
            yield Finding(f"gate-{verdict.state}", ERROR, message, verdict.next, path)


def _has_yes(inspector: MissionInspector, context: CheckContext) -> bool:
    """For each governed path, given while the whole change was as it is now."""
    digest = change_digest(inspector.changes)
    reviewed = set() if inspector.signers() else {change.path for change in context.reviewed}
    for path in inspector.work.paths:
        about_it = [
            decision
            for decision in history_of(inspector.state, path)
            if decision.about.get("digest") == digest and path in decision.about.get("changes", ())
        ]
        answers = valid_answers(about_it, inspector.signers())
        if not (answers[-1].answer == YES if answers else path in reviewed):
            return False
    return True


def _needs_yes(inspector: MissionInspector, context: CheckContext, named: Sequence[str]) -> Finding:
    paths, ref = inspector.work.paths, context.proposal.ref
    lack = (
        f"its mission {listed(named)} is over, or does not exist,"
        if named
        else "it names no mission"
    )
    return Finding(
        NO_MISSION,
        ERROR,
        f"the pack governs {listed(paths)}, but {lack} and no human has approved this exact change",
        f"A maintainer reviews it and runs `brain approve . --ref {shell_words(ref)}`; or do it "
        "under a mission (`brain mission new`)."
        + ("" if inspector.signers() else by_review(context)),
        paths[0],
    )
