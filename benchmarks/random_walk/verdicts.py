"""The one right verdict on a change, or the reason why git gives it none."""

import itertools
import re

from benchmarks.clients import Done
from benchmarks.random_walk.team import Team, Violation, Work


class NotJudged(Exception):
    pass


def conflicts_of(team: Team, work: Work, commit: str) -> list[Work]:
    """The others that could not land together with this work, if it became that commit."""
    oracle, found = team.oracle, []
    mine = _with_review(team, work, commit)
    if not oracle.can_merge(team.target, mine):
        raise NotJudged("it conflicts with the target")
    for other in team.others(work):
        answers = [oracle.land_together(team.target, mine, each) for each in _versions(team, other)]
        if None in answers:
            raise NotJudged("the order of landing decides")
        if all(answers):
            continue
        if other.branch in work.copies or work.branch in other.copies:
            raise NotJudged("it conflicts with a copy")
        if answers[-1]:
            raise NotJudged("it conflicts with lines that are undone on disk")
        found.append(other)
    return found


def require_no_conflict(team: Team, work: Work, commit: str | None) -> None:
    if commit is None or conflicts_of(team, work, commit):
        raise NotJudged("no hook could stop its conflict")


def require_that_all_merge(team: Team, target: str, works: list[Work]) -> None:
    versions, oracle = [_versions(team, work) for work in works], team.oracle
    pairs = (
        pair for two in itertools.combinations(versions, 2) for pair in itertools.product(*two)
    )
    if not all(oracle.land_together(target, *pair) for pair in pairs):
        raise NotJudged("no hook could stop its conflict")


def expect_verdict(done: Done, conflicts: list[Work]) -> None:
    """It must be a stop that names one of the conflicting branches, or a pass if there are none."""
    said, branches = done.out + done.err, [work.branch for work in conflicts]
    if not conflicts and done.code:
        raise Violation(f"it merges with all other work, and was stopped:\n{said}")
    if conflicts and not done.code:
        raise Violation(f"it conflicts with {' and '.join(branches)}, and was allowed")
    if conflicts and not any(branch in re.sub(r"sess-[\w-]+", "", said) for branch in branches):
        raise Violation(f"it conflicts with {' and '.join(branches)}, which is not named:\n{said}")


def _versions(team: Team, work: Work) -> list[str]:
    """What it has committed, and then what it has on disk if that differs."""
    return [_with_review(team, work, commit) for commit in (work.head, work.on_disk) if commit]


def _with_review(team: Team, work: Work, commit: str) -> str:
    if not (merged := team.oracle.merge(commit, work.review) if work.review else commit):
        raise NotJudged("it conflicts with its own reviewer")
    return merged
