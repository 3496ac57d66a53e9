"""What a pack calls for, worked out from a situation and then recorded in one write."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, takewhile

from brain.claims.teamwork import FIRED
from brain.config.policy import PACK_FOLDER
from brain.context.sealed import secrecy_in
from brain.core import clock, times
from brain.core.changes import REGULAR, Change, Version
from brain.core.events import Event
from brain.core.findings import WARNING, Finding
from brain.core.records import from_json
from brain.core.text import unix_newlines
from brain.core.withholding import whole_words
from brain.decisions.approvals import history_of
from brain.decisions.excerpts import excerpt_from, excerpt_of
from brain.decisions.model import CARD, DEFER, Decision, card_key, versions_of
from brain.decisions.rules import Question
from brain.git import graph
from brain.guardian import bindings
from brain.guardian.bindings import Match
from brain.guardian.catalogues import LEDGER_EVENTS
from brain.guardian.digests import digest_of
from brain.guardian.evaluator import FAIL, with_alternatives
from brain.guardian.inspector import MissionInspector, card_about
from brain.guardian.layout import mission_folder
from brain.guardian.ledger_rules import IS_REACTION, DueCard, Firing, mode_key, react
from brain.guardian.pack.model import fill
from brain.workspace.workspace import Workspace

_MOST_EVENTS = 1000
_OLDEST_EVENT = 7 * times.DAY
_LONGEST_TEXT = 4000


@dataclass
class Reactions:
    cards: list[DueCard] = field(default_factory=list)
    firings: list[Firing] = field(default_factory=list)
    modes: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    def record(self, workspace: Workspace, branch: str = "") -> list[Decision]:
        if not (self.cards or self.firings or self.modes):
            return []
        outcome = workspace.write(react.call(self.cards, self.firings, self.modes, branch))
        return [from_json(Decision, decision) for decision in outcome.data["decisions"]]

    def to_gates(self, inspector: MissionInspector, mission: str, *, again: bool = False) -> None:
        evaluation, pack = inspector.evaluate(mission), inspector.pack
        blocked = with_alternatives(pack, evaluation.blockers if again else [])
        refused = [pack.gates[n].card for n in blocked if evaluation.gate(n).state == FAIL]
        for card in dict.fromkeys([*evaluation.due_cards, *filter(None, refused)]):
            subject = evaluation.subject_digest(card)
            if card in evaluation.due_cards or evaluation.facts.card(card, subject).answer:
                ask = fill(pack.cards[card].ask, _known(inspector, mission))
                self._ask(inspector, card_about(mission, card, subject), ask)

    def to_diff(self, inspector: MissionInspector, mission: str, *, again: bool = False) -> None:
        matches, errors = inspector.matches(mission)
        self.findings += [error._replace(severity=WARNING) for error in errors]
        for match in matches:
            self._fire(inspector, mission, match, inspector.subject_of(mission, match), again)

    def to_ledger(
        self, inspector: MissionInspector, workspace: Workspace, *, again: bool = False
    ) -> None:
        """Recent events are simply read again: each sets a binding off only once."""
        for event in _recent_events(inspector, workspace):
            mission = event.data.get("mission") or inspector.mission_of(
                str(event.data.get("session"))
            )
            matches, errors = bindings.match(inspector.pack, [event])
            self.findings += [error._replace(severity=WARNING) for error in errors]
            for match in matches:
                subject = digest_of([event.type, event.at, event.data])
                self._fire(inspector, str(mission), match, subject, again)

    def to_mode(self, inspector: MissionInspector, mission: str) -> None:
        if inspector.has_mission(mission):
            mode, last = (
                inspector.evaluate(mission).mode,
                inspector.state[FIRED].get(mode_key(mission)),
            )
            if not last or last.value != mode:
                self.modes[mission] = mode

    def _fire(
        self, inspector: MissionInspector, mission: str, match: Match, subject: str, again: bool
    ) -> None:
        binding, known = match.binding, _known(inspector, mission)
        notice = whole_words(match.text(binding.notify, **known), _LONGEST_TEXT)
        firing = Firing(mission, binding.id, subject, notice)
        if not inspector.state[FIRED].get(firing.key):
            self.firings.append(firing)
        if binding.card:
            card = inspector.pack.cards[binding.card]
            record = inspector.card_record(mission, binding.card, subject, binding.id)
            is_settled = record.answer and not (again and record.answer != card.options[0])
            if not (record.open_id or is_settled):
                about = card_about(mission, binding.card, subject, binding.id)
                self._ask(inspector, about, match.text(card.ask, **known))

    def _ask(self, inspector: MissionInspector, about: dict[str, str], text: str) -> None:
        mission, name = about["mission"], about["card"]
        card = inspector.pack.cards[name]
        excerpt, changes = _subject(inspector, mission, card.subject)
        question = Question(
            CARD,
            whole_words(text, _LONGEST_TEXT),
            about,
            f"The card {name}" + (f" of the mission {mission}" if mission else "") + ".",
            f"The answer holds for this version of the {card.subject} only.",
            excerpt,
            (*card.options, DEFER),
            versions_of(changes),
        )
        self.cards.append(
            DueCard(question, len(history_of(inspector.state, card_key(mission, name))))
        )


def _known(inspector: MissionInspector, mission: str) -> dict[str, str]:
    if inspector.has_mission(mission):
        return inspector.evaluate(mission).placeholders
    return {"mission": mission or "no mission", "task": "this change"}


def _subject(
    inspector: MissionInspector, mission: str, subject: str
) -> tuple[str, Sequence[Change]]:
    """An excerpt, and where git has all of it."""
    if subject == "change" or not inspector.has_mission(mission):
        is_secret = secrecy_in(inspector.repo, inspector.line.default_tip)
        return excerpt_of(inspector.repo, inspector.changes, is_secret), inspector.changes
    evaluation, folder = inspector.evaluate(mission), mission_folder(inspector.folder, mission)
    if subject == "mission":
        return excerpt_from([f"{task.id}: {task.state}" for task in evaluation.tasks]), []
    documents = evaluation.documents(subject)
    parts = (f"{folder}{d.path}\n{d.text}" for d in documents)
    lines = [line for part in parts for line in unix_newlines(part).split("\n") if line.strip()]
    store = partial(inspector.repo.git, "hash-object", "-w", "--stdin")  # it may not be committed
    blobs = {d.path: store(stdin=evaluation.facts.files[d.path]).text for d in documents}
    changes = [Change(folder + path, None, Version(REGULAR, oid)) for path, oid in blobs.items()]
    return excerpt_from(lines, is_prose=True), changes


def _recent_events(inspector: MissionInspector, workspace: Workspace) -> list[Event]:
    """Oldest first, and none from before the pack last changed."""
    bound = {binding.event for binding in inspector.pack.event_policy} & LEDGER_EVENTS
    repo, tip = inspector.repo, inspector.line.default_tip
    if not (bound and tip):
        return []
    last = graph.revisions(repo, "--max-count=1", tip, paths=[inspector.folder + PACK_FOLDER])
    start = max(
        [clock.now() - _OLDEST_EVENT, *(c.committed_at for c in graph.describe(repo, last))]
    )
    recent = takewhile(lambda e: e.at >= start, islice(workspace.ledger.events(), _MOST_EVENTS))
    return [event for event in recent if event.type in bound and IS_REACTION not in event.data][
        ::-1
    ]
