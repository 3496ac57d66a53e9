"""Following a claim's work: what it gains, where it is pushed, and its end."""

from collections.abc import Iterator, Sequence

from brain.claims.footprints import Footprint
from brain.claims.model import LANDING, SHARED, Claim, Work
from brain.claims.rules.edit import LedgerEdit
from brain.claims.teamwork import LAST_LANDING, MARKS, Mark, Progress

MOST_SUPERSEDED = 8


def record_progress(edit: LedgerEdit, reports: Sequence[Progress]) -> None:
    over: list[Claim] = []
    abandoned: list[Claim] = []
    still_held, freed = [], []
    added_to: dict[tuple[str, str], None] = {}
    for report in reports:
        if (claim := edit.claim(report.claim)) is None:
            continue
        updated = _updated(claim, report)
        if updated.pushed != claim.pushed:
            added_to |= {(claim.session, branch): None for branch in report.added_to}
        if report.landed_at and updated != claim:
            edit.state[MARKS].put(LAST_LANDING, Mark(edit.now, report.landed_at))
        is_landed = bool(report.landed and claim.work and not updated.work)
        if claim.access == SHARED:
            is_spent = claim.automatic and not updated.footprints
        elif is_spent := is_landed and claim.automatic and not report.is_in_use:
            freed.append(claim)
        if is_spent or (claim.state_at(edit.now) == LANDING and not updated.work):
            (abandoned if report.is_abandoned else over).append(claim)
            if is_spent or claim.state == LANDING:
                edit.remove(claim)
                continue
        elif is_landed and claim.access != SHARED:
            updated = updated._replace(landed=report.landed)
            still_held += [] if claim.automatic else [claim]
        edit.put(updated)
    edit.log_claims("landed", "{session} has nothing left to land in {scopes}", over)
    edit.log_claims("released", "The branch of {session} was deleted, freeing {scopes}", abandoned)
    edit.tell_holders(abandoned, "The remote's branch of {session} is gone, which freed {scopes}.")
    edit.tell_holders(freed, "Your work in {scopes} has landed. Your next edit claims it again.")
    edit.tell_holders(still_held, "Your work in {scopes} has landed. If done, `brain release`.")
    for session, branch in added_to:
        message = f"Someone has added to your work on {branch}. Pull it, if you have not yet."
        edit.signal("INFO", edit.address_of(session), message, details={"branch": branch})


def _updated(claim: Claim, report: Progress) -> Claim:
    replaced = {(work.clone, work.branch) for work in report.added}
    kept = [w for w in claim.work if w not in report.gone and (w.clone, w.branch) not in replaced]
    updated = claim._replace(
        work=(*kept, *report.added),
        tip=report.tip or claim.tip,
        superseded=(*claim.superseded, *report.superseded)[-MOST_SUPERSEDED:],
        squashed_in=report.squashed_in or ("" if report.added else claim.squashed_in),
    )
    if claim.access == SHARED:
        updated = updated.with_footprints(_unlanded(claim, report.gone))
    pushed = {each.branch: each for each in (*claim.pushed, *report.pushed)}.values()
    branches = {work.branch for work in updated.work}
    return updated._replace(pushed=tuple(each for each in pushed if each.local in branches))


def _unlanded(claim: Claim, gone: Sequence[Work]) -> Iterator[Footprint]:
    for each in claim.footprints:
        has_landed = each.commits and Work(each.clone, each.branch, each.commits[0]) in gone
        yield each.keeping(lambda lines: not lines.commit) if has_landed else each
