"""Recording the lines behind shared claims.

An edit has been let through long before the ledger hears of it, so nothing here refuses. Lines that
meet earlier ones get a later turn, and a file that someone holds exclusively is waited for.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from brain.claims.footprints import Footprint, Lines, with_turns
from brain.claims.model import HELD, LANDING, SHARED, WAITING, Claim, Session, find_session
from brain.claims.rules import placing
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.granting import grant
from brain.claims.rules.opening import open_session
from brain.claims.rules.placing import QUEUE, Foundations, Terms, Wanted
from brain.claims.rules.rule import rule
from brain.claims.rules.work import move
from brain.claims.teamwork import BACKGROUND_PUSH, LATE, MARKS, Mark
from brain.claims.wording import describe_lateness, holders_of
from brain.claims.work import Tip
from brain.core import limits
from brain.core.errors import Refused
from brain.core.lines import Hunk
from brain.core.records import EMPTY, Json
from brain.core.scopes.scope import Scope
from brain.core.text import listed


class Standing(NamedTuple):
    """What its own worktree has worked out about a branch. `Work` explains the fields."""

    tip: Tip
    target: str = ""
    fork: str = ""
    builds_on: Mapping[str, str] = EMPTY
    is_dirty: bool = False
    is_deserted: bool = False


class Move(NamedTuple):
    """From one base to another, so that lines keep their turn through a rebase."""

    old: str
    new: str
    hunks: tuple[Hunk, ...]


class Share(NamedTuple):
    claim: str
    """The id of the session's claim on the file, or the one that it is to get."""
    path: str
    footprints: tuple[Footprint, ...]
    """Each replaces that of its branch. One with no lines removes it."""
    moves: tuple[Move, ...] = ()
    is_new_work: bool = False
    """Only that makes or renews a claim: a late report must not undo a release."""
    builds_on: Foundations = EMPTY

    def followed_by(self, later: "Share") -> "Share":
        footprints = {each.key: each for each in (*self.footprints, *later.footprints)}
        return later._replace(
            footprints=tuple(footprints.values()),
            moves=self.moves + later.moves,
            is_new_work=self.is_new_work or later.is_new_work,
            builds_on={**self.builds_on, **later.builds_on},
        )


@rule("share", is_frequent=True)
def share(
    edit: LedgerEdit,
    shares: Sequence[Share],
    ttl: float,
    standings: Sequence[Standing] = (),
    has_left: bool = False,
) -> Json:
    """A session that `has_left` is not started again by what others do in its worktree."""
    is_at_work = any(each.is_new_work for each in shares) or any(s.is_dirty for s in standings)
    if is_at_work and not has_left:
        open_session(edit)
    for tip, target, fork, builds_on, is_dirty, is_deserted in standings:
        work = move(edit, tip, edit.caller.session)._replace(target=target, fork=fork)
        work = work._replace(builds_on=builds_on, is_dirty=is_dirty, is_deserted=is_deserted)
        edit.works.put(work.key, work._replace(active_at=edit.now) if is_dirty else work)
    shares = shares if edit.transaction.preview else _within_the_limit(edit, shares)
    changed = list(filter(None, (_record(edit, each, ttl) for each in shares)))
    edit.log_claims("shared", "{session} changes lines in {scopes}", changed)
    return {}


@rule("late", is_frequent=True)
def note_late(edit: LedgerEdit, claim_id: str, late: Mapping[str, str]) -> Json:
    """It takes git to tell a collision from an equal change, so the later session's clone does."""
    if claim := edit.claim(claim_id):
        edit.put(claim._replace(late=late))
        for rival in filter(None, map(edit.claim, late.keys() - claim.late.keys())):
            message = f"{claim.scope}: {describe_lateness(rival, late[rival.id])}."
            details, cause = {LATE: rival.id}, claim.id
            edit.signal(
                "BLOCKED_ON",
                claim.session,
                message,
                about=claim.scope,
                details=details,
                cause=cause,
            )
    return {}


@rule("untracked", is_frequent=True)
def hold_untracked(edit: LedgerEdit, shares: Sequence[Share], ttl: float) -> Json:
    """It is only ever replayed, by the clone that has these files."""
    caller = edit.caller
    session = Session(caller.session, caller.default_mode, edit.now, caller.worktree, caller.clone)
    for each in (each for each in shares if not edit.claim(each.claim)):
        claim = _drafted(edit, edit.sessions.get(session.id) or session, each, ttl)
        edit.put(_with_lines(edit, claim, each)._replace(state=HELD, is_untracked=True))
    return {}


