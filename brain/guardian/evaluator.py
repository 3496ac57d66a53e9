"""The one evaluator: from a pack and the facts, to the mission's mode and the state of each gate.

It is pure. The mode is never stored: it is as far as the gates let one walk from `initial`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from brain.core.text import listed, shell_words
from brain.decisions.commands import how_to_answer
from brain.guardian.digests import files_digest
from brain.guardian.documents import Written, finished_reports, read_documents, template_of
from brain.guardian.facts import Facts
from brain.guardian.holds import CARD_WAITING, hold_of
from brain.guardian.pack import predicates
from brain.guardian.pack.model import REPORT, TASK, Gate, Pack, Transition, fill
from brain.guardian.tasks import DONE, READY, MissionTask, read_tasks, tasks_of

PASS, WAITING, STALE, FAIL, ERROR = "pass", "waiting", "stale", "fail", "error"
_BEST_FIRST = (PASS, WAITING, STALE, FAIL, ERROR)


class GateVerdict(NamedTuple):
    state: str
    evidence: tuple[str, ...]
    next: str = ""
    documents: tuple[str, ...] = ()
    """The kinds that are still to be written."""
    cards: tuple[str, ...] = ()
    """Those that a human could be asked now."""
    is_refusal: bool = False
    """A human or a review has said no."""
    is_asked: bool = False
    """A question is open, and its answer would move the gate."""
    path: str = ""
    """The evidence starts with this document of the mission, if with any."""


class Evaluation:
    def __init__(self, pack: Pack, texts: Mapping[str, str], facts: Facts) -> None:
        self.pack = pack
        self.facts = facts
        self._texts = texts
        self._verdicts: dict[str, GateVerdict] = {}
        self._documents: dict[str, list[Written]] = {}

    @cached_property
    def walked(self) -> list[str]:
        """The modes passed through, up to the present one. A valid pack has no cycle."""
        finals = [name for name, mode in self.pack.modes.items() if mode.final]
        if finals and self._finished_under:
            return [*(name for name in self.pack.modes if name not in finals), finals[0]]
        modes = [self.pack.initial]
        while step := next((t for t in self.exits(modes[-1]) if self.passes(t.gates)), None):
            modes.append(step.target)
        return modes

    @property
    def mode(self) -> str:
        return self.walked[-1]

    @property
    def blockers(self) -> list[str]:
        """What holds the mission in its mode; and, if there is governed work, what keeps it out."""
        names = [name for step in self.exits(self.mode) for name in step.gates]
        return list(dict.fromkeys([*self._closed(names), *self.merge_blockers]))

    @property
    def merge_blockers(self) -> list[str]:
        return self._closed([*(self.pack.merge if self.facts.work.paths else ()), *self.holds])

    @cached_property
    def holds(self) -> dict[str, GateVerdict]:
        """What bindings put in the way of this change, in the form of further gates."""
        found = {}
        for raised in self.facts.raised():
            if hold := hold_of(self.pack, raised, self.facts.mission):
                state = WAITING if hold.code == CARD_WAITING else FAIL
                found[f"card:{raised.card}"] = GateVerdict(
                    state,
                    (hold.message,),
                    hold.hint,
                    is_refusal=state == FAIL,
                    is_asked=bool(raised.record.open_id),
                )
        if errors := self.facts.binding_errors:
            said = tuple(error.message for error in errors)
            found["binding:error"] = GateVerdict(ERROR, said, errors[0].hint)
        return found

    @property
    def is_over(self) -> bool:
        """Then it vouches for no further work. A pack with one mode has no end."""
        return self.pack.modes[self.mode].final and bool(self.pack.transitions)

    @property
    def due_cards(self) -> list[str]:
        """Nobody is asked to approve a step while its other gates fail."""
        groups = [[*map(self.gate, step.gates)] for step in self.exits(self.mode)]
        ready = [g for g in groups if all(v.state in (PASS, WAITING) or v.cards for v in g)]
        ready += [[*map(self.gate, self.pack.merge)]] if self.facts.work.paths else []
        return list(dict.fromkeys(card for group in ready for v in group for card in v.cards))

    @cached_property
    def tasks(self) -> list[MissionTask]:
        done = finished_reports(self.pack, self._texts, self.facts.landed)
        return read_tasks(self.documents(TASK), done, self.facts)

    @cached_property
    def current_tasks(self) -> list[MissionTask]:
        work, mission = self.facts.work, self.facts.mission
        by_scope = tasks_of(work, self.tasks)
        return [t for t in self.tasks if t in by_scope or (mission, t.id) in work.reported]

    @property
    def placeholders(self) -> dict[str, str]:
        """What any card may name."""
        tasks = listed(task.id for task in self.current_tasks)
        return {"mission": self.facts.mission, "task": tasks or "this change"}

    @property
    def is_dispatch_ready(self) -> bool:
        return self.pack.modes[self.mode].dispatch and any(t.state == READY for t in self.tasks)

    def exits(self, mode: str) -> list[Transition]:
        return [step for step in self.pack.transitions if step.source == mode]

    def passes(self, gates: Iterable[str]) -> bool:
        return all(self.gate(name).state == PASS for name in gates)

    def gate(self, name: str) -> GateVerdict:
        if name not in self.pack.gates:
            return self.holds[name]
        if any(name in step.gates for step in self.pack.transitions) and self._finished_under:
            return GateVerdict(PASS, (f"it was finished under the pack {self._finished_under}",))
        if name not in self._verdicts:
            self._verdicts[name] = self._verdict(name, self.pack.gates[name])
        return self._verdicts[name]

    def documents(self, kind: str) -> list[Written]:
        if (document := self.pack.documents.get(kind)) and kind not in self._documents:
            template = template_of(document, self._texts)
            self._documents[kind] = read_documents(document, template, self.facts.files)
        return self._documents.get(kind, [])

    def subject_digest(self, card: str) -> str:
        """Empty if there is nothing to ask about."""
        subject, files = self.pack.cards[card].subject, self.facts.files
        if subject == "change":
            return self.facts.work.digest
        if subject != "mission":
            files = {document.path: files[document.path] for document in self.documents(subject)}
        return files_digest(files) if files else ""

    @cached_property
    def _finished_under(self) -> str:
        return self.facts.finished_under() if self.pack.transitions else ""

    def _closed(self, gates: Iterable[str]) -> list[str]:
        return [name for name in gates if self.gate(name).state != PASS]

    def _verdict(self, name: str, gate: Gate) -> GateVerdict:
        if gate.document:
            return self._document_gate(name, gate)
        if gate.card:
            return self._card_gate(gate)
        if gate.event:
            return self._event_gate(gate)
        return self._tasks_gate() if gate.tasks else self._any_gate(gate)

    def _any_gate(self, gate: Gate) -> GateVerdict:
        ways = {other: self.gate(other) for other in gate.any}
        best = min(ways.values(), key=lambda way: _BEST_FIRST.index(way.state))
        if best.state == PASS:
            return GateVerdict(
                PASS, tuple(f"{n} passes" for n, way in ways.items() if way.state == PASS)
            )
        return GateVerdict(
            best.state,
            tuple(f"{other}: {way.state}" for other, way in ways.items()),
            " Or: ".join(dict.fromkeys(way.next for way in ways.values()))[:2000],
            tuple(dict.fromkeys(kind for way in ways.values() for kind in way.documents)),
            tuple(dict.fromkeys(card for way in ways.values() for card in way.cards)),
            is_asked=any(way.is_asked for way in ways.values()),
        )

    def _event_gate(self, gate: Gate) -> GateVerdict:
        event = next(b.event for b in self.pack.event_policy if b.id == gate.event)
        if gate.event in self.facts.fired:
            return GateVerdict(PASS, (f"the binding {gate.event} has fired",))
        step = f"It fires on {event}; a push, or `{self._command('submit')}`, records that."
        return GateVerdict(WAITING, (f"the binding {gate.event} has not fired",), step)

    def _tasks_gate(self) -> GateVerdict:
        if not self.tasks:
            return GateVerdict(FAIL, ("the mission has no task",), self._write(TASK), (TASK,))
        if problems := tuple(problem for task in self.tasks for problem in task.problems):
            path = next(task.document.path for task in self.tasks if task.problems)
            return GateVerdict(FAIL, problems, f"Correct {path}.", (TASK,), path=path)
        if left := tuple(f"{task.id} is {task.state}" for task in self.tasks if task.state != DONE):
            step = f"`{self._command('status')}` has the next step of each task."
            return GateVerdict(FAIL, left, step, (REPORT,))
        return GateVerdict(PASS, tuple(f"{task.id} is done" for task in self.tasks))

    def _card_gate(self, gate: Gate) -> GateVerdict:
        card, digest = self.pack.cards[gate.card], self.subject_digest(gate.card)
        record, submit = self.facts.card(gate.card, digest), self._command("submit")
        if card.subject == "change" and not digest:
            return GateVerdict(FAIL, ("the branch has no change to ask about",), "Commit the work.")
        problems = tuple(p for written in self.documents(card.subject) for p in written.problems)
        if problems or not digest:
            said = (
                f"the {card.subject} is not finished"
                if problems
                else f"there is no {card.subject}",
            )
            return GateVerdict(FAIL, said, f"Finish the {card.subject}, then run `{submit}`.")
        if record.open_id:
            # The answer that passes the gate comes first.
            options = dict.fromkeys([gate.answer or card.options[0], *card.options])
            step = how_to_answer(record.open_id, options)
            return GateVerdict(WAITING, (f"{record.open_id} is open",), step, is_asked=True)
        if record.answer:
            said = (f"{record.answered_by} answered {record.answer} about this {card.subject}",)
            if predicates.comparable(record.answer) == predicates.comparable(
                gate.answer or card.options[0]
            ):
                return GateVerdict(PASS, said)
            return GateVerdict(
                FAIL, said, f"Revise the {card.subject}, then run `{submit}`.", is_refusal=True
            )
        state, fact = WAITING, "nobody has been asked yet"
        if record.was_answered_before:
            about = f"an earlier version of the {card.subject}"
            about += ", or about another change" if card.subject == "change" else ""
            state, fact = STALE, f"a human answered about {about}"
        ask = fill(card.ask, self.placeholders).replace("`", "'")  # no command is taken from it
        step = f'Run `{submit}` to ask a human: "{ask[:200]}"'
        return GateVerdict(state, (fact,), step, cards=(gate.card,))

    def _document_gate(self, name: str, gate: Gate) -> GateVerdict:
        documents = self.documents(gate.document)
        groups = {"": documents}
        # For landing, an earlier task's report says nothing about this change.
        is_per_task = gate.document == TASK or TASK in self.pack.documents[gate.document].fields
        if is_per_task and name in self._merge_gates and self.current_tasks:
            groups = {t.id: [d for d in documents if d.task == t.id] for t in self.current_tasks}
        verdicts = [self._judge_group(gate, task, group) for task, group in groups.items()]
        return worst_of(verdicts)

    def _judge_group(self, gate: Gate, task: str, documents: Sequence[Written]) -> GateVerdict:
        kind, digest = gate.document, self.facts.work.digest
        if not documents:
            place = self.pack.documents[kind].path + (f", for the task {task}" if task else "")
            return GateVerdict(
                FAIL, (f"there is no {kind} ({place})",), self._write(kind, task), (kind,)
            )
        if gate.fresh and not digest:
            return GateVerdict(FAIL, ("the branch has no change to review",), "Commit the work.")
        current = [d for d in documents if not gate.fresh or _reviewed(d) in ("", digest)]
        if not current:
            said = tuple(f"{d.path} reviewed another version of the change" for d in documents)
            step = f"Have it reviewed again, with `reviewed: {digest}`."
            step += f" {self._write(kind, task)}" if task else ""
            return GateVerdict(STALE, said, step, (kind,), path=documents[0].path)
        return worst_of([self._judge(gate, d)._replace(path=d.path) for d in current])

    def _judge(self, gate: Gate, document: Written) -> GateVerdict:
        path, kinds = document.path, (gate.document,)
        fields = {name: document.fields.get(name.lower()) for name in gate.where}
        matched = predicates.check(gate.where, fields)
        reasons = tuple(f"{path}: {reason}" for reason in matched.reasons)
        if not document.is_readable or matched.result == "error":
            return GateVerdict(ERROR, document.problems or reasons, f"Correct {path}.", kinds)
        if document.problems:
            return GateVerdict(FAIL, document.problems, f"Finish {path}.", kinds)
        if gate.fresh and not _reviewed(document):
            step = f"Write `reviewed: {self.facts.work.digest}` in its front matter."
            return GateVerdict(FAIL, (f"{path} does not say what it reviewed",), step, kinds)
        if matched.result == "miss":
            return GateVerdict(
                FAIL,
                reasons,
                f"Deal with what {path} says, then have it redone.",
                kinds,
                is_refusal=True,
            )
        if gate.independent:
            authors = set(self.facts.authors(path)) or {""}
            if involved := sorted(authors & {"", *self.facts.work.sessions}):
                who = f"{involved[-1]}, which did the work" if involved[-1] else "no known session"
                step = f"Have another session write the {gate.document}, under a new name."
                return GateVerdict(FAIL, (f"{path} was written by {who}",), step, kinds)
        return GateVerdict(PASS, (f"{path} is written", *reasons))

    @cached_property
    def _merge_gates(self) -> set[str]:
        return set(with_alternatives(self.pack, self.pack.merge))

    def _write(self, kind: str, name: str = "") -> str:
        words = shell_words(kind, *([name] if name else []))
        command = f"brain mission add {words} --mission {shell_words(self.facts.mission)}"
        roles = [name for name, role in self.pack.roles.items() if kind in role.write]
        return f"The {roles[0]} runs `{command}`." if len(roles) == 1 else f"Run `{command}`."

    def _command(self, verb: str) -> str:
        return f"brain mission {verb} {shell_words(self.facts.mission)}"


def with_alternatives(pack: Pack, gates: Sequence[str]) -> Iterator[str]:
    """The pack's among these gates, then those that their `any` lists name, each once."""
    found = [name for name in dict.fromkeys(gates) if name in pack.gates]
    for name in found:
        yield name
        found += [other for other in dict.fromkeys(pack.gates[name].any) if other not in found]


def _reviewed(document: Written) -> str:
    return document.field("reviewed").lower().removeprefix("sha256:")


def worst_of(verdicts: Sequence[GateVerdict]) -> GateVerdict:
    worst = max(verdicts, key=lambda verdict: _BEST_FIRST.index(verdict.state))
    alike = [v for v in verdicts if (v.state == PASS) == (worst.state == PASS)]
    evidence = tuple(line for verdict in alike for line in verdict.evidence)
    return worst._replace(evidence=evidence, path=alike[0].path)
