"""The supervisor acts alone only on patterns that it knows. Anything else goes to a human."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from brain.claims.model import CLAIMS, HELD, LANDING, WAITING, WRITE
from brain.claims.rules.edit import SYSTEM, LedgerEdit
from brain.claims.teamwork import SIGNAL_TYPES, SIGNALS, Mark
from brain.decisions import rules as decision_rules
from brain.decisions.approvals import counts
from brain.decisions.model import CLOSED_DECISIONS, OPEN_DECISIONS, WITHDRAWN, YES
from brain.decisions.rules import Question
from brain.ledger.state import State, Table
from brain.signatures.trust import TrustedKeys
from brain.supervisor.model import UNKNOWN_RECORDS


class UnknownRecord(NamedTuple):
    table: Table[Any]
    key: str
    description: str


def confirmed_removals(state: State, signers: TrustedKeys | None) -> list[str]:
    """The decisions whose yes counts. Checking a signature takes a process, so no rule does it."""
    return [
        closed.id
        for key, mark in state[UNKNOWN_RECORDS].items()
        if (closed := state[CLOSED_DECISIONS].get(mark.value))
        and (closed.answer, closed.about) == (YES, {"record": key})
        and counts(closed, signers)
    ]


def escalate_unknown_records(edit: LedgerEdit, confirmed: Collection[str]) -> None:
    """Each is asked about once. A yes removes the record."""
    asked = edit.state[UNKNOWN_RECORDS]
    present = {record.key: record for record in _find(edit)}
    for key, mark in asked.items():
        if key in present and mark.value in confirmed:
            record = present.pop(key)
            edit.state[record.table].delete(key)
            edit.log("record.removed", f"Removed {key}, as {mark.value} allowed", id=key)
        if key not in present:
            asked.delete(key)
            if moot := edit.state[OPEN_DECISIONS].get(mark.value):
                decision_rules.close(edit.transaction, moot, WITHDRAWN)
    for key, record in present.items():
        if asked.get(key) is None:
            question = Question(
                "unknown-pattern",
                f"Remove the record {key} from the ledger?",
                {"record": key},
                f"No rule explains this: {record.description}.",
                "Yes: the next pass removes it. No: it is left as it is.",
            )
            asked.put(
                key, Mark(edit.now, decision_rules.ask(edit.transaction, question, SYSTEM).id)
            )


def _find(edit: LedgerEdit) -> Iterator[UnknownRecord]:
    for signal in edit.state[SIGNALS].values():
        if signal.type not in SIGNAL_TYPES:
            yield UnknownRecord(
                SIGNALS, signal.id, f"{signal.sender} sent a signal of type {signal.type}"
            )
    for claim in edit.claims():
        whose = f"the claim of {claim.session} on {claim.scope}"
        if claim.state not in (HELD, WAITING, LANDING):
            yield UnknownRecord(CLAIMS, claim.id, f"{whose} is in the state {claim.state}")
        elif claim.access == WRITE and claim.state_at(edit.now) == HELD:
            for rival in edit.blockers([claim]):
                is_older = (rival.since, rival.id) < (claim.since, claim.id)
                if is_older and (rival.access, rival.state_at(edit.now)) == (WRITE, HELD):
                    yield UnknownRecord(
                        CLAIMS, claim.id, f"{whose} overlaps an older one of {rival.session}"
                    )
