"""Recording the lines behind shared claims.

An edit has been let through long before the ledger hears of it, so nothing here refuses. Lines that
meet earlier ones get a later turn, and a file that someone holds exclusively is waited for.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from brain.claims.footprints import Footprint, Lines, collide, with_turns
from brain.claims.model import HELD, LANDING, SHARED, WAITING, Claim, Session
from brain.claims.rules import acquire
from brain.claims.rules.acquire import QUEUE, REFUSE, Terms, Wanted
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.granting import grant
from brain.claims.rules.progress import MOST_SUPERSEDED
from brain.claims.rules.rule import rule
from brain.claims.rules.sessions import open_session
from brain.claims.teamwork import BACKGROUND_PUSH, LAST_TURN, LATE, MARKS, Mark
from brain.claims.wording import describe_lateness, holders_of
from brain.core.errors import Refused
from brain.core.lines import Hunk
from brain.core.records import EMPTY, Json
from brain.core.scopes.scope import Scope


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
    builds_on: Mapping[str, tuple[str, ...]] = EMPTY

    def followed_by(self, later: "Share") -> "Share":
        footprints = {each.key: each for each in (*self.footprints, *later.footprints)}
        return later._replace(
            footprints=tuple(footprints.values()),
            moves=self.moves + later.moves,
            is_new_work=self.is_new_work or later.is_new_work,
            builds_on={**self.builds_on, **later.builds_on},
        )


@rule("share", is_frequent=True)
def share(edit: LedgerEdit, shares: Sequence[Share], ttl: float, tip: str = "") -> Json:
    if any(each.is_new_work for each in shares):
        open_session(edit)
    recorded = [_record(edit, each, Terms(ttl, SHARED, tip=tip)) for each in shares]
    changed = [claim for claim in recorded if claim]
    edit.log_claims("shared", "{session} changes lines in {scopes}", changed)
    return {}


@rule("untracked", is_frequent=True)
def hold_untracked(edit: LedgerEdit, shares: Sequence[Share], ttl: float) -> Json:
    """It is only ever replayed, by the clone that has these files."""
    caller = edit.caller
    session = Session(caller.session, caller.default_mode, edit.now, caller.worktree, caller.clone)
    for each in (each for each in shares if not edit.claim(each.claim)):
        claim = _drafted(edit, edit.sessions.get(session.id) or session, each, Terms(ttl, SHARED))
        edit.put(_with_lines(edit, claim, each)._replace(state=HELD, is_untracked=True))
    return {}


@rule("claim-shared")
def claim_shared(
    edit: LedgerEdit,
    wanted: Sequence[Wanted],
    shares: Sequence[Share],
    ttl: float,
    if_taken: str = REFUSE,
    tip: str = "",
    mode: str = "",
    intent: str = "",
) -> Json:
    """A claim that was asked for, with the lines that its files already have."""
    answer = acquire.claim(edit, wanted, ttl, SHARED, if_taken, tip, mode, intent)
    held = {claim.scope: claim.id for claim in answer["claims"] if claim.state == HELD}
    own = [each._replace(claim=held[each.path]) for each in shares if each.path in held]
    share(edit, own, ttl, tip)
    return answer | {"claims": [edit.claim(claim.id) or claim for claim in answer["claims"]]}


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


def _record(edit: LedgerEdit, given: Share, terms: Terms) -> Claim | None:
    """The claim, if it has other lines now."""
    before = _find(edit, given)
    claim = before or _draft(edit, given, terms)
    if claim is None:
        return None
    claim = _with_lines(edit, claim, given)._replace(tip=terms.tip)
    is_over = not claim.work if claim.state == LANDING else claim.automatic and not claim.footprints
    if is_over and not (given.is_new_work and claim.footprints):
        if before:
            edit.remove(before)
            edit.log_claims("released", "{session} has no lines left in {scopes}", [before])
        return None
    if before and (before.state != LANDING or not given.is_new_work):
        claim = edit.put(_renewed(edit, claim) if given.is_new_work else claim)
    else:
        claim = _hold(edit, claim)
    if before and before.footprints == claim.footprints:
        return None
    if not edit.transaction.preview:
        _tell_if_late(edit, claim, before)
    return claim if before else None


def _find(edit: LedgerEdit, given: Share) -> Claim | None:
    claim = edit.claim(given.claim)
    if claim and (claim.session, claim.access) == (edit.caller.session, SHARED):
        return claim
    return None


def _draft(edit: LedgerEdit, given: Share, terms: Terms) -> Claim | None:
    """None also if the claim has been handed off meanwhile."""
    session = edit.sessions.get(edit.caller.session)
    if not (session and given.is_new_work) or edit.claim(given.claim):
        return None
    return _drafted(edit, session, given, terms)


def _drafted(edit: LedgerEdit, session: Session, given: Share, terms: Terms) -> Claim:
    drafted = acquire.draft(
        edit, session, Wanted(given.path, Scope.of_path(given.path).relatives), terms
    )
    return drafted._replace(id=given.claim, automatic=True, builds_on=given.builds_on)


def _hold(edit: LedgerEdit, claim: Claim) -> Claim:
    start = edit.transaction.operation.at
    if edit.transaction.preview:  # the gate has found nothing in the way, and looking is slow
        return edit.put(claim._replace(state=HELD, expires_at=start + claim.ttl, provisional=True))
    if not (blockers := edit.blockers([claim])):
        return grant(edit, [claim], start)[0]
    acquire.place(edit, [claim], QUEUE, start)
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
        turned.append(new._replace(lines=with_turns(new.lines, earlier, partial(_next_turn, edit))))
    updated = claim.with_footprints((*present, *turned))
    replaced = [work.tip for work in claim.work if work not in updated.work]
    return updated._replace(
        superseded=(*claim.superseded, *replaced)[-MOST_SUPERSEDED:] if updated.work else (),
        squashed_in=claim.squashed_in if updated.work == claim.work else "",
    )


def _on_base(footprint: Footprint, base: str, moves: Sequence[Move]) -> Sequence[Lines]:
    at, lines = footprint.base, footprint.lines
    for move in moves:
        if at != base and move.old == at:
            at, lines = move.new, tuple(each.after(move.hunks) for each in lines)
    return lines if at == base else ()


def _next_turn(edit: LedgerEdit) -> int:
    last = edit.state[MARKS].get(LAST_TURN)
    turn = 1 + (int(last.value) if last and last.value.isdecimal() else 0)
    edit.state[MARKS].put(LAST_TURN, Mark(0, str(turn)))
    return turn


def _tell_if_late(edit: LedgerEdit, claim: Claim, before: Claim | None) -> None:
    """Other bases take git to compare, so the session's own clone tells of those."""
    for rival in edit.overlapping(claim) if claim.state == HELD else ():
        is_rival = rival.access == SHARED and rival.blocks_at(edit.now, False)
        if not is_rival or rival.belongs_to(claim.session, claim.worktree, edit.now):
            continue
        lost = list(lost_to(claim, rival, edit.now))
        if lost and not (before and any(lost_to(before, rival, edit.now))):
            message, details = f"{claim.scope}: {describe_lateness(rival, lost)}.", {LATE: rival.id}
            edit.signal("BLOCKED_ON", claim.session, message, about=claim.scope, details=details)


def lost_to(claim: Claim, rival: Claim, now: float) -> Iterator[Lines]:
    for mine in claim.footprints_at(now) if claim.session not in rival.yields_to else ():
        for theirs in rival.footprints_at(now):
            if mine.base == theirs.base and set(mine.commits).isdisjoint(theirs.commits):
                collisions = collide(mine.lines, mine.lines, theirs.lines)
                yield from (each.theirs for each in collisions if each.is_lost)
