"""Sorting a batch into what lands and what is handed back, in few runs of the tests.

- All are tested together, and bisected only if that fails. The first to break is taken out.
- Nobody is blamed until some tree is seen to pass, so a red target blames nobody.
- One that passes alone is then bisected against the work before it, landed or not.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from brain.core.errors import BrainError, CannotEvaluate, Refused
from brain.core.text import listed
from brain.git import graph
from brain.git.repository import Repository
from brain.landing.candidates import CATCH_UP, Builder, Candidate, Rejection, Step
from brain.landing.merging import MOST_SUSPECTS, landed_since, name_of_work_in, tree_of
from brain.landing.submissions import Submission
from brain.landing.testing import Result, Tester

MOST_ROUNDS = 10
"""How often a candidate is built, for a target that moves while it is tested."""
_MEND = "Mend that, commit, and land it again."


class Culprit(NamedTuple):
    branch: Submission
    onto: str
    """The commit on which it failed."""
    failed: str
    result: Result


def sort_out(
    builder: Builder, tester: Tester, batch: Sequence[Submission]
) -> tuple[Candidate, list[Culprit]]:
    """The candidate that is returned has passed, unless it has no steps."""
    left, culprits, is_green = list(batch), list[Culprit](), False
    while True:
        candidate = builder.build(left, [each.branch for each in culprits])
        if (steps := candidate.steps) and _test(tester, steps).has_passed:
            return candidate, culprits
        if culprits and not is_green:
            require_green(tester, builder.base, batch[0].target)
        if not steps:
            return candidate, culprits
        known = max((n + 1 for n, s in enumerate(steps) if tester.has_passed(s.commit)), default=0)
        place = _first_failing(tester, steps, known)
        is_green = bool(place or culprits)
        step, onto = steps[place], steps[place - 1].commit if place else builder.base
        culprits.append(Culprit(step.branch, onto, step.commit, _test(tester, steps[: place + 1])))
        left.remove(step.branch)


def require_green(tester: Tester, tip: str, target: str) -> None:
    if not (result := tester.run(tip, f"{target} by itself")).has_passed:
        raise _red_target(result, target)


def moving_target(target: str) -> BrainError:
    message = f"{target} moved during each of {MOST_ROUNDS} runs of the tests"
    hint = "Have others land with `brain land` too, since landings take turns. Then try again."
    return CannotEvaluate("target-moving", message, hint)


def explain(repo: Repository, builder: Builder, tester: Tester, culprit: Culprit) -> Rejection:
    branch, result = culprit.branch, culprit.result
    is_alone = tree_of(repo, culprit.failed) == tree_of(repo, branch.tip)
    if is_alone or not tester.run(branch.tip, f"{branch.name} alone").has_passed:
        return Rejection(branch, "tests-failed", result.problem, _MEND, output=result.output)
    suspects = landed_since(repo, culprit.onto, branch.tip)

    def breaks(onto: str) -> bool:
        commit, label = builder.trial(onto, branch), f"{branch.name} after {onto[:10]}"
        if commit and tester.run(commit, label).has_passed:
            return False
        has_landed = graph.is_ancestor(repo, onto, builder.base)  # and may have been red itself
        return not has_landed or tester.run(onto, f"{onto[:10]} by itself").has_passed

    place = bisect_left(suspects, True, hi=max(len(suspects) - 1, 0), key=breaks)
    is_known = suspects and (place or len(suspects) < MOST_SUSPECTS)
    names = [name_of_work_in(repo, suspects[place])] if is_known else []
    reason = (
        f"it passes alone, but together with {listed(names) or branch.target}, {result.problem}"
    )
    return Rejection(branch, "tests-failed", reason, CATCH_UP, names, result.output)


def _first_failing(tester: Tester, steps: Sequence[Step], known_to_pass: int) -> int:
    def fails(place: int) -> bool:
        return not _test(tester, steps[: place + 1]).has_passed

    return bisect_left(range(len(steps)), True, known_to_pass, len(steps) - 1, key=fails)


def _test(tester: Tester, steps: Sequence[Step]) -> Result:
    return tester.run(steps[-1].commit, listed((step.branch.name for step in steps), 8))


def _red_target(result: Result, target: str) -> BrainError:
    message = f"on {target} by itself, {result.problem}, so no branch is blamed"
    error: BrainError
    if result.has_run:
        error = Refused("target-red", message, f"Land a branch that mends {target} first.")
    else:
        hint = f"Check what this machine has installed, and `landing` in the policy on {target}."
        error = CannotEvaluate("tests-unusable", message, hint)
    error.output = result.output
    return error