@rule("background")
def take_slot(edit: LedgerEdit, previous: float, wasted: int = 0) -> Json:
    """A sender has waited its time since the push that it saw, and another may have been faster.

    Its `wasted` pushes, which lost a race, count towards the rate: the next one waits for them too.
    """
    marks = edit.state[MARKS]
    if (marks.get(BACKGROUND_PUSH) or Mark(0)).at != previous:
        raise Refused("slot-taken", "another clone has just pushed in the background")
    marks.put(BACKGROUND_PUSH, Mark(edit.now, str(wasted)))
    return {}


PREVIEWS = {each.kind: each for each in (share, hold_untracked)}
"""What the hooks mostly find in the outbox. Replaying these needs no other rule."""


def _within_the_limit(edit: LedgerEdit, shares: Sequence[Share]) -> list[Share]:
    new = [each.path for each in shares if each.is_new_work and not edit.claim(each.claim)]
    if beyond := set(new[max(placing.room_for_claims(edit), 0) :] if new else ()):
        message = (
            f"Your changes to {listed(sorted(beyond))} are not held, since the ledger has reached "
            f"its limit of {limits.LIVE_CLAIMS:,} claims. Claim their folders instead."
        )
        edit.signal("INFO", edit.caller.session, message)
    return [each for each in shares if each.path not in beyond]


def _record(edit: LedgerEdit, given: Share, ttl: float) -> Claim | None:
    """The claim, if it has other lines now."""
    caller, before = edit.caller, edit.claim(given.claim)
    if before:
        if before.access != SHARED or not before.belongs_to(
            caller.session, caller.worktree, edit.now
        ):
            return None  # it has been handed off meanwhile
        claim = before
    elif given.is_new_work and (session := find_session(edit.state, caller.session)):
        claim = _drafted(edit, session, given, ttl)
    else:
        return None
    claim = _with_lines(edit, claim, given)
    is_over = (
        not claim.works if claim.state == LANDING else claim.automatic and not claim.footprints
    )
    if is_over and not (given.is_new_work and claim.footprints):
        if before:
            edit.remove(before)
            edit.log_claims("released", "{session} has no lines left in {scopes}", [before])
        return None
    if not before or (before.is_landing(edit.now) and given.is_new_work):
        claim = _hold(edit, claim._replace(session=caller.session))
    else:
        claim = edit.put(_renewed(edit, claim) if given.is_new_work else claim)
    return claim if before and before.footprints != claim.footprints else None


def _drafted(edit: LedgerEdit, session: Session, given: Share, ttl: float) -> Claim:
    relatives = Scope.of_path(given.path).relatives
    wanted = Wanted(given.path, relatives, builds_on=given.builds_on, automatic=True)
    return placing.draft(edit, session, wanted, Terms(ttl, SHARED), given.claim)


def _hold(edit: LedgerEdit, claim: Claim) -> Claim:
    start = edit.transaction.operation.at
    if edit.transaction.preview:  # the gate has found nothing in the way, and looking is slow
        return edit.put(claim._replace(state=HELD, expires_at=start + claim.ttl, provisional=True))
    if not (blockers := edit.blockers([claim])):
        return grant(edit, [claim], start)[0]
    placing.place(edit, [claim], QUEUE, start)
    message = (
        f"{holders_of(blockers)} had claimed {claim.scope} before your edit reached the ledger. "
        "Nothing is undone, but your lines wait behind that claim."
    )
    edit.signal("BLOCKED_ON", claim.session, message, about=claim.scope)
    return claim._replace(state=WAITING)


def _renewed(edit: LedgerEdit, claim: Claim) -> Claim:
    expiry = edit.transaction.operation.at + claim.ttl
    return claim._replace(expires_at=max(claim.expires_at, expiry))


def _with_lines(edit: LedgerEdit, claim: Claim, given: Share) -> Claim:
    present = claim.footprints_at(edit.transaction.operation.at)
    turned = []
    for new in given.footprints:
        earlier = [lines for old in present for lines in _on_base(old, new.base, given.moves)]
        turned.append(new._replace(lines=with_turns(new.lines, earlier, edit.next_turn)))
        commit = next((lines.commit for lines in new.lines if lines.commit), "")
        if commit and not edit.works.get(new.work):  # an outbox of format 1 has no standings
            move(edit, Tip(new.clone, new.branch, commit, new.worktree), claim.session)
    return claim.with_footprints((*present, *turned))


def _on_base(footprint: Footprint, base: str, moves: Sequence[Move]) -> Sequence[Lines]:
    at, lines = footprint.base, footprint.lines
    for step in moves:
        if at != base and step.old == at:
            at, lines = step.new, tuple(each.after(step.hunks) for each in lines)
    return lines if at == base else ()
