"""What follows from time and from other writes. Every write runs it, so no daemon has to."""

from brain.claims.model import CLAIMS, LAPSED, WAITING, WRITE, find_session
from brain.claims.rules import contests, waiting
from brain.claims.rules.edit import SYSTEM, LedgerEdit
from brain.claims.rules.granting import grant_from_queue
from brain.claims.teamwork import ASKED_AT, SIGNALS
from brain.core.text import counted, quoted
from brain.core.times import DAY
from brain.decisions import rules as decision_rules
from brain.decisions.model import OPEN_DECISIONS, RELEASE, WITHDRAWN

_KEPT_AFTER_DELIVERY = DAY
_KEPT_UNREAD = 7 * DAY


def settle(edit: LedgerEdit) -> None:
    _keep_places(edit)
    _remove_lapsed_claims(edit)
    _forget_those_who_left(edit)
    waiting.tell_waiters(edit)
    while _serve_queue(edit):
        pass
    _update_decisions(edit)
    _archive_signals(edit)


def _keep_places(edit: LedgerEdit) -> None:
    """Whatever a place waited for may have run out before it did, with no write in between."""
    for request in edit.queue():
        expiry = request[0].expires_at
        if expiry <= edit.now < expiry + request[0].ttl and not edit.blockers(request, at=expiry):
            for claim in request:
                edit.put(claim._replace(expires_at=edit.now + claim.ttl))


def _remove_lapsed_claims(edit: LedgerEdit) -> None:
    lapsed = [claim for claim in edit.claims() if claim.state_at(edit.now) == LAPSED]
    for claim in lapsed:
        edit.remove(claim)
    edit.log_claims("expired", "The claim of {session} on {scopes} expired", lapsed)
    queued = [claim for claim in lapsed if claim.state == WAITING]
    edit.tell_holders(queued, "Your place in the queue for {scopes} expired.")
    edit.tell_holders(
        [claim for claim in lapsed if claim.works and claim not in queued],
        "The claim of {session} on {scopes} expired before its work was seen to land.",
    )


def _forget_those_who_left(edit: LedgerEdit) -> None:
    """A session that comes back has no right from its earlier request."""
    for claim in edit.state[CLAIMS].values():
        if claim.after or claim.yields_to or claim.late:
            others = edit.overlapping(claim)
            writers = {other.session for other in others if other.access == WRITE}
            present = {other.session for other in others}
            edit.put(
                claim._replace(
                    after=tuple(name for name in claim.after if name in writers),
                    yields_to=tuple(name for name in claim.yields_to if name in present),
                    late={key: lines for key, lines in claim.late.items() if edit.claim(key)},
                )
            )


def _serve_queue(edit: LedgerEdit) -> bool:
    """Move one request, since that can change what blocks the rest."""
    for request in edit.queue():
        blockers = edit.blockers(request)
        if not blockers:
            grant_from_queue(edit, request)
            return True
        if request[0].contest and contests.decide_contest(edit, request, blockers):
            return True
    return False


def _update_decisions(edit: LedgerEdit) -> None:
    for decision in decision_rules.expire(edit.transaction):
        if find_session(edit.state, decision.asked_by):
            message = f"{decision.id} expired unanswered: {quoted(decision.question)}"
            edit.signal("INFO", decision.asked_by, message, details={ASKED_AT: decision.asked_at})
    questions = contests.open_questions(edit)
    wanted = {question.digest for question in questions}
    for decision in edit.state[OPEN_DECISIONS].values():
        is_freed = decision.kind == RELEASE and not any(map(edit.claim, decision.about["claims"]))
        if is_freed or (decision.kind in contests.KINDS and decision.digest not in wanted):
            decision_rules.close(edit.transaction, decision, WITHDRAWN)
    for question in questions:
        decision_rules.ask(edit.transaction, question, SYSTEM)


def _archive_signals(edit: LedgerEdit) -> None:
    old = [
        signal
        for signal in edit.state[SIGNALS].values()
        if edit.now - (signal.delivered_at or signal.sent_at)
        >= (_KEPT_AFTER_DELIVERY if signal.delivered_at else _KEPT_UNREAD)
    ]
    for signal in old:
        edit.state[SIGNALS].delete(signal.id)
    if old:
        edit.log("signal.archived", f"Archived {counted(len(old), 'signal')}")
