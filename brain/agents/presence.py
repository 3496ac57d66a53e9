"""The agent whose event this is, among those in its worktree."""

import contextlib
import json
import os
import time

from brain.agents import marks
from brain.agents.events import START, ClientEvent
from brain.core import files
from brain.core.records import to_json
from brain.git import adding
from brain.git.repository import Repository
from brain.work import notes
from brain.workspace.attendance import UNSAID, Agent, agents_in, read_agent
from brain.workspace.workspace import Workspace


class Presence:
    """Making one notes that the agent is here."""

    def __init__(self, workspace: Workspace, event: ClientEvent) -> None:
        self.workspace, self._git_dir = workspace, workspace.repo.git_dir
        agent, self._seen_at = Agent(event.agent, event.subagent), time.time()
        known = read_agent(agent.file(self._git_dir))
        agent = _with_process(known) if known else self._newcomer(agent, event)
        self._before = (agent.last_seen(self._git_dir), agent.head)
        last_event = event.moment and f"{event.kind} {event.moment}"
        self.is_repeat = bool(last_event) and last_event == agent.last_event
        self.agent = known or agent
        now = agent._replace(last_event=last_event, head=workspace.repo.head() or "")
        self._save(now if self.is_repeat else _idle(now), is_new=not known)

    def note_command_begun(self, script: str) -> None:
        if self.others():
            self._save(self.agent._replace(running=marks.words_in(script)))

    def note_command(self, script: str) -> None:
        """After a shell command: what it wrote is this agent's."""
        repo, (began, head) = self.workspace.repo, self._before
        if began:
            made = marks.made_since(repo, began, head, notes.load(repo).uncommitted)
            marks.note_command(self._git_dir, self.agent, marks.words_in(script), made)

    def note_visit(self, script: str, worktree: Repository) -> None:
        """The same, for another worktree that its command went into and left again."""
        began, head = self._before
        if began and (
            made := marks.made_since(worktree, began, head, adding.changed_paths(worktree))
        ):
            known = read_agent(file := self.agent.file(worktree.git_dir))
            visitor = known or self.agent._replace(arrived_at=time.time(), is_guest=True)
            files.write_atomically(file, json.dumps(to_json(visitor)).encode())
            marks.note_command(worktree.git_dir, visitor, marks.words_in(script), made)

    def note_using_stash(self) -> None:
        self._save(self.agent._replace(is_using_stash=True))

    def note_denied(self) -> None:
        """The edit that it has marked is not under way."""
        self._seen_at = time.time()
        self._save(_idle(self.agent))

    def note_own_process(self) -> None:
        """For a process that lasts as long as the agent, unlike a hook."""
        from brain.workspace import processes

        self._save(self.agent._replace(ancestors=(), process=processes.own()))

    def others(self) -> list[Agent]:
        """Some may have been killed: see `is_there`."""
        return [each for each in agents_in(self._git_dir) if each.key != self.agent.key]

    def has_company(self) -> bool:
        """Anywhere in the clone."""
        git_dirs = self.workspace.repo.git_dirs()
        return any(a.key != self.agent.key for each in git_dirs for a in agents_in(each))

    def note_heard(self, as_of: str) -> None:
        self._save(self.agent._replace(heard_as_of=as_of))

    def leave_unsaid(self, text: str) -> None:
        if text:
            files.write_atomically(self.agent.file(self._git_dir, UNSAID), os.fsencode(text))

    def take_unsaid(self) -> str:
        if text := files.read_line(file := self.agent.file(self._git_dir, UNSAID)):
            files.remove(file)
        return text

    def _newcomer(self, agent: Agent, event: ClientEvent) -> Agent:
        from brain.workspace import processes  # with psutil

        identity, starts = self.workspace.identity, event.kind == START
        is_owned = identity.has_left or any(not a.is_guest for a in agents_in(self._git_dir))
        identity.note_return()
        return agent._replace(
            arrived_at=time.time(),
            is_guest=bool(identity.session) and not (starts or is_owned),
            ancestors=processes.ancestors(),
            client=event.client,
            is_unannounced=event.may_be_unannounced and not starts,
        )

    def _save(self, agent: Agent, *, is_new: bool = False) -> None:
        """The file's date is that of the event."""
        is_changed, self.agent = is_new or agent != self.agent, agent
        file = agent.file(self._git_dir)
        with contextlib.suppress(OSError):  # whatever needs to write says so
            if is_changed:
                files.write_atomically(file, json.dumps(to_json(agent)).encode())
            os.utime(file, (self._seen_at, self._seen_at))


def _idle(agent: Agent) -> Agent:
    return agent._replace(is_using_stash=False, running=())


def _with_process(agent: Agent) -> Agent:
    if not agent.ancestors:
        return agent
    from brain.workspace import processes

    above = processes.ancestors()
    lasting = (p for p in above if any(processes.is_same(p, each) for each in agent.ancestors))
    return agent._replace(ancestors=(), process=next(lasting, ""))
