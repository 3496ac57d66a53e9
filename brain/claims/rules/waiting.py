"""Keeping waits, and telling each waiter when it can go on. `claims/waits.py` says when that is."""

from collections.abc import Sequence

from brain.claims import waits
from brain.claims.model import WAITING, Claim
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.rule import rule
from brain.claims.teamwork import ABOUT_A_WAIT
from brain.claims.work import DETACHED, Wait, Work, work_key
from brain.core.records import Json

_MOST_WAITS = 20
_ASKED_TO_COMMIT = -1
"""In place of a stage that was told."""


def begin(edit: LedgerEdit, new_waits: Sequence[Wait]) -> None:
    _add(edit, _own_work(edit)._replace(session=edit.caller.session), new_waits)


@rule("wait-over", is_frequent=True)
def end_waits(edit: LedgerEdit, claims: Sequence[str]) -> Json:
    work = _own_work(edit)
    if any(each.claim in claims for each in work.waits):
        kept = tuple(each for each in work.waits if each.claim not in claims)
        edit.works.put(work.key, work._replace(waits=kept))
    return {}


def outlive(edit: LedgerEdit, queued: Sequence[Claim]) -> None:
    """An agent that has quit can hold nothing, so its places in the queue become waits."""
    for claim in queued:
        key = work_key(claim.clone, claim.branch or DETACHED, claim.worktree)
        own = Work(claim.clone, claim.branch or DETACHED, claim.worktree, target=edit.caller.target)
        work = (edit.works.get(key) or own)._replace(session=claim.session)
        known = {each.claim for each in work.waits}
        new = [wait_for(c, claim.behind) for c in edit.blockers([claim]) if c.id not in known]
        _add(edit, work, new)


def wait_for(claim: Claim, turns: Sequence[int] = ()) -> Wait:
    """For its lines that have those turns, or for all that it holds."""
    for footprint in claim.footprints:
        if spans := tuple((e.start, e.end) for e in footprint.lines if e.turn in turns):
            return Wait(claim.id, claim.scope, footprint.work, footprint.base, spans)
    made_on = work_key(claim.clone, claim.branch or DETACHED, claim.worktree)
    works = (*claim.works, *(each.work for each in claim.footprints), made_on)
    return Wait(claim.id, claim.scope, works[0])


def give_up(
    edit: LedgerEdit, session: str, scopes: Sequence[str] = (), worktree: str = ""
) -> list[str]:
    """Those waits of the session or the worktree, or all. Returns what they were for."""
    ended = []
    for work in edit.works.values():
        if work.waits and (work.session == session or work.worktree == worktree != ""):
            kept = tuple(each for each in work.waits if scopes and each.scope not in scopes)
            ended += [each.scope for each in work.waits if each not in kept]
            edit.works.put(work.key, work._replace(waits=kept))
    return ended


def tell_waiters(edit: LedgerEdit) -> None:
    for pause in waits.pauses(edit.state, edit.now).values():
        work = pause.work
        told = [_after_telling(edit, work, each) for each in pause.awaited]
        if pause.commits_for and not all(each.told for each in told):
            _tell(edit, work, waits.committing_step(pause.commits_for))
            told = [each._replace(told=each.told or _ASKED_TO_COMMIT) for each in told]
        edit.works.put(work.key, work._replace(waits=tuple(told)))


def _after_telling(edit: LedgerEdit, work: Work, awaited: waits.Awaited) -> Wait:
    known, stage, _, holder, _ = awaited
    if stage <= max(known.told, waits.HELD):
        return known
    if holder and stage == waits.COMMITTED:
        _tell(edit, work, waits.building_step(work, holder, known.scope))
        return known._replace(told=stage, commit=holder.tip)
    queued = (c.scope for c in edit.claims_of(work.session) if c.state == WAITING)
    if known.scope not in queued:  # or the grant tells it
        _tell(edit, work, waits.catching_up_step(known.scope))
    return known._replace(told=stage)


def _tell(edit: LedgerEdit, work: Work, message: str) -> None:
    if edit.sessions.get(work.session):  # one that comes back is told how things stand by then
        edit.signal("INFO", work.session, message, details={ABOUT_A_WAIT: True})


def _own_work(edit: LedgerEdit) -> Work:
    caller = edit.caller
    own = Work(caller.clone, caller.branch or DETACHED, caller.worktree, target=caller.target)
    return edit.works.get(own.key) or own


def _add(edit: LedgerEdit, work: Work, new: Sequence[Wait]) -> None:
    by_claim = {each.claim: each for each in work.waits}
    for each in new:
        if (known := by_claim.get(each.claim)) and known.base == each.base:
            each = each._replace(spans=tuple(dict.fromkeys(known.spans + each.spans)))
        by_claim[each.claim] = each._replace(since=known.since if known else edit.now)
    if new:
        kept = tuple(by_claim.values())[-_MOST_WAITS:]
        edit.works.put(work.key, work._replace(waits=kept, active_at=edit.now))
