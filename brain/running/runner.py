"""Working through the backlog. Each pass reads how the work stands, and starts what is due.

It keeps nothing that matters in memory, so it may be killed at any moment and started again.
"""

import os
import re
import time
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from brain.claims import overview
from brain.claims.backlog import OPEN, Backlog
from brain.claims.job import Job
from brain.claims.overview import WorkRow
from brain.claims.rules import tasks
from brain.claims.tasks import CANCELLED, Task
from brain.claims.work import LANDING_TURNS, Tip, Work
from brain.coordination import background, syncing
from brain.core import clock
from brain.core.errors import Refused, Unreachable
from brain.core.records import Json, field
from brain.core.text import listed, shell_words, unaccented
from brain.decisions.approvals import counts
from brain.decisions.model import CLOSED_DECISIONS, OPEN_DECISIONS, YES
from brain.landing.clearing import clear_ended_jobs
from brain.ledger.state import State
from brain.running import planning, sitting
from brain.running.children import Child
from brain.running.permission import why_not
from brain.work.changes import is_free
from brain.workspace import jobs
from brain.workspace.conversation import Conversation
from brain.workspace.workspace import Workspace

_GLANCE = 0.05
_SOONEST_SYNC = 2.0
_MOST_TRIES = 3


class Settings(NamedTuple):
    agent: Conversation
    places: int
    timeout: float
    lands: bool
    is_shared: bool
    watches: bool


