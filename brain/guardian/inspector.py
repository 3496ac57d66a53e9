"""Gathering the facts about a branch from git and the ledger, the same way for every front."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from brain.claims.model import CLAIMS, SESSIONS, find_session
from brain.claims.tasks import PAST_TASKS, task_key
from brain.claims.teamwork import FIRED
from brain.config.policy import MISSIONS_FOLDER, PACK_FOLDER
from brain.context.verifier import EntryVerifier
from brain.core import clock
from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.events import Event
from brain.core.findings import Finding
from brain.core.text import did_you_mean
from brain.decisions.approvals import history_of, valid_answers
from brain.decisions.model import CARD, card_key, open_decisions
from brain.git import graph
from brain.git.files import CommitFiles, Files
from brain.git.graph import Commit
from brain.git.repository import Repository
from brain.guardian import bindings, layout
from brain.guardian.catalogues import LEDGER_EVENTS
from brain.guardian.digests import change_digest, digest_of, work_in
from brain.guardian.documents import finished_reports
from brain.guardian.evaluator import Evaluation
from brain.guardian.events import diff_events
from brain.guardian.facts import BranchWork, CardRecord, Facts, Raised
from brain.guardian.folders import alike, content_of, read_folder, with_edits
from brain.guardian.ledger_rules import fired_key
from brain.guardian.pack.model import Binding
from brain.guardian.packs import ValidPack, pack_in_commit
from brain.ledger.state import State
from brain.signatures.signers import Signers

_PACKS_SEARCHED = 20


class BranchView(NamedTuple):
    """A branch, measured against the default one."""

    files: Files
    tip: str | None
    default_tip: str | None
    changes: Sequence[Change] = ()
    commits: Sequence[Commit] = ()
    editor: str = ""
    """The session that answers for uncommitted files, if `files` is a work tree."""
    name: str = ""
    base: str | None = None
    default_name: str = ""
    """If given, a mission with no work here is read from the default branch, with our edits."""


class MissionInspector:
    def __init__(
        self,
        repo: Repository,
        valid_pack: ValidPack,
        line: BranchView,
        state: State,
        signers: Callable[[], Signers | None],
    ) -> None:
        self.repo = repo
        self.valid_pack = valid_pack
        self.pack = valid_pack.pack
        self.line = line
        self.state = state
        self.signers = signers
        self.folder = valid_pack.brain_folder
        self.changes = work_in(line.changes, self.folder)
        self._landed = CommitFiles(repo, line.default_tip)
        self._evaluations: dict[str, Evaluation] = {}

    @cached_property
    def work(self) -> BranchWork:
        paths = layout.governed(self.pack.governs, self.folder, (c.path for c in self.changes))
        reports = [change for change in self.line.changes if change.path in self._reports.values()]
        judged = self.changes or reports
        authors = (
            commit.session
            for commit in self.line.commits
            if work_in(commit.changes.values(), self.folder)
            or not (self.changes or commit.changes.keys().isdisjoint(self._reports.values()))
        )
        return BranchWork(
            change_digest(judged),
            tuple(paths or self._reports.values()),
            frozenset(authors),
            frozenset(self._reports),
        )

    @cached_property
    def _reports(self) -> dict[tuple[str, str], str]:
        """From the mission and the task to the path, for those that the change would finish."""
        changed = {change.path for change in self.line.changes}
        found: dict[tuple[str, str], str] = {}
        for mission in layout.missions_among(self.folder, changed):
            folder = layout.mission_folder(self.folder, mission)
            landed, own = (
                finished_reports(self.pack, self.valid_pack.texts, read_folder(files, folder))
                for files in (self._landed, CommitFiles(self.repo, self.line.tip))
            )
            new = {task: folder + path for task, path in own.items() if task not in landed}
            found |= {(mission, task): path for task, path in new.items() if path in changed}
        return found

    @cached_property
    def named_missions(self) -> list[str]:
        """By each commit's trailer, or else its session; never by the branch's name."""
        commits = [commit for commit in self.line.commits if commit.changes or commit.mission]
        return self.with_reported({c.mission or self.mission_of(c.session) for c in commits} - {""})

    def with_reported(self, named: Collection[str]) -> list[str]:
        """A report answers to its mission's gates. It brings no other work under that mission."""
        has_other_work = not set(self.work.paths) <= set(self._reports.values())
        reported = (mission for mission, _ in self._reports if named or not has_other_work)
        return sorted({*named, *reported})

    @cached_property
    def events(self) -> list[Event]:
        after = CommitFiles(self.repo, self.line.tip)
        verifier = EntryVerifier(after, self.folder, self.signers)
        return diff_events(self.valid_pack, verifier, self.line.changes)

    def matches(self, mission: str) -> tuple[list[bindings.Match], list[Finding]]:
        events = self.events if self.pack.event_policy else []
        return bindings.match(
            self.pack, [e for e in events if e.data.get("mission", mission) == mission]
        )

    def as_landed(self, commit: str | None) -> "MissionInspector":
        """With that commit as the default branch, and no change."""
        line = BranchView(CommitFiles(self.repo, commit), commit, commit)
        return MissionInspector(self.repo, self.valid_pack, line, self.state, self.signers)

    def mission_of(self, session_id: str) -> str:
        session = find_session(self.state, session_id)
        return session.mission if session else ""

    def missions(self) -> list[str]:
        return layout.missions_among(self.folder, self._paths_under(self.folder + MISSIONS_FOLDER))

    def evaluate(self, mission: str) -> Evaluation:
        if mission not in self._evaluations:
            facts = self._facts(mission)
            self._evaluations[mission] = Evaluation(self.pack, self.valid_pack.texts, facts)
        return self._evaluations[mission]

    def has_mission(self, mission: str) -> bool:
        folder = layout.mission_folder(self.folder, mission)
        return layout.is_name(mission) and bool(self._paths_under(folder))

    def is_under_way(self, mission: str) -> bool:
        """One that was over before this change vouches for no further work."""
        if not self.has_mission(mission):
            return False
        landed = self.as_landed(self.line.default_tip)
        return not (
            self.work.paths and landed.has_mission(mission) and landed.evaluate(mission).is_over
        )

    def subject_of(self, mission: str, match: bindings.Match) -> str:
        """A card is bound to its subject. A notice is given once for the same events."""
        if card := match.binding.card:
            digest = (
                self.evaluate(mission).subject_digest(card) if self.has_mission(mission) else ""
            )
            return digest or self.work.digest or digest_of(self.line.changes)
        # What the files started from, so that another branch's change to them is news again.
        paths = {event.data.get("path") for event in match.events}
        blobs = [change.blobs[0] for change in self.line.changes if change.path in paths]
        return digest_of([[event.data for event in match.events], blobs])

    def raised(self, mission: str) -> list[Raised]:
        """By this change, or by events of the ledger."""
        found = [(m.binding, self.subject_of(mission, m)) for m in self.matches(mission)[0]]
        return [
            Raised(b.card, b.id, self.card_record(mission, b.card, subject, b.id))
            for b, subject in [*found, *self._raised_by_ledger(mission)]
            if b.card and self.pack.cards[b.card].blocking
        ]

    def card_record(self, mission: str, card: str, subject: str, binding: str = "") -> CardRecord:
        about = card_about(mission, card, subject, binding)
        history = history_of(self.state, card_key(mission, card))
        same = [
            decision for decision in history if (decision.kind, decision.about) == (CARD, about)
        ]
        answered = valid_answers(same, self.signers()) if same else []
        is_open = [
            decision.id
            for decision in open_decisions(self.state)
            if decision.about == about and decision.expires_at > clock.now()
        ]
        answer, by = (answered[-1].answer, answered[-1].answered_by) if answered else ("", "")
        # Once answered, only a signed answer may change the verdict: anyone can open a card.
        is_accepted = answer == self.pack.cards[card].options[0]
        open_id = is_open[0] if is_open and not is_accepted else ""
        return CardRecord(answer, by, open_id, len(history) > len(same))

    def _raised_by_ledger(self, mission: str) -> Iterator[tuple[Binding, str]]:
        for binding in self.pack.event_policy:
            if mission and binding.card and binding.event in LEDGER_EVENTS:
                answered = history_of(self.state, card_key(mission, binding.card))
                cards = (
                    d.about for d in [*open_decisions(self.state), *answered] if d.kind == CARD
                )
                subjects = {
                    str(about.get("subject"))
                    for about in cards
                    if (about.get("mission"), about.get("binding")) == (mission, binding.id)
                }
                yield from ((binding, subject) for subject in sorted(subjects))

    def _paths_under(self, folder: str) -> list[str]:
        landed = self._landed.beneath(folder) if self.line.default_name else []
        return [*self.line.files.beneath(folder), *landed]

    def _facts(self, mission: str) -> Facts:
        folder = layout.mission_folder(self.folder, mission)
        if not self.has_mission(mission):
            hint = f"{did_you_mean(mission, self.missions())}Pull it, or run `brain mission new`."
            raise BadInput("unknown-mission", f"there is no mission {mission}", hint, path=folder)
        recorded = (
            binding.id
            for binding in self.pack.event_policy
            if self.state[FIRED].get(fired_key(mission, binding.id))
        )
        named = self.named_missions
        is_own_line = mission in named if named else self.is_under_way(mission)
        matches, errors = self.matches(mission) if is_own_line else ([], [])
        own, landed = (read_folder(each, folder) for each in (self.line.files, self._landed))
        files, source, line = own, self.line.name, self.line
        if landed and (line.default_name or line.base):
            # The default branch's later edits count, or an old branch would land on an old yes.
            files = with_edits(landed, read_folder(CommitFiles(self.repo, line.base), folder), own)
        if line.default_name and landed and not (own and is_own_line and self.work.paths):
            source = line.default_name + ("" if alike(files, landed) else f" and {line.name}")
        return Facts(
            mission,
            files,
            landed,
            self.work if is_own_line else BranchWork(),
            {*recorded, *(match.binding.id for match in matches)},
            partial(self.card_record, mission),
            lambda path: self._authors(folder + path, files[path], own.get(path) is files[path]),
            lambda task: self.state[PAST_TASKS].get(task_key(mission, task)),
            self._is_at_work,
            lambda: self.raised(mission) if is_own_line else [],
            errors,
            lambda: self._finished_under(mission) if alike(files, landed) else "",
            source,
            folder,
        )

    def _is_at_work(self, session: str) -> bool:
        has_work = (
            claim.session == session and claim.works for claim in self.state[CLAIMS].values()
        )
        return bool(self.state[SESSIONS].get(session)) or any(has_work)

    def _finished_under(self, mission: str) -> str:
        """Among the packs that the default branch has had since the mission last changed."""
        tip, folder = self.line.default_tip, layout.mission_folder(self.folder, mission)
        if tip is None:
            return ""
        recent = ("--first-parent", f"--max-count={_PACKS_SEARCHED}", tip)
        present = self.repo.objects.version(tip, folder[:-1])
        for commit in graph.revisions(self.repo, *recent, paths=[self.folder + PACK_FOLDER]):
            before = self.repo.objects.commit(f"{commit}^")
            if not present or self.repo.objects.version(before, folder[:-1]) != present:
                break
            if earlier := pack_in_commit(self.repo, before).valid_pack():
                line = BranchView(CommitFiles(self.repo, before), before, before)
                then = MissionInspector(self.repo, earlier, line, self.state, self.signers)
                facts = then._facts(mission)._replace(finished_under=str)
                if Evaluation(earlier.pack, earlier.texts, facts).is_over:
                    return earlier.pack.id
        return ""

    def _authors(self, path: str, data: bytes, is_own: bool) -> set[str]:
        tip = self.line.tip if is_own else self.line.default_tip
        commits = [commit for commit in self.line.commits if is_own and path in commit.changes]
        if not commits and tip:
            last = graph.revisions(self.repo, "--max-count=1", tip, paths=[path])
            commits = graph.describe(self.repo, last)
        authors = {commit.session for commit in commits}
        committed = content_of(CommitFiles(self.repo, tip), path)
        if not alike({path: committed}, {path: data}):
            authors.add(self.line.editor)
        return {name if find_session(self.state, name) else "" for name in authors}


def card_about(mission: str, card: str, subject: str, binding: str = "") -> dict[str, str]:
    about = {"mission": mission, "card": card, "subject": subject}
    return about | {"binding": binding} if binding else about
