"""Changes that go into another session's claim: whether a yes lets them, and else what to do."""

import posixpath
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from brain.claims.model import SESSIONS, SHARED, Claim
from brain.claims.wording import next_step_hint, ways_past_left_lines, ways_past_lines
from brain.claims.work import WORK
from brain.core.changes import Change
from brain.core.findings import Finding
from brain.core.text import shell_words
from brain.gate.context import CheckContext

_MOST_NAMED = 5


class Crossing(NamedTuple):
    claim: Claim
    change: Change
    steps: Sequence[Change]
    """What each commit that is at fault does to the path."""
    finding: Finding
    """If it has no hint, it gets the one for all that is in this holder's way."""
    building_on: str = ""
    """For lines, the step that gets the holder's commits."""
    turns: tuple[int, ...] = ()
    """Of those lines."""


def refusals(context: CheckContext, crossings: Sequence[Crossing]) -> list[Finding]:
    """By holder, so that a sweep over many files gets one way forward for each."""
    groups: dict[Hashable, list[Crossing]] = {}
    for each in _without_a_yes(context, crossings) if crossings else ():
        claim = each.claim
        holder = (claim.session, claim.access, claim.state_at(context.now))
        groups.setdefault((holder, each.building_on, each.finding.hint), []).append(each)
    return [
        each.finding._replace(hint=hint)
        for group in groups.values()
        if (hint := _hint(context, group))
        for each in group
    ]


def _without_a_yes(context: CheckContext, crossings: Sequence[Crossing]) -> Iterator[Crossing]:
    from brain.decisions.model import NO, YES  # few commits need a decision
    from brain.gate.consent import answer_for

    for each in crossings:
        answer = answer_for(context, each.change, each.claim)
        steps = (answer_for(context, step, each.claim) for step in each.steps)
        if answer == NO:
            message = f"{each.finding.message}. A human said no to this change"
            yield each._replace(finding=each.finding._replace(message=message))
        elif answer != YES and not (each.steps and all(step == YES for step in steps)):
            yield each


def _hint(context: CheckContext, group: Sequence[Crossing]) -> str:
    from brain.gate.consent import by_review, how_to_ask
    from brain.work.stacking import is_built_on

    first, proposal, wanted = group[0], context.proposal, _named(group)
    claim = first.claim
    if first.finding.hint:
        return first.finding.hint
    if claim.access == SHARED:
        paths = list(dict.fromkeys(each.change.path for each in group))[:_MOST_NAMED]
        works = filter(None, (context.state[WORK].get(each.work) for each in claim.footprints))
        is_gone = not context.state[SESSIONS].get(claim.session) or any(
            w.is_deserted for w in works
        )
        is_left = claim.clone == context.clone and is_gone
        if is_left and not first.building_on:
            ways = ways_past_left_lines(claim, paths)
        elif proposal.is_edit and not (first.building_on or claim.is_untracked):
            ways = "Do other work, or finish. You are told when those lines are committed or free."
        else:
            ways = ways_past_lines(claim, paths, first.building_on)
    elif claim.is_landing(context.now) and all(
        is_built_on(proposal.repo, context.state, next(iter(proposal.heads), None), each)
        for each in {crossing.claim.id: crossing.claim for crossing in group}.values()
    ):
        claiming = f"`brain claim {shell_words(*wanted)}`"
        ways = f"This branch has all of that work, so its session may build on it: {claiming}."
    else:
        ways = next_step_hint(claim, wanted, context.now)
    if proposal.is_edit:  # nobody can approve content that was never written
        return ways
    files = {each.claim.scope: each.change.path for each in group if each.claim.area.part}
    asking = how_to_ask(context, [files.get(name, name) for name in wanted], first.change)
    return f"{ways} If it cannot wait, a yes lets it in. {asking}{by_review(context)}"


def _named(group: Sequence[Crossing]) -> list[str]:
    """Few enough scopes to type, which cover all of these changes."""
    paths = [each.claim.scope if each.claim.area.part else each.change.path for each in group]
    for names in (paths, [each.claim.scope for each in group]):
        if len(distinct := list(dict.fromkeys(names))) <= _MOST_NAMED:
            return distinct
    folder = posixpath.commonpath([posixpath.dirname(each.change.path) for each in group])
    return [f"{folder}/" if folder else "."]
