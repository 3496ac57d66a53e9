"""Following work: what it gains, where it is pushed, and its end.

- A claim that was let go, or that an edit made, ends with the last of its work.
- A record lasts while a claim points to it or its session is live, and for 72 hours after its last
  commit. One with uncommitted changes, a wait or a task lasts until those are gone, or for 30
  days, since its clone may be gone itself.
- A task is done when its work lands, and is open again if that is abandoned.
- Abandoned work is remembered for 30 days, since another branch may carry it.
"""

from collections.abc import Sequence

from brain.claims.model import CLAIMS, LANDING, SHARED, WAITING, Claim
from brain.claims.rules.edit import LedgerEdit
from brain.claims.tasks import DONE, OPEN_TASKS, PAST_TASKS
from brain.claims.teamwork import LAST_LANDING, MARKS, Mark
from brain.claims.work import (
    ABANDONED,
    ABANDONED_WORK,
    FINISHED_WORK,
    LANDED,
    LANDING_LIMIT,
    MOVED,
    UNDONE,
    Failure,
    Finish,
    Progress,
    Sighting,
    Tip,
    Work,
    work_key,
)
from brain.core.times import DAY

_MOST_TIPS = 8
_REMEMBERED_FOR = 30 * DAY


def move(edit: LedgerEdit, tip: Tip, session: str) -> Work:
    """Its own clone says where the branch is, and takes over one that had no session."""
    work = edit.works.get(tip.key) or _adopted(edit, tip)
    if tip.tip != work.tip:
        not_its_own = ("", tip.tip, *work.builds_on.values())
        earlier = (each for each in (work.tip, *work.earlier) if each not in not_its_own)
        work = work._replace(builds_on={**work.builds_on, **_lenders(edit, work, tip)})
        work = work._replace(tip=tip.tip, earlier=tuple(earlier)[:_MOST_TIPS], squashed_in="")
        work = work._replace(active_at=edit.now, handed_back=Failure())
        work = _with_unstarted_tasks(edit, work, tip.worktree)
        if not edit.transaction.preview:
            _unstack_waiters(edit, work)
    edit.works.put(tip.key, work := work._replace(session=session, worktree=tip.worktree))
    return work


def is_current(edit: LedgerEdit, tip: Tip) -> bool:
    work = edit.works.get(tip.key)
    return work is None or work.tip in (tip.tip, "")


def record_progress(edit: LedgerEdit, reports: Sequence[Progress]) -> None:
    over: list[Claim] = []
    abandoned: list[Claim] = []
    still_held, freed = [], []
    for report in reports:
        if (claim := edit.claim(report.claim)) is None:
            continue
        updated = _updated(edit, claim, report)
        is_landed = bool(report.landed_at and claim.works and not updated.works)
        if is_landed:
            edit.state[MARKS].put(LAST_LANDING, Mark(edit.now, report.landed_at))
        if claim.access == SHARED:
            is_spent = claim.automatic and not updated.footprints
        elif is_spent := is_landed and claim.automatic and not report.is_in_use:
            freed += [] if claim.is_landing(edit.now) else [claim]
        if is_spent or (claim.is_landing(edit.now) and not updated.works):
            (abandoned if report.is_abandoned else over).append(claim)
            if is_spent or claim.state == LANDING:
                edit.remove(claim)
                continue
        elif is_landed and claim.access != SHARED:
            updated = updated._replace(has_landed=True)
            still_held += [] if claim.automatic else [claim]
        edit.put(updated)
    edit.log_claims("landed", "{session} has nothing left to land in {scopes}", over)
    edit.log_claims("released", "The branch of {session} was deleted, freeing {scopes}", abandoned)
    edit.tell_holders(abandoned, "The branch of {session} is gone, which freed {scopes}.")
    edit.tell_holders(freed, "Your work in {scopes} has landed. Your next edit claims it again.")
    edit.tell_holders(still_held, "Your work in {scopes} has landed. If done, `brain release`.")


