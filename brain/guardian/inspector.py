"""Gathering the facts about a branch from git and the ledger, the same way for every front."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from brain.claims.model import find_session
from brain.claims.teamwork import FIRED, GRANTS, grant_key
from brain.config.policy import MISSIONS_FOLDER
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
from brain.guardian.digests import change_digest, files_digest, work_in
from brain.guardian.evaluator import Evaluation
from brain.guardian.events import diff_events
from brain.guardian.facts import BranchWork, CardRecord, Facts
from brain.guardian.ledger_rules import fired_key
from brain.guardian.packs import ValidPack
from brain.ledger.state import State
from brain.signatures.signers import Signers


class BranchView(NamedTuple):
    """A branch, measured against the default one."""

    files: Files
    tip: str | None
    default_tip: str | None
    changes: Sequence[Change] = ()
    commits: Sequence[Commit] = ()
    editor: str = ""
    """The session that answers for uncommitted files, if `files` is a work tree."""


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
        self._evaluations: dict[str, Evaluation] = {}

    @cached_property
    def work(self) -> BranchWork:
        paths = layout.governed(self.pack.governs, self.folder, (c.path for c in self.changes))
        authors = (c.session for c in self.line.commits if work_in(c.changes.values(), self.folder))
        return BranchWork(change_digest(self.changes), tuple(paths), frozenset(authors))

    @cached_property
    def named_missions(self) -> list[str]:
        """By each commit's trailer, or else its session; never by the branch's name."""
        commits = [commit for commit in self.line.commits if commit.changes or commit.mission]
        return sorted({c.mission or self.mission_of(c.session) for c in commits} - {""})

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
        paths = self.line.files.beneath(self.folder + MISSIONS_FOLDER)
        places = filter(None, (layout.split_mission_path(self.folder, path) for path in paths))
        return sorted({mission for mission, _ in places})

    def evaluate(self, mission: str) -> Evaluation:
        if mission not in self._evaluations:
            facts = self._facts(mission)
            self._evaluations[mission] = Evaluation(self.pack, self.valid_pack.texts, facts)
        return self._evaluations[mission]

    def has_mission(self, mission: str) -> bool:
        folder = layout.mission_folder(self.folder, mission)
        return layout.is_name(mission) and bool(self.line.files.beneath(folder))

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
        is_own_line = not self.named_missions or mission in self.named_missions
        matched = (match.binding.id for match in self.matches(mission)[0] if is_own_line)
        files = _read_folder(self.line.files, folder)
        return Facts(
            mission,
            files,
            _read_folder(CommitFiles(self.repo, self.line.default_tip), folder),
            self.work if is_own_line else BranchWork(),
            {*recorded, *matched},
            partial(self.card_record, mission),
            lambda path: self._authors(folder + path, files[path]),
            lambda task: self.state[GRANTS].get(grant_key(mission, task)),
        )

    def _authors(self, path: str, data: bytes) -> set[str]:
        commits = [commit for commit in self.line.commits if path in commit.changes]
        if not commits and self.line.tip:
            last = graph.revisions(self.repo, "--max-count=1", self.line.tip, paths=[path])
            commits = graph.describe(self.repo, last)
        authors = {commit.session for commit in commits}
        committed = CommitFiles(self.repo, self.line.tip).read(path)
        if files_digest({path: committed}) != files_digest({path: data}):
            authors.add(self.line.editor)
        return {name if find_session(self.state, name) else "" for name in authors}


def card_about(mission: str, card: str, subject: str, binding: str = "") -> dict[str, str]:
    about = {"mission": mission, "card": card, "subject": subject}
    return about | {"binding": binding} if binding else about


def _read_folder(files: Files, folder: str) -> dict[str, bytes]:
    """A link is never followed: it reads as a file that is not text."""
    return {
        path[len(folder) :]: files.read(path) if files.is_file(path) else b"\0" + files.read(path)
        for path in files.beneath(folder)
        if path.lower().endswith(".md") or files.is_tracked(path)
    }
