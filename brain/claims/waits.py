"""How each wait stands, and who can go on. A stop is a pause.

- What was in the way is held, then committed where the waiter can get it, and then free.
- A waiter goes on once all is free. It may build on what is committed, and must where the holder
  has finished on top of the waiter's own commits.
- If some wait for each other, the later builds on the earlier, which first commits if it has not.
"""

from collections.abc import Iterator
from typing import NamedTuple

from brain.claims.cycles import find_cycles
from brain.claims.footprints import Lines
from brain.claims.model import CLAIMS, LANDING, SESSIONS, SHARED, Claim
from brain.claims.work import WORK, Wait, Work, branch_of
from brain.core.lines import meet
from brain.core.text import listed, shell_words
from brain.ledger.state import State

HELD, COMMITTED, FREE = range(3)
_THEN = "and then make the change that was stopped."


class Awaited(NamedTuple):
    wait: Wait
    stage: int
    claim: Claim | None = None
    holder: Work | None = None
    turn: int = 0


class Pause(NamedTuple):
    work: Work
    awaited: list[Awaited]
    builds_on: tuple[Work, ...] = ()
    """The work that it is to catch up with, since waiting for that to land would never end."""
    commits_for: str = ""
    """A branch that waits for its uncommitted lines, while it waits for that branch."""

    @property
    def is_free(self) -> bool:
        return all(each.stage == FREE for each in self.awaited)

    @property
    def can_go_on(self) -> bool:
        return self.is_free or bool(self.builds_on or self.commits_for)

    def building_on(self, holders: list[Work]) -> "Pause":
        """If those are all that it still waits for, and all have committed."""
        left = [each for each in self.awaited if each.stage != FREE]
        if all(each.stage == COMMITTED and each.holder in holders for each in left):
            keys = {each.holder.key: each.holder for each in left if each.holder}
            return self._replace(builds_on=tuple(keys.values()))
        return self


def pauses(state: State, now: float) -> dict[str, Pause]:
    """By key, for all work that waits."""
    works = [work for work in state[WORK].values() if work.waits]
    found = {}
    for work in works:
        pause = Pause(work, [_awaited(state, work, wait, now) for wait in work.waits])
        holders = (each.holder for each in pause.awaited if each.holder)
        stacked = [
            each
            for each in holders
            if work.builds_on.get(each.key) == each.tip
            or (work.key in each.builds_on and not state[SESSIONS].get(each.session))
        ]
        found[work.key] = pause.building_on(stacked)
    edges = {
        key: {each.wait.holder for each in pause.awaited if each.stage != FREE}
        for key, pause in found.items()
        if not pause.can_go_on
    }
    for cycle in find_cycles(edges):
        _break(found, cycle)
    return found


def what_is_left(pause: Pause) -> Iterator[str]:
    """In sentences for its agent."""
    if pause.commits_for:
        yield committing_step(pause.commits_for)
    if free := [each.wait.scope for each in pause.awaited if each.stage == FREE]:
        yield catching_up_step(listed(free))
    for holder in pause.builds_on:
        yield building_step(pause.work, holder, _scopes_of(pause, holder.key))
    chosen = {holder.key for holder in pause.builds_on}
    for key in dict.fromkeys(e.wait.holder for e in pause.awaited if e.stage != FREE):
        if key not in chosen:
            yield f"You still wait for {branch_of(key)} in {_scopes_of(pause, key)}."


def committing_step(other: str) -> str:
    return (
        f"You and {other} wait for each other. Commit what you have, and push it if that is on "
        "another machine, so that it can build on yours."
    )


def catching_up_step(scopes: str) -> str:
    return f"What you waited for in {scopes} is free. Run `brain catch-up`, {_THEN}"


def building_step(waiter: Work, holder: Work, scopes: str) -> str:
    step = f"`brain catch-up {shell_words(name_for(waiter, holder))}`"
    return f"{holder.branch} has committed what you wait for in {scopes}. Run {step}, {_THEN}"


def name_for(waiter: Work, holder: Work) -> str:
    """As the waiter's clone names that branch, whatever it calls its remote."""
    return holder.branch if holder.clone == waiter.clone else holder.remote_branch


def _scopes_of(pause: Pause, holder: str) -> str:
    return listed(
        e.wait.scope for e in pause.awaited if e.wait.holder == holder and e.stage != FREE
    )


def _break(found: dict[str, Pause], cycle: list[str]) -> None:
    """At the link that needs no commit first, and else at the one behind the earliest lines."""
    links = [
        (waiter, [e for e in found[waiter].awaited if e.wait.holder == holder and e.stage != FREE])
        for waiter, holder in zip(cycle, [*cycle[1:], cycle[0]], strict=True)
    ]
    waiter, awaited = min(
        links,
        key=lambda link: (any(e.stage == HELD for e in link[1]), min(e.turn for e in link[1])),
    )
    holder = found[awaited[0].wait.holder]
    if all(each.stage == COMMITTED for each in awaited):
        found[waiter] = found[waiter]._replace(builds_on=(holder.work,))
    else:
        found[holder.work.key] = holder._replace(commits_for=branch_of(waiter))


def _awaited(state: State, waiter: Work, wait: Wait, now: float) -> Awaited:
    claim, holder = state[CLAIMS].get(wait.claim), state[WORK].get(wait.holder)
    is_pushed = holder and holder.tip in (holder.sent, holder.seen)
    is_at_hand = bool(holder and holder.tip and (holder.clone == waiter.clone or is_pushed))
    if wait.claim == wait.holder:  # a reviewer's lines, which no claim holds
        return Awaited(wait, COMMITTED if holder and holder.tip else FREE, None, holder)
    if not (claim and claim.blocks_at(now, False)) or (holder and holder.is_cancelled):
        return Awaited(wait, FREE)
    if claim.access != SHARED:
        is_committed = claim.state_at(now) == LANDING and is_at_hand
        return Awaited(wait, COMMITTED if is_committed else HELD, claim, holder)
    spans = [Lines(*span) for span in wait.spans]
    lines = [
        each
        for footprint in claim.footprints_at(now)
        for each in footprint.lines
        if footprint.base != wait.base or not spans or any(meet(each, span) for span in spans)
    ]
    stage = COMMITTED if is_at_hand and all(each.commit for each in lines) else HELD
    turn = min((each.turn for each in lines), default=0)
    return Awaited(wait, stage, claim, holder, turn) if lines else Awaited(wait, FREE)
