"""What needs a human, each with the whole command that ends it. It lasts as long as its cause."""

from collections.abc import Iterator, Sequence

from typing_extensions import TypedDict

from brain.claims.model import WAITING, find_session
from brain.claims.overview import READY, LateCollision, WorkRow
from brain.claims.waits import name_for
from brain.claims.work import Work
from brain.commands.support.report import Block
from brain.commands.support.work import WorkJson
from brain.core.text import listed, one_line, pathspecs, shell_words
from brain.supervisor.model import CONFLICTS
from brain.work import worktrees
from brain.workspace.workspace import Workspace


class AlarmJson(TypedDict):
    kind: str
    """`gone`, `collision`, `conflict` or `silent`."""
    message: str
    advice: str
    next: str
    run_in: str | None
    """Where, unless that is any checkout of this clone."""


class Alarms:
    def __init__(self, workspace: Workspace, rows: Sequence[WorkRow], shown: Sequence[WorkJson]):
        self._workspace, self._state = workspace, workspace.ledger.read()
        self._rows = list(zip(rows, shown, strict=True))

    def all(
        self, collisions: Sequence[LateCollision], silent: Sequence[str], landing: Sequence[str]
    ) -> list[AlarmJson]:
        on_their_way = {row.work.session for row, _ in self._rows if row.work.branch in landing}
        gone = {name: alarm for name, alarm in self._gone(silent) if name not in on_their_way}
        quiet = (self._silent(session) for session in silent if session not in gone)
        return [*gone.values(), *map(self._collision, collisions), *self._conflicts(), *quiet]

    def _gone(self, silent: Sequence[str]) -> Iterator[tuple[str, AlarmJson]]:
        """A holder that waits itself is no cause: the one ahead of it is."""
        waiters: dict[str, list[str]] = {}
        for row, _ in self._rows:
            for claim in (each for each in row.waits_for if each.state != WAITING):
                waiters.setdefault(claim.session, []).append(row.work.branch or row.work.session)
        for session, names in waiters.items():
            own = [(row, shown) for row, shown in self._rows if row.work.session == session]
            is_gone = all(row.is_gone and row.state != WAITING for row, _ in own)
            if not (is_gone or session in silent):
                continue
            steps = (shown["next"] or "" for row, shown in own if row.state == READY)
            landing = next((step for step in steps if step.startswith("brain land")), "")
            advice = "Land its work" if landing else "Free its claims; its work stays where it is"
            step = landing or f"brain release --now --session {shell_words(session)}"
            message = (
                f"{listed(dict.fromkeys(names))} waits for {self._name(session)}, which is gone"
            )
            yield session, _alarm("gone", message, advice, step)

    def _silent(self, session: str) -> AlarmJson:
        message = f"{self._name(session)} holds work, and has not been heard of for too long"
        step = f"brain release --session {shell_words(session)}"
        return _alarm("silent", message, "If it is gone, free that", step)

    def _collision(self, collision: LateCollision) -> AlarmJson:
        late, upstream = collision.late, self._workspace.upstream
        work = next((row.work for row, _ in self._rows if row.work.session == late.session), None)
        git, run_in = self._git_for(work or Work(late.clone, "", late.worktree, late.session))
        path = pathspecs(late.footprints[0].path if late.footprints else late.scope)
        if any(not lines.commit for each in late.footprints for lines in each.lines):
            step = f"{git} stash push --include-untracked -- {path}"
        else:
            target = (work and work.target) or upstream.branch
            base = shell_words(f"{upstream.remote_name}/{target}...HEAD".lstrip("/"))
            step = f"{git} restore --source={base} --staged --worktree -- {path}"
            step += f" && {git} commit --message 'Give way to earlier work' -- {path}"
            if work and (work.seen or work.sent) and (remote := upstream.remote_name):
                step += f" && {git} push {shell_words(remote, f'HEAD:{work.remote_branch}')}"
        message = (
            f"{late.scope}, {collision.lines}: {self._name(late.session)} changed what "
            f"{self._name(collision.first.session)} had changed first, and lands second"
        )
        advice = "Land the first; or put the later change to that file aside, where git keeps it"
        return _alarm("collision", message, advice, f"{step} && {git} brain sync", run_in)

    def _conflicts(self) -> Iterator[AlarmJson]:
        """The supervisor saw these at its last pass. One side may since have moved on."""
        by_branch = {row.work.remote_branch: row.work for row, _ in self._rows if row.work.tip}
        for conflict in sorted(self._state[CONFLICTS].values()):
            message = f"{' and '.join(conflict.branches)} will conflict in {listed(conflict.files)}"
            works = [by_branch[name] for name in conflict.branches if name in by_branch]
            others = set(conflict.branches) - {self._workspace.upstream.branch}
            if conflict.can_combine or not works or len(works) < len(others):
                continue
            *earlier, later = sorted(works, key=lambda work: work.clone == self._clone)
            if any(a.key in b.builds_on for a in works for b in works):
                continue
            git, run_in = self._git_for(later)
            step = " ".join(
                [git, "brain catch-up", *(shell_words(name_for(later, e)) for e in earlier)]
            )
            advice = "Bring one into the other, resolve what it reports, and push"
            yield _alarm("conflict", message, advice, step, run_in)

    @property
    def _clone(self) -> str:
        return self._workspace.identity.clone

    def _git_for(self, work: Work) -> tuple[str, str | None]:
        if folder := worktrees.folder_of(self._workspace.repo, work.worktree):
            return f"git -C {shell_words(folder)}", None
        session = find_session(self._state, work.session)
        clone = f", in the clone {session.instance}" if session else ""
        return "git", f"the checkout of {work.branch or work.session}{clone}"

    def _name(self, session: str) -> str:
        found = find_session(self._state, session)
        return f"{found.branch} ({session})" if found and found.branch else session


def alarm_lines(alarms: Sequence[AlarmJson]) -> list[Block]:
    lines: list[Block] = ["", "Needs a human"] if alarms else []
    for each in alarms:
        where = f", in {each['run_in']}" if each["run_in"] else ""
        lines += [
            one_line(f"- {each['message']}."),
            one_line(f"  {each['advice']}{where}: `{each['next']}`"),
        ]
    return lines


def _alarm(kind: str, message: str, advice: str, step: str, run_in: str | None = None) -> AlarmJson:
    return AlarmJson(kind=kind, message=message, advice=advice, next=step, run_in=run_in)
