"""What the default branch's pack asks of a change before it lands: gates, cards, or one yes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain.core.findings import ERROR, WARNING, Finding
from brain.core.text import listed, shell_words
from brain.decisions.approvals import history_of, that_count
from brain.decisions.commands import how_to_answer
from brain.decisions.model import CARD, YES, card_key, open_decisions
from brain.guardian.evaluator import PASS, Evaluation
from brain.guardian.events import LEDGER_EVENTS
from brain.guardian.layout import mission_folder
from brain.guardian.pack.model import Binding
from brain.guardian.reactions import subject_of
from brain.guardian.situation import Situation

NO_MISSION = "mission-missing"


class Landing(NamedTuple):
    evaluations: list[Evaluation]
    findings: list[Finding]


def judge_landing(situation: Situation, ref: str, missions: Sequence[str] = ()) -> Landing:
    missions = missions or situation.named_missions
    evaluations = [situation.evaluate(m) for m in missions if _is_under_way(situation, m)]
    findings = [f for evaluation in evaluations for f in _closed_gates(situation, evaluation)]
    is_approved = False
    if situation.work.paths and not evaluations:
        is_approved = _has_yes(situation)
        findings += [] if is_approved else [_needs_yes(situation, ref, missions)]
    for mission in [evaluation.facts.mission for evaluation in evaluations] or [""]:
        findings += _blocking_cards(situation, mission, is_approved)
    if not situation.pack.blocks:
        findings = [finding._replace(severity=WARNING) for finding in findings]
    return Landing(evaluations, findings)


def _is_under_way(situation: Situation, mission: str) -> bool:
    """One that was over before this change vouches for no further work."""
    if not situation.has_mission(mission):
        return False
    landed = situation.as_landed(situation.line.default_tip)
    is_over = (
        landed.has_mission(mission) and situation.pack.modes[landed.evaluate(mission).mode].final
    )
    return not (is_over and situation.pack.transitions and situation.work.paths)


def _closed_gates(situation: Situation, evaluation: Evaluation) -> Iterator[Finding]:
    mission = evaluation.facts.mission
    for name in situation.pack.merge if situation.work.paths else ():
        if (verdict := evaluation.gate(name)).state != PASS:
            evidence = "; ".join(verdict.evidence)
            message = f"the gate {name} of {mission} does not pass ({verdict.state}): {evidence}"
            named = (p for p in evaluation.facts.files if verdict.evidence[0].startswith(p))
            folder = mission_folder(situation.folder, mission)
            path = next((folder + inside for inside in named), None)
            yield Finding(f"gate-{verdict.state}", ERROR, message, verdict.next, path)


def _has_yes(situation: Situation) -> bool:
    """For each governed path, given while the whole change was as it is now."""
    digest = situation.work.digest
    for path in situation.work.paths:
        about_it = [
            decision
            for decision in history_of(situation.state, path)
            if decision.about.get("digest") == digest and path in decision.about.get("changes", ())
        ]
        answers = that_count(about_it, situation.signers())
        if not answers or answers[-1].answer != YES:
            return False
    return True


def _needs_yes(situation: Situation, ref: str, named: Sequence[str]) -> Finding:
    paths = situation.work.paths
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
        "under a mission (`brain mission new`).",
        paths[0],
    )


def _blocking_cards(situation: Situation, mission: str, is_approved: bool) -> Iterator[Finding]:
    matches, errors = situation.matches(mission)
    yield from errors
    raised = [(match.binding, subject_of(situation, mission, match)) for match in matches]
    for binding, subject in [*raised, *_raised_by_ledger(situation, mission)]:
        card = situation.pack.cards.get(binding.card)
        if card is None or not card.blocking:
            continue
        record = situation.card_record(mission, binding.card, subject, binding.id)
        name = f"the card {binding.card}, raised by the binding {binding.id},"
        if record.open_id:
            hint = how_to_answer(record.open_id, card.options)
            yield Finding("card-waiting", ERROR, f"{name} waits for a human", hint)
        elif record.answer and record.answer != card.options[0]:
            message = f"{name} was answered {record.answer} by {record.answered_by}"
            yield Finding("card-refused", ERROR, message, "Revise the change, or drop it.")
        elif not (record.answer or is_approved):
            hint = "A push, `brain mission submit` or the supervisor's next pass opens it."
            yield Finding("card-waiting", ERROR, f"{name} has not been answered", hint)


def _raised_by_ledger(situation: Situation, mission: str) -> Iterator[tuple[Binding, str]]:
    state = situation.state
    for binding in situation.pack.event_policy:
        if mission and binding.card and binding.event in LEDGER_EVENTS:
            asked = [*open_decisions(state), *history_of(state, card_key(mission, binding.card))]
            subjects = {
                str(decision.about.get("subject"))
                for decision in asked
                if decision.kind == CARD
                and (decision.about.get("mission"), decision.about.get("binding"))
                == (mission, binding.id)
            }
            yield from ((binding, subject) for subject in sorted(subjects))
