"""The other agents in a clone, and which of its unfinished work is theirs."""

from collections.abc import Iterable
from functools import cached_property

from brain.agents import marks
from brain.agents.marks import Authorship, Stroke
from brain.claims.work import WORK
from brain.git.repository import Repository
from brain.work import worktrees
from brain.workspace.attendance import Agent, agents_in, is_there
from brain.workspace.workspace import Workspace


class Owners:
    """Tells the others' lines from this agent's own. Lines that neither wrote are nobody's."""

    def __init__(self, theirs: Iterable[Stroke], own: Iterable[Stroke], *, are_all_theirs: bool):
        self._theirs, self._own = Authorship.of(theirs), Authorship.of(own)
        self._are_all_theirs = are_all_theirs

    def may_have(self, path: str) -> bool:
        return self._are_all_theirs or path in self._theirs.wrote

    def is_own(self, path: str) -> bool:
        return path in self._own.wrote

    def lines_in(self, change: Stroke) -> tuple[set[int], set[int]]:
        """Of those that it adds and removes, the others'."""
        path = change.path
        wrote = set(change.wrote) - self._own.wrote.get(path, set())
        removed = set(change.removed) - self._own.removed.get(path, set())
        if self._are_all_theirs:
            return wrote, removed
        theirs = self._theirs.wrote.get(path, set()), self._theirs.removed.get(path, set())
        return wrote & theirs[0], removed & theirs[1]

    def have_a_part_in(self, change: Stroke, present: Iterable[int] | None = None) -> bool:
        """With the lines `present` in the file, also where a formatter has rewritten theirs."""
        path, own = change.path, self._own
        is_theirs_whole = self._are_all_theirs or self._theirs.has_no_lines_in(path)
        if any(self.lines_in(change)) or (is_theirs_whole and not self.is_own(path)):
            return True
        if present is None or not self.may_have(path):
            return False
        gone = self._theirs.removed.get(path, set()) | own.removed.get(path, set())
        has_vanished = self._theirs.wrote.get(path, set()).difference(present, gone, change.removed)
        return bool(has_vanished and set(change.wrote) - own.wrote.get(path, set()))


class Company:
    def __init__(self, workspace: Workspace, agent: Agent) -> None:
        self.workspace = workspace
        self._records = {each: agents_in(each) for each in workspace.repo.git_dirs()}
        own = (
            each for agents in self._records.values() for each in agents if each.key == agent.key
        )
        self.agent = next(own, agent)

    @cached_property
    def places(self) -> list[Repository]:
        """The worktrees that another agent needs."""
        needed = (each for each in self._records if self.others_in(each) or each in self._paused)
        return list(filter(None, (worktrees.at(self.workspace.repo, each) for each in needed)))

    def others_in(self, git_dir: str) -> list[Agent]:
        """Not those whose shell has only passed through."""

        def is_other(agent: Agent) -> bool:
            is_left_behind = self.home_of(agent) == git_dir != self.home_of(self.agent)
            is_parent = agent.id == self.agent.id and agent.key != self.agent.key
            return self.agent.is_apart_from(agent) or (is_parent and is_left_behind)

        def works_there(agent: Agent) -> bool:
            latest = max(self._records, key=agent.last_seen)
            return git_dir in (self.home_of(agent), latest) or bool(marks.of(git_dir, agent))

        ttl, others = self.workspace.policy.claim_ttl, filter(is_other, self._records[git_dir])
        return [each for each in others if works_there(each) and is_there(each, git_dir, ttl)]

    def home_of(self, agent: Agent) -> str:
        """The git folder of the worktree in which it arrived first."""
        records = ((git_dir, each) for git_dir, found in self._records.items() for each in found)
        visits = [(each.arrived_at, git_dir) for git_dir, each in records if each.key == agent.key]
        return min(visits)[1] if visits else ""

    def is_visiting(self, git_dir: str) -> bool:
        is_needed = bool(self.others_in(git_dir)) or git_dir in self._paused
        return is_needed and git_dir != self.home_of(self.agent)

    def owners_in(self, git_dir: str) -> Owners:
        theirs = (mark for each in self.others_in(git_dir) for mark in marks.of(git_dir, each))
        return Owners(theirs, self._own_marks([git_dir]), are_all_theirs=self.is_visiting(git_dir))

    def owners_anywhere(self) -> Owners:
        theirs = (m for d in self._records for a in self.others_in(d) for m in marks.of(d, a))
        return Owners(theirs, self._own_marks(self._records), are_all_theirs=False)

    def _own_marks(self, git_dirs: Iterable[str]) -> list[Stroke]:
        return [mark for git_dir in git_dirs for mark in marks.of(git_dir, self.agent)]

    @cached_property
    def _paused(self) -> set[str]:
        """An agent whose work waits has quit only for now."""
        if not (elsewhere := self._records.keys() - {self.home_of(self.agent)}):
            return set()
        waiting = {w.worktree for w in self.workspace.ledger.read()[WORK].values() if w.waits}
        return {git_dir for git_dir in elsewhere if worktrees.id_of(git_dir) in waiting - {""}}