def record_sighting(edit: LedgerEdit, seen: Sighting) -> None:
    work = edit.works.get(seen.work.key)
    if not (work or seen.work.clone or seen.end or _has_a_session(edit, seen.work.branch)):
        work = Work("", seen.work.branch, target=edit.caller.target)
    if work is None:
        return
    if seen.moved_to and work.tip == seen.work.tip:
        work = move(edit, seen.work._replace(tip=seen.moved_to), work.session)
    if seen.sent:
        edit.works.delete(work_key("", seen.pushed_as))
        work = work._replace(
            seen=work.seen if seen.pushed_as == work.remote_branch else "",
            pushed_as="" if seen.pushed_as == work.branch else seen.pushed_as,
            sent=seen.sent,
            was_tracking=seen.was_tracking,
        )
    if seen.seen and seen.seen != work.seen:
        work = _seen_at(edit, work, seen)
    if seen.squashed_in and work.tip == seen.work.tip:
        work = work._replace(squashed_in=seen.squashed_in)
    edit.works.put(work.key, work)
    if seen.end and work.tip == seen.work.tip:
        _end(edit, work, seen.end)


def forget_what_is_over(edit: LedgerEdit) -> None:
    claimed = {key for claim in edit.state[CLAIMS].values() for key in claim.works}
    for key, work in edit.works.items():
        is_unfinished = work.is_dirty or work.waits or work.tasks
        kept_for = _REMEMBERED_FOR if is_unfinished else LANDING_LIMIT if work.tip else 0
        is_recent = edit.now < work.active_at + kept_for
        if not (is_recent or key in claimed or edit.sessions.get(work.session)):
            edit.works.delete(key)
    for key, finish in edit.state[FINISHED_WORK].items():
        if edit.now > finish.at + LANDING_LIMIT and not edit.works.get(key):
            edit.state[FINISHED_WORK].delete(key)
    for key, work in edit.state[ABANDONED_WORK].items():
        if edit.now > work.active_at + _REMEMBERED_FOR:
            edit.state[ABANDONED_WORK].delete(key)


def _updated(edit: LedgerEdit, claim: Claim, report: Progress) -> Claim:
    gone = {tip.key for tip in report.gone if is_current(edit, tip)}
    added = [move(edit, tip, claim.session).key for tip in report.added]
    if claim.access == SHARED:
        return claim.with_footprints(
            each.keeping(lambda lines: not lines.commit) if each.work in gone else each
            for each in claim.footprints
        )
    kept = (key for key in claim.works if key not in gone)
    return claim._replace(works=tuple(dict.fromkeys([*kept, *added])))


def _seen_at(edit: LedgerEdit, work: Work, seen: Sighting) -> Work:
    work = work._replace(seen=seen.seen, fork=seen.fork or work.fork)
    if seen.is_added_to:
        turns = [*work.turns.items()][-_MOST_TIPS:]
        turn = work.turns.get(seen.seen) or edit.next_turn()
        work = work._replace(turns=dict([*turns, (seen.seen, turn)]), handed_back=Failure())
    if not work.clone:
        active_at = min(seen.committed_at, edit.now)
        return work._replace(tip=seen.seen, ranges=seen.ranges, active_at=active_at)
    if seen.is_added_to:
        name = work.remote_branch
        message = f"Someone has added to your work on {name}. Pull it, if you have not yet."
        edit.signal("INFO", edit.address_of(work.session), message, details={"branch": name})
    return work


