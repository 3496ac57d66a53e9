"""One pass: sync, read answers, apply them, arbitrate, expire, free what landed, notify."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from brain.claims import syncing
from brain.claims.view import SUPERVISOR_STATE, render_views
from brain.claims.workspace import Workspace
from brain.core import clock
from brain.core.errors import BadInput, BrainError
from brain.core.events import Event
from brain.core.findings import WARNING, Finding
from brain.core.records import Json, from_json
from brain.decisions import docket
from brain.decisions.model import OPEN_DECISIONS
from brain.decisions.signatures import sign_answer
from brain.git import policies
from brain.git.repository import Repository
from brain.git.upstream import working_policy
from brain.guardian.summary import Lexicon
from brain.ledger.operations import Turn, decide
from brain.ledger.state import State
from brain.supervisor import rules
from brain.supervisor.courier import Courier, follow_migration, migration_of, unannounced_events
from brain.supervisor.github import GitHub
from brain.supervisor.messages import Message, due_messages
from brain.supervisor.model import ANSWER, RECEIPTS, UNSIGNABLE, Request
from brain.supervisor.oddities import confirmed_removals
from brain.supervisor.prediction import Line, gather_branches, predict_conflicts
from brain.supervisor.rechecks import Recheck, Rechecker
from brain.supervisor.settings import CHAT, NOBODY_MAY_ANSWER, USERS, load_settings
from brain.supervisor.state_page import state_page
from brain.supervisor.telegram import Bot, TelegramError
from brain.supervisor.updates import Audience, migrated_to, read_requests, strangers

_MOST_PAGES = 20


@dataclass
class Result:
    """What a pass did, or in a dry run, would do."""

    events: list[Event] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    rechecks: list[Recheck] = field(default_factory=list)
    open_questions: int = 0
    page: str = ""
    exit_code: int = 0


class Pass:
    def __init__(
        self, repo: Repository, lexicon: Lexicon, pause: Callable[[float], object] = time.sleep
    ) -> None:
        policy = working_policy(repo)
        self._language = policy.language
        self._workspace = Workspace(repo, policy, rules.reduce, self._render)
        self._lexicon = lexicon
        self._pause = pause
        self._result = Result(findings=list(policy.warnings))
        self._bot = self._connect()
        self._rechecker: Rechecker | None = None

    def plan(self) -> Result:
        """The rules of `run`, on a copy of the state. Nothing is written, sent or confirmed."""
        workspace, result = self._workspace, self._result
        workspace.ledger.fetch()
        facts = self._look_at_git()
        requests = self._requests(self._updates(None))
        state, now = workspace.ledger.read(), clock.now()
        operation = workspace.operation("supervise", requests=requests, **facts)
        turn = Turn(state, operation, now, preview=False)
        decide(rules.reduce, turn)
        result.events = turn.events
        if self._bot:
            events = unannounced_events(workspace, state) + turn.events
            result.messages = due_messages(state, events, now, self._language, self._bot.chat)
        self._recheck(dry_run=True)
        return self._conclude(state)

    def run(self) -> Result:
        workspace = self._workspace
        workspace.ledger.fetch()
        facts = self._look_at_git()
        updates = self._updates(None)
        self._write(self._requests(updates), facts)
        # Only now that a page is in the ledger is Telegram told to forget it.
        for _ in range(_MOST_PAGES):
            if not updates or not (updates := self._updates(after=updates[-1]["update_id"])):
                break
            if requests := self._requests(updates):
                self._write(requests, facts)
        if self._bot:
            courier = Courier(workspace, self._bot, self._pause)
            courier.deliver()
            self._result.messages = courier.sent
            if courier.findings:
                self._fail(BrainError.of(courier.findings))
        self._recheck(dry_run=False)
        return self._conclude(workspace.ledger.read())

    def _connect(self) -> Bot | None:
        try:
            if settings := load_settings(self._workspace):
                settings.require_chat()
                self._result.findings += [NOBODY_MAY_ANSWER] * (not settings.users)
                return Bot(settings, self._pause)
        except BadInput as error:
            self._fail(error)
        return None

    def _look_at_git(self) -> Json:
        workspace = self._workspace
        syncing.fetch_default_branch(workspace)
        lines = gather_branches(workspace, workspace.ledger.read())
        tip = workspace.upstream.tip()
        default = Line(workspace.upstream.branch, tip or "")
        progress, abandoned = syncing.observations(workspace)
        return {
            "reactions": self._watch([*(line.tip for line in lines), *self._pull_request_heads()]),
            "language": self._language,
            "conflicts": predict_conflicts(workspace.repo, default, lines) if tip else [],
            "progress": progress,
            "abandoned": abandoned,
            "confirmed": confirmed_removals(workspace.ledger.read(), syncing.signers(workspace)),
        }

    def _pull_request_heads(self) -> list[str]:
        """Not those of forks: a stranger must not be able to ring the phone."""
        if github := GitHub.from_environment(self._pause):
            self._rechecker = Rechecker(self._workspace, github, self._lexicon)
        pulls = (self._rechecker and self._rechecker.pull_requests) or []
        present = self._workspace.repo.objects.commit
        return [pull.head for pull in pulls if not pull.is_from_fork and present(pull.head)]

    def _recheck(self, *, dry_run: bool) -> None:
        if self._rechecker:
            self._result.rechecks = self._rechecker.run(dry_run=dry_run)
            self._result.findings += self._rechecker.findings

    def _watch(self, tips: list[str]) -> Json:
        if not policies.pack_tree(self._workspace.repo, self._workspace.upstream.tip()):
            return {}

        from brain.supervisor.watching import watch_missions

        reactions = watch_missions(self._workspace, tips, self._lexicon)
        self._result.findings += reactions.findings
        return reactions.arguments()

    def _updates(self, after: int | None) -> list[Json]:
        try:
            return self._bot.updates(after) if self._bot else []
        except TelegramError as error:
            self._fail(error)
            if error.status != 409:  # someone else is reading, but we can still send
                self._bot = None
            return []

    def _requests(self, updates: list[Json]) -> list[Request]:
        if self._bot is None:
            return []
        bot, state = self._bot, self._workspace.ledger.read()
        follow_migration(bot, state)
        bot.chat = migrated_to(updates, bot.chat) or bot.chat
        audience = Audience((bot.settings.chat, bot.chat), bot.settings.users, lambda: bot.name)
        if ignored := strangers(updates, audience):
            message = f"ignored commands from Telegram user {', '.join(map(str, ignored))}"
            hint = f"Only those listed in {USERS} may answer."
            self._result.findings.append(Finding("not-allowed", WARNING, message, hint))
        try:
            return [self._signed(r, state) for r in read_requests(updates, audience, state)]
        except TelegramError as error:
            self._fail(error)
            self._bot = None  # so that these updates are not confirmed
            return []

    def _signed(self, request: Request, state: State) -> Request:
        """An answer that the rules will turn down, or have seen, needs no signature."""
        decision = state[OPEN_DECISIONS].get(request.decision)
        if request.kind != ANSWER or decision is None or state[RECEIPTS].get(request.key):
            return request
        try:
            choice = docket.choose(decision, request.word)
        except BadInput:
            return request
        try:
            repo, signers = self._workspace.repo, syncing.signers(self._workspace)
            signature = sign_answer(repo, signers, decision, choice, request.by)
        except BrainError as error:
            self._fail(error)
            return request._replace(kind=UNSIGNABLE)
        return request._replace(signature=signature)

    def _write(self, requests: list[Request], facts: Json) -> None:
        migration = migration_of(self._bot) if self._bot else ""
        outcome = self._workspace.write(
            "supervise", requests=requests, migration=migration, **facts
        )
        self._result.events += [from_json(Event, event) for event in outcome.data["events"]]
        self._result.findings += outcome.findings

    def _conclude(self, state: State) -> Result:
        result = self._result
        if self._bot and migration_of(self._bot):
            message = "the Telegram group was upgraded, and its new id is being used"
            hint = f"Set {CHAT} to {self._bot.chat}."
            result.findings.append(Finding("chat-migrated", WARNING, message, hint))
        result.findings = list(dict.fromkeys(result.findings))
        result.open_questions = len(state[OPEN_DECISIONS].values())
        result.page = state_page(state, clock.now(), self._language)
        return result

    def _fail(self, error: BrainError) -> None:
        """Trouble with Telegram sets the exit code, after the rest of the pass is done."""
        self._result.findings += error.findings
        self._result.exit_code = max(self._result.exit_code, error.exit_code)

    def _render(self, state: State, now: float) -> dict[str, bytes]:
        page = state_page(state, now, self._language)
        return render_views(state, now) | {SUPERVISOR_STATE: page.encode()}
