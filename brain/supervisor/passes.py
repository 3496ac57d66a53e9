"""One pass: sync, read answers, apply them, arbitrate, expire, free what landed, notify."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from brain.claims.board import SUPERVISOR_STATE, render_views
from brain.claims.rules.rule import Call
from brain.claims.work import WorkNews
from brain.config.in_force import working_policy
from brain.coordination import syncing
from brain.core import clock
from brain.core.events import Event
from brain.core.findings import Finding
from brain.core.records import from_json
from brain.decisions.model import OPEN_DECISIONS
from brain.git.repository import Repository
from brain.github.api import GitHub
from brain.guardian.reactions import Reactions
from brain.ledger.state import State
from brain.supervisor import rules
from brain.supervisor.messages import Message
from brain.supervisor.model import ChatRequest, Conflict
from brain.supervisor.prediction import predict_conflicts
from brain.supervisor.rechecks import Recheck, Rechecker
from brain.supervisor.state_page import state_page
from brain.supervisor.telegram.chat import Chat
from brain.supervisor.unknown_records import confirmed_removals
from brain.supervisor.watching import watch_missions
from brain.work.branches import branches_at_work
from brain.workspace.workspace import Workspace


@dataclass
class PassResult:
    """What a pass did, or in a dry run, would do."""

    events: list[Event] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    rechecks: list[Recheck] = field(default_factory=list)
    open_questions: int = 0
    page: str = ""
    exit_code: int = 0


class _Seen(NamedTuple):
    """What only git can tell."""

    reactions: Reactions
    conflicts: list[Conflict]
    progress: list[WorkNews]
    abandoned: list[str]
    confirmed: list[str]


class Pass:
    def __init__(self, repo: Repository, pause: Callable[[float], object] = time.sleep) -> None:
        policy = working_policy(repo)
        self._language = policy.language
        self._workspace = Workspace(repo, policy, self._render)
        self._pause = pause
        self._result = PassResult(findings=list(policy.warnings))
        self._chat = Chat(self._workspace, pause)
        self._rechecker: Rechecker | None = None

    def plan(self) -> PassResult:
        """The rules of `run`, on a copy of the state. Nothing is written, sent or confirmed."""
        seen = self._look_at_git()
        call = self._call(seen, next(self._chat.requests()))
        trial = self._workspace.try_out(call, progress=seen.progress, abandoned=seen.abandoned)
        self._result.events = trial.events
        self._result.messages = self._chat.due(trial.state, trial.events, trial.now)
        self._recheck(dry_run=True)
        return self._conclude(trial.state)

    def run(self) -> PassResult:
        seen = self._look_at_git()
        for requests in self._chat.requests():
            call = self._call(seen, requests)
            outcome = self._workspace.write(call, progress=seen.progress, abandoned=seen.abandoned)
            self._result.events += [from_json(Event, event) for event in outcome.data["events"]]
            self._result.findings += outcome.findings
        self._result.messages = self._chat.deliver()
        self._recheck(dry_run=False)
        return self._conclude(self._workspace.ledger.read())

    def _look_at_git(self) -> _Seen:
        workspace = self._workspace
        workspace.ledger.fetch()
        workspace.fetch_default_branch()
        lines = branches_at_work(workspace)
        progress, abandoned = syncing.observations(workspace)
        tips = [*(line.tip for line in lines), *self._pull_request_heads()]
        reactions = watch_missions(workspace, tips)
        self._result.findings += reactions.findings
        return _Seen(
            reactions,
            predict_conflicts(workspace, lines),
            progress,
            abandoned,
            confirmed_removals(workspace.ledger.read(), workspace.fresh_signers()),
        )

    def _call(self, seen: _Seen, requests: list[ChatRequest]) -> Call:
        return rules.supervise.call(
            self._language,
            seen.conflicts,
            requests,
            self._chat.migration,
            seen.confirmed,
            seen.reactions.cards,
            seen.reactions.firings,
            seen.reactions.modes,
        )

    def _pull_request_heads(self) -> list[str]:
        """Not those of forks: a stranger must not be able to ring the phone."""
        if github := GitHub.from_environment(self._pause):
            self._rechecker = Rechecker(self._workspace, github)
        pulls = (self._rechecker and self._rechecker.pull_requests) or []
        present = self._workspace.repo.objects.commit
        return [pull.head for pull in pulls if not pull.is_from_fork and present(pull.head)]

    def _recheck(self, *, dry_run: bool) -> None:
        if self._rechecker:
            self._result.rechecks = self._rechecker.run(dry_run=dry_run)
            self._result.findings += self._rechecker.findings

    def _conclude(self, state: State) -> PassResult:
        result, chat = self._result, self._chat
        result.exit_code = chat.exit_code
        result.findings += [*chat.findings, *chat.migration_warnings()]
        result.findings = list(dict.fromkeys(result.findings))
        result.open_questions = len(state[OPEN_DECISIONS].values())
        result.page = state_page(state, clock.now(), self._language)
        return result

    def _render(self, state: State, now: float) -> dict[str, bytes]:
        page = state_page(state, now, self._language)
        return render_views(state, now) | {SUPERVISOR_STATE: page.encode()}
