"""Reading the claims of format 1, each of which had its own copy of its branches' history."""

from brain.claims.model import Claim
from brain.claims.rules.edit import LedgerEdit
from brain.claims.rules.rule import rule
from brain.claims.rules.work import move
from brain.claims.work import Tip
from brain.core.records import Json, field, from_json
from brain.ledger.operations import MIGRATE


@rule(MIGRATE, is_frequent=True)
def migrate(edit: LedgerEdit, claims: Json) -> Json:
    for key in claims:
        if claim := edit.claim(key):
            edit.put(with_its_work(edit, claim, claims[key]))
    return {}


def with_its_work(edit: LedgerEdit, claim: Claim, stored: Json) -> Claim:
    """One of a later format stays as it is."""
    keys = []
    for each in field(stored, "work", list):
        tip = from_json(Tip, each)._replace(worktree=claim.worktree)
        # A claim that a commit did not touch may have kept an older tip.
        known = edit.works.get(tip.key)
        is_older = known and (tip.tip in known.earlier or tip.tip != stored.get("tip", tip.tip))
        work = known if known and is_older else move(edit, tip, claim.session)
        earlier = (*work.earlier, tip.tip, *field(stored, "superseded", list))
        work = work._replace(
            earlier=tuple(each for each in dict.fromkeys(earlier) if each != work.tip),
            squashed_in=field(stored, "squashed_in", str),
        )
        for pushed in (p for p in field(stored, "pushed", list) if p["local"] == tip.branch):
            name, seen = pushed["branch"], pushed.get("seen", "")
            work = work._replace(
                pushed_as=name * (name != tip.branch), sent=pushed["tip"], seen=seen
            )
        edit.works.put(work.key, work)
        keys.append(work.key)
    return claim._replace(
        works=claim.works or tuple(keys),
        stacked_on=claim.stacked_on or tuple(field(stored, "builds_on", dict)),
        has_landed=claim.has_landed or bool(stored.get("landed")),
    )