class Runner:
    def __init__(self, folder: str, settings: Settings, say: Callable[[str], None]) -> None:
        self._folder, self._settings, self._say = folder, settings, say
        self.agents: dict[str, Child] = {}
        self.landing: Child | None = None
        self.problems: dict[str, str] = {}
        """By task, why this runner leaves it alone."""
        self._tried: list[object] = []
        self._failures: Counter[str] = Counter()
        self._stirred_at = self._synced_at = 0.0
        self._open()

    def run(self, show: Callable[[Workspace], None]) -> None:
        try:
            while True:
                self._pass()
                show(self._workspace)
                if not (self.agents or self.landing or self._has_more or self._settings.watches):
                    if self._synced_at > self._stirred_at:
                        return
                    self._synced_at = 0.0  # it ends only on the remote's own word
                    continue
                self._wait()
        finally:
            for child in filter(None, [*self.agents.values(), self.landing]):
                child.stop()

    def _open(self) -> None:
        self._workspace = Workspace.open(self._folder)
        self._repo, self._has_more = self._workspace.repo, False

    def _pass(self) -> None:
        self._reap()
        self._open()
        if self._is_time_to_sync():
            syncing.sync_unasked(self._workspace)
            self._synced_at = time.monotonic()
        if not self.landing and clear_ended_jobs(self._workspace):
            self._stir()
        state, now = self._workspace.ledger.read(), clock.now()
        rows = overview.rows_now(state, now, self._workspace.policy)
        own = self._own_jobs(state, rows)
        ready = self._go_on_with(state, own, planning.to_build_on(rows, self._settings.lands))
        self._take_more(state)
        if self._settings.lands and not self.landing and (ready := planning.landable(ready, rows)):
            self._land(ready)
        awaited = {wait.holder for _, row in own for wait in row.work.waits}
        is_sharing = self._settings.is_shared or any(t.after for t in Backlog(state).open_tasks())
        others = [
            row
            for row in rows
            if row.work.key in awaited or (is_sharing and row.work.tasks)
            if not (row.work.is_run and row.work.clone == self._workspace.identity.clone)
        ]
        is_landing = others and any(now < turn.until for turn in state[LANDING_TURNS].values())
        self._has_more |= bool(is_landing) or planning.moves_by_itself(others, now)

    def _own_jobs(self, state: State, rows: list[WorkRow]) -> list[tuple[Job, WorkRow]]:
        """A job whose task it did not get is forgotten, and a cancelled task's agent is stopped."""
        clone, backlog, found = self._workspace.identity.clone, Backlog(state), []
        by_task = {name: row for row in rows for name in row.work.tasks if row.work.clone == clone}
        for job in jobs.all_jobs(self._repo):
            if row := by_task.get(job.task):
                found.append((job, row))
            elif job.task in self.agents:
                if (task := backlog.get(job.task)) and task.ending == CANCELLED:
                    self._stop_cancelled(job)
            elif not (job.starts or job.has_a_worktree):
                jobs.forget(self._repo, job)
        return sorted(found, key=lambda pair: pair[1].work.active_at)

    def _stop_cancelled(self, job: Job) -> None:
        self.agents.pop(job.task).stop()
        self._say(f"{job.task} is cancelled, so its agent is stopped")
        if job.is_prepared and os.path.isdir(job.folder):
            sitting.leave(Workspace.open(job.folder), has_finished=False)
        jobs.save(self._repo, job._replace(is_running=False))
        self._stir()

    def _go_on_with(
        self, state: State, own: list[tuple[Job, WorkRow]], may_build_on: list[Work]
    ) -> list[WorkRow]:
        """Returns the work that is ready to land."""
        to_land = []
        for job, row in own:
            if job.task in self.agents or not (free := self._past_its_bound(state, job)):
                continue
            action, why = planning.next_step(free, row, may_build_on)
            if action == planning.LAND:
                to_land.append(row)
            elif action == planning.ASK:
                call = tasks.ask_for_more.call(job.task, job.session, job.starts, why)
                asked = self._workspace.write(call).data["id"]
                jobs.save(self._repo, free._replace(question=asked))
                self._say(
                    f"{job.task} is unfinished after {job.starts} starts, so {asked} asks you"
                )
            elif action == planning.START and len(self.agents) < self._settings.places:
                self._start(free, why)
        return to_land

    def _past_its_bound(self, state: State, job: Job) -> Job | None:
        """None while a human has not said to go on. A question that has expired is asked again."""
        if not job.question:
            return job
        answer = state[CLOSED_DECISIONS].get(job.question)
        is_refused = answer and answer.answer and answer.answer != YES
        if is_refused:
            name = shell_words(job.task)
            step = f"`brain task cancel {name}` ends it, or `brain task close {name}` as done"
            self.problems[job.task] = f"{job.question} said not to go on; {step}"
        if state[OPEN_DECISIONS].get(job.question) or is_refused:
            return None
        is_allowed = answer and counts(answer, self._workspace.signers)
        allowed_from = job.starts - 1 if is_allowed else job.allowed_from
        return jobs.save(self._repo, job._replace(question="", allowed_from=allowed_from))

    def _take_more(self, state: State) -> None:
        workspace, repo, backlog = self._workspace, self._repo, Backlog(state)
        if (places := self._settings.places - len(self.agents)) <= 0:
            return
        target = workspace.upstream.tip()

        @cache
        def is_held_file(path: str) -> bool:
            is_file = repo.objects.file(target, path)
            return bool(is_file) and not is_free(repo, workspace.policy, target, path)

        def named(text: str) -> set[str]:
            return planning.files_named(text, is_held_file)

        def may_take(task: Task) -> bool:
            if backlog.standing(task).state != OPEN:
                return False
            why = why_not(workspace, state, task, is_shared=self._settings.is_shared)
            self.problems |= {task.task: why} if why else {}
            return not why

        running = filter(None, (jobs.load(repo, name) for name in self.agents))
        busy = {path for job in running for path in named(job.text)}
        takeable = filter(may_take, backlog.open_tasks())
        for task in planning.choose(takeable, places, busy, lambda task: named(task.text)):
            self._take(task)

    def _take(self, task: Task) -> None:
        """The job is written first, so that a task which this clone has taken always has one."""
        workspace, repo = self._workspace, self._repo
        words = re.findall("[a-z0-9]+", unaccented(task.text[:200]))
        branch = "-".join([f"task/{task.task}", *words])[:50].rstrip("-")
        # Right beside the clone, or a remote with a relative path would not be found from it.
        folder = f"{repo.common_dir.removesuffix('/.git').removesuffix('.git')}.{task.task}"
        session = f"sess-{task.task}-{os.urandom(3).hex()}"
        job = jobs.load(repo, task.task) or Job(task.task, task.text, branch, folder, session)
        job = jobs.save(repo, job._replace(starts=0, allowed_from=0, trouble="", question=""))
        work = Tip(workspace.identity.clone, job.branch, "")
        try:
            workspace.write(tasks.take.call([task.task], work, job.session))
        except Refused:  # another clone was faster
            self._has_more, self._synced_at = True, 0.0
            return
        except Unreachable as outage:
            self.problems[task.task] = str(outage)
            self._has_more = self._failed_again(task.task)
            return
        self._start(job, "it is new")

    def _start(self, job: Job, why: str) -> None:
        agent, log = self._settings.agent, jobs.log_of(self._repo, job.task)
        arguments = [job.task, str(self._settings.timeout), agent.client, agent.command]
        self.agents[job.task] = Child("brain.running.job_process", arguments, self._folder, log)
        self.problems.pop(job.task, None)
        self._say(
            f"{job.task} is resumed: {why}" if job.starts else f"{job.task} starts, on {job.branch}"
        )
        self._stir()

    def _land(self, ready: list[WorkRow]) -> None:
        """The same branches are not offered to the same target again."""
        attempt = (self._workspace.upstream.tip(), sorted(row.work.tip for row in ready))
        if attempt not in self._tried:
            self._tried = [*self._tried[-20:], attempt]
            names = [f"refs/heads/{row.work.branch}" for row in ready]
            log = jobs.log_of(self._repo, "landing")
            self.landing = Child("brain", ["land", "--json", *names], self._folder, log)

    def _reap(self) -> None:
        for name, child in list(self.agents.items()):
            has_ended = child.code is not None
            for line in child.new_lines():
                self._say(f"{name} {line}")
            if has_ended:
                self.agents.pop(name).stop()
                self._stir()
        if self.landing and self.landing.code is not None:
            said, code = self.landing.report(), self.landing.code
            self.landing.stop()
            self.landing = None
            self._note_landing(said, code)
            self._stir()

    def _note_landing(self, said: Json, code: int) -> None:
        if landed := field(said, "landed", list):
            self._failures.clear()
            self._say(f"Landed {listed(landed, 20)}")
        for each in field(said, "failed", list):
            self._say(f"{each['branch']} did not land, since {each['reason']}")
        for each in field(said, "pending", list):
            self._say(f"{each['branch']} waits in {each['url']}")
        if error := field(said, "error", dict):
            self._say(f"The landing stopped: {error['message']}. {error['hint']}")
        if code not in (0, 1, 2) and self._failed_again("landing"):
            self._tried.pop()

    def _failed_again(self, what: str) -> bool:
        """Whether it is worth another try."""
        self._failures[what] += 1
        return self._failures[what] < _MOST_TRIES

    def _stir(self) -> None:
        self._stirred_at = time.monotonic()

    def _is_time_to_sync(self) -> bool:
        """Less and less often, the longer nothing has happened. A sync pushes only news."""
        now = time.monotonic()
        is_full = len(self.agents) >= self._settings.places
        pause = (
            background.FETCH_EVERY if is_full else max((now - self._stirred_at) / 3, _SOONEST_SYNC)
        )
        return not self._synced_at or now > self._synced_at + min(pause, background.FETCH_EVERY)

    def _wait(self) -> None:
        """Until a child ends, it is time to sync, or this clone's ledger moves, as by an answer."""
        known, look_at = self._workspace.ledger.refs.confirmed(), time.monotonic() + 1
        while not self._is_time_to_sync():
            for name, child in self.agents.items():
                for line in child.new_lines():
                    self._say(f"{name} {line}")
            if any(c.code is not None for c in filter(None, [*self.agents.values(), self.landing])):
                return
            if time.monotonic() > look_at:
                look_at = time.monotonic() + 1
                if self._workspace.ledger.refs.confirmed() != known:
                    return
            time.sleep(_GLANCE)
