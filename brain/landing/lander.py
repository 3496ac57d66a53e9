"""One landing on one target, from taking a turn to telling the ledger.

The target never gets a tip that was not tested: if it has moved, all is built and tested again. The
settings come from the target's policy. Nothing lasts but the push, so it may be killed at any time.
"""

from collections.abc import Callable, Sequence
from functools import partial

from brain.claims.rules import landing
from brain.claims.work import Failure, Tip
from brain.config import policy_files
from brain.config.policy import PULL_REQUEST, Policy
from brain.coordination import syncing
from brain.core.errors import BadInput, BrainError
from brain.core.findings import WARNING, Finding
from brain.gate import history
from brain.gate.proposal import Branch
from brain.gate.pull_request import Approval
from brain.git import graph
from brain.landing import pushing, sorting, submissions
from brain.landing.candidates import Builder, Candidate, Rejection, Reviews
from brain.landing.outcome import Outcome
from brain.landing.remote_branch import remote_branch_of
from brain.landing.submissions import Submission
from brain.landing.suggestions import how_to_set_a_test
from brain.landing.testing import Tester
from brain.landing.turns import Turn
from brain.work.landing import lacks
from brain.workspace.workspace import Workspace


class Lander:
    def __init__(
        self,
        workspace: Workspace,
        batch: Sequence[Submission],
        outcome: Outcome,
        say: Callable[[str], None],
        *,
        is_dry_run: bool,
    ) -> None:
        """All of the batch have one target. The caller holds the clone's landing lock."""
        self._workspace, self._repo, self._say = workspace, workspace.repo, say
        self._batch, self._target, self._outcome = list(batch), batch[0].target, outcome
        self._is_dry_run = is_dry_run
        self._turn = Turn(workspace, self._target, [each.name for each in batch])
        self._tester = Tester(self._repo, say, self._turn.keep)
        self._explanations: list[Callable[[], Rejection]] = []

    def land(self) -> None:
        self._policy_of(submissions.tip_of_target(self._workspace, self._target))
        if not self._is_dry_run:
            self._turn.take(self._say)
        try:
            with self._tester:
                self._land()
                self._outcome.rejections += [explain() for explain in self._explanations]
        finally:
            self._outcome.test_runs += self._tester.runs
            if not self._is_dry_run:
                self._conclude()

    def _land(self) -> None:
        for _ in range(sorting.MOST_ROUNDS):
            builder = self._start_again()
            if self._tester.policy.landing_via == PULL_REQUEST and not self._is_dry_run:
                return self._propose(builder)
            candidate = self._sort_out(builder)
            if self._is_dry_run or not candidate.steps or self._push(builder, candidate):
                self._outcome.landed += candidate.steps
                self._outcome.rejections += candidate.rejections
                return None
            self._say(f"{self._target} has moved, so the candidate is built again")
        raise sorting.moving_target(self._target)

    def _start_again(self) -> Builder:
        """From the target as it is now, with what is left of the batch."""
        workspace, repo = self._workspace, self._repo
        submissions.fetch_branches(workspace)
        base = submissions.tip_of_target(workspace, self._target)
        policy = self._tester.policy = self._policy_of(base)
        builder = Builder(workspace, policy, base, self._reviews(policy))
        for branch in list(self._batch):
            history.complete(workspace, base, branch.tip)
            if graph.merge_base(repo, base, branch.tip) and not lacks(repo, base, branch.tip):
                self._outcome.had_landed.append(branch)
            elif (pushed := remote_branch_of(workspace, builder, branch)).has_more and (
                pushed.is_related or policy.landing_via == PULL_REQUEST
            ):
                self._outcome.rejections.append(pushed.refusal(workspace, branch))
            else:
                self._open_cards(base, branch)
                continue
            self._batch.remove(branch)
        return builder

    def _sort_out(self, builder: Builder) -> Candidate:
        candidate, culprits = sorting.sort_out(builder, self._tester, self._batch)
        for culprit in culprits:  # finding out why takes more runs, which the others need not await
            self._batch.remove(culprit.branch)
            explain = partial(sorting.explain, self._repo, builder, self._tester, culprit)
            self._explanations.append(explain)
        return candidate

    def _push(self, builder: Builder, candidate: Candidate) -> bool:
        workspace, base, tip = self._workspace, builder.base, candidate.steps[-1].commit
        if not pushing.move_target(workspace, self._target, base, tip):
            return False
        if policy_files.pack_tree(self._repo, base):
            from brain.gate import reactions  # it loads the guardian

            landed = Branch(self._repo, tip, base, tip, lands=True)
            self._outcome.findings += reactions.react_to_landing(workspace, landed)
        return True

    def _propose(self, builder: Builder) -> None:
        from brain.landing.proposing import Proposer  # it brings in requests

        proposer = Proposer(self._workspace, self._tester, self._outcome, self._say)
        if len(self._batch) > 1:  # the forge would merge two that break together
            candidate = self._sort_out(builder)
            self._outcome.rejections += candidate.rejections
            self._batch = [step.branch for step in candidate.steps]
        while self._batch:
            branch = self._batch[0]
            if proposer.should_wait(builder, branch):
                proposer.wait(self._turn.keep)
            elif proposer.propose(builder, branch):
                self._batch.remove(branch)
            builder = self._start_again() if self._batch else builder

    def _policy_of(self, base: str) -> Policy:
        policy = policy_files.policy_in_commit(self._repo, base)
        if not policy.landing_test:
            message = (
                f"the policy on {self._target} has no `landing.test`, so nothing would be tested"
            )
            raise BadInput("no-test-command", message, how_to_set_a_test(self._workspace, base))
        return policy

    def _reviews(self, policy: Policy) -> Reviews:
        if not policy.approvers:
            return lambda branch, policy: Approval()
        from brain.github.reviews import find_approval  # it brings in requests
        from brain.landing.proposing import forge_of

        return partial(find_approval, forge_of(self._workspace), self._workspace, 0)

    def _open_cards(self, base: str, branch: Submission) -> None:
        """As a push would, so that a refusal can name the card that a human is to answer."""
        if not self._is_dry_run and policy_files.pack_tree(self._repo, base):
            from brain.gate import reactions  # it loads the guardian

            proposal = Branch(self._repo, branch.tip, base, branch.name, lands=True)
            self._outcome.findings += reactions.react_to_push(self._workspace, proposal)

    def _conclude(self) -> None:
        """It must not hide why the landing has ended, nor that it has succeeded."""
        workspace = self._workspace
        rejections = (each for each in self._outcome.rejections if each.is_handed_back)
        handed_back = [self._hand_back(e) for e in rejections if e.branch.target == self._target]
        call = landing.conclude.call(self._target, self._turn.holder, handed_back)
        try:
            progress, abandoned = syncing.observations(workspace)
            workspace.write(call, can_wait=True, progress=progress, abandoned=abandoned)
        except (BrainError, OSError) as error:
            message = f"the ledger has yet to hear of this landing, since {error}"
            self._outcome.findings.append(
                Finding("not-recorded", WARNING, message, "Run `brain sync`.")
            )

    def _hand_back(self, rejection: Rejection) -> landing.HandBack:
        branch, _, reason, step, _, output = rejection
        session = branch.work.session or graph.describe(self._repo, [branch.tip])[0].session
        failure = Failure(reason, step, rejection.is_behind)
        return landing.HandBack(Tip.of(branch.work), session, failure, output)