def _end(edit: LedgerEdit, work: Work, how: str) -> None:
    if how == ABANDONED:
        edit.state[ABANDONED_WORK].put(work.tip, work._replace(active_at=edit.now))
    else:
        finish = Finish(
            edit.now, tuple(dict.fromkeys(filter(None, (*work.own_tips[:1], work.seen))))
        )
        pushed = [work_key("", work.remote_branch)] if work.seen or work.sent else []
        for key in (*pushed, *([work.key] if how == LANDED else [])):
            edit.state[FINISHED_WORK].put(key, finish)
    rest = Work(work.clone, work.branch, work.worktree, work.session, work.target)
    rest = rest._replace(is_dirty=work.is_dirty, active_at=work.active_at)
    if how in (LANDED, UNDONE):
        begun = work.tasks.items() if work.has_committed and how == LANDED else ()
        done = [name for name, start in begun if start not in work.own_tips[:1]]
        for name in done:
            end_task(edit, name, DONE, work)
        left = {name: "" for name in work.tasks if name not in done}
        # Whoever lands it with its agent gone has taken it as it is.
        goes_on = edit.sessions.get(work.session) and not done
        rest = rest._replace(waits=work.waits if goes_on else (), tasks=left)
        rest = rest._replace(is_run=work.is_run and bool(left))
    elif how == MOVED:
        _pass_on(edit, work)
    edit.works.put(work.key, rest)


def end_task(edit: LedgerEdit, name: str, how: str, work: Work | None) -> None:
    from brain.decisions import rules as decision_rules  # each commit of an agent loads this file
    from brain.decisions.model import OPEN_DECISIONS, TASK, WITHDRAWN

    if task := edit.state[OPEN_TASKS].get(name):
        edit.state[OPEN_TASKS].delete(name)
        task = task._replace(ending=how, branch=work.branch if work else "")
        edit.state[PAST_TASKS].put(task.key, task._replace(session=work.session if work else ""))
        edit.log("task.ended", f"The task {name} is {how}", task=name, how=how)
        for decision in edit.state[OPEN_DECISIONS].values():
            if decision.kind == TASK and decision.about["task"] == name:
                decision_rules.close(edit.transaction, decision, WITHDRAWN)


def _lenders(edit: LedgerEdit, work: Work, tip: Tip) -> dict[str, str]:
    """A branch that is fast-forwarded to another's tip has made no commit."""
    others = (w for w in edit.works.values() if w.clone and w.worktree != tip.worktree)
    lenders = (w for w in others if w.tip == tip.tip and w.tip not in w.builds_on.values())
    is_new = tip.tip and tip.tip not in work.own_tips
    return {each.key: tip.tip for each in lenders if each.key != work.key} if is_new else {}


def _with_unstarted_tasks(edit: LedgerEdit, work: Work, worktree: str) -> Work:
    """An agent may take a task, and only then make the branch for it."""
    for other in edit.works.values() if work.tip and worktree else ():
        is_unstarted = other.tasks and set(other.tasks.values()) == {other.tip}
        if is_unstarted and other.worktree == worktree and other.key != work.key:
            edit.works.put(other.key, other._replace(tasks={}, is_run=False))
            work = work._replace(tasks={**work.tasks, **dict.fromkeys(other.tasks, "")})
            work = work._replace(is_run=other.is_run)
    return work


def _pass_on(edit: LedgerEdit, old: Work) -> None:
    """To the branch of its worktree that has its commits now."""
    heirs = (w for w in edit.works.values() if w.worktree == old.worktree and w.key != old.key)
    if (old.tasks or old.waits) and (heir := max(heirs, key=lambda w: w.active_at, default=None)):
        heir = heir._replace(tasks={**old.tasks, **heir.tasks}, waits=heir.waits + old.waits)
        edit.works.put(heir.key, heir._replace(is_run=old.is_run))


def _adopted(edit: LedgerEdit, tip: Tip) -> Work:
    pushed = edit.works.get(key := work_key("", tip.branch)) or Work("", tip.branch)
    edit.works.delete(key)
    return pushed._replace(clone=tip.clone, tip="", target=edit.caller.target, active_at=edit.now)


def _has_a_session(edit: LedgerEdit, branch: str) -> bool:
    return any(
        work.clone and work.tip and work.remote_branch == branch for work in edit.works.values()
    )


def _unstack_waiters(edit: LedgerEdit, work: Work) -> None:
    """They had all of this work when they asked, and no longer have."""
    for claim in edit.state[CLAIMS].values():
        if claim.state == WAITING and claim.stacked_on:
            below = filter(None, map(edit.claim, claim.stacked_on))
            edit.put(
                claim._replace(stacked_on=tuple(c.id for c in below if work.key not in c.works))
            )
