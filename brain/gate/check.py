"""The gate: a proposed change goes in, and a verdict comes out. It calls every rule in `rules/`.

An edit, a commit, a push and a pull request are all judged here. It reads git objects, never the
work tree. A change never judges itself, and a path that equals the default branch's always passes.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from brain.config import policy_files
from brain.config.policy import PACK_FOLDER, SIGNERS_FILE, Policy
from brain.context.invariants import Classifier
from brain.coordination.lookup import ClaimLookup
from brain.core import clock
from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.findings import Finding
from brain.gate.context import CheckContext
from brain.gate.proposal import Branch, Proposal
from brain.gate.rules.claims import ClaimRule
from brain.gate.rules.entries import EntryRule
from brain.gate.rules.permissions import check_permissions
from brain.gate.rules.policy import POLICY_PATHS, check_policy
from brain.gate.rules.roles import check_roles
from brain.ledger.state import State
from brain.workspace.workspace import Workspace

if TYPE_CHECKING:
    from brain.guardian.evaluator import Evaluation


class Verdict(NamedTuple):
    of_change: list[Finding]
    of_missions: Sequence[Finding] = ()
    evaluations: Sequence["Evaluation"] = ()
    scenarios: int = 0
    """How many were replayed."""

    @property
    def findings(self) -> list[Finding]:
        return list(dict.fromkeys([*self.of_change, *self.of_missions]))


def context_for(workspace: Workspace, proposal: Proposal, state: State) -> CheckContext:
    return CheckContext(
        proposal,
        _judging_policy(proposal),
        state,
        ClaimLookup(proposal.repo, state),
        clock.now(),
        workspace.identity.session,
        workspace.identity.worktree,
        workspace.identity.clone,
        workspace.upstream.tip,
        lambda: workspace.current_mode(state),
        lambda: workspace.signers,
    )


def check(context: CheckContext) -> Verdict:
    proposal = context.proposal
    claims = ClaimRule(context)
    classifier = Classifier(proposal.repo, context.policy, proposal.judge, proposal.default_tips)
    entries = EntryRule(proposal, classifier, context.policy, context.signers)
    findings: list[Finding] = []
    changes = _not_from_default_branch(proposal, proposal.changes)
    for change in changes:
        findings += claims.check(change)
        if context.policy.require_claims:
            findings += claims.check_required(change)
        findings += entries.check(change)
        findings += check_policy(proposal, change)
        invariant = classifier.why_invariant(change) or entries.why_invariant(change)
        findings += check_permissions(context, classifier, claims, change, invariant)
        if change.new and change.path == proposal.brain_folder + SIGNERS_FILE:
            from brain.gate.rules.signers import check_new_signers  # with all of signatures

            findings += check_new_signers(entries.verifier, change.path)
    for change in _not_from_default_branch(proposal, proposal.overruled()):
        findings += claims.check(change)
    has_pack = policy_files.pack_tree(proposal.repo, proposal.judge)
    if has_pack:
        findings += check_roles(context, classifier.brain_folders[0], changes)
    is_landing = has_pack and proposal.lands and isinstance(proposal, Branch)
    if not (is_landing or context.is_pull_request or any(PACK_FOLDER in c.path for c in changes)):
        return Verdict(findings)

    from brain.gate.rules import missions, pack  # they load the guardian, with pydantic and YAML

    of_pack, scenarios = pack.check_pack(context, changes)
    landing = missions.check_missions(context)
    return Verdict(findings + of_pack, landing.findings, landing.evaluations, scenarios)


def _not_from_default_branch(proposal: Proposal, changes: list[Change]) -> list[Change]:
    file = proposal.repo.objects.file
    return [c for c in changes if all(file(tip, c.path) != c.new for tip in proposal.default_tips)]


def _judging_policy(proposal: Proposal) -> Policy:
    """A broken policy passes nothing, except the change that mends it."""
    try:
        return policy_files.policy_in_commit(proposal.repo, proposal.judge)
    except BadInput:
        if any(change.path in POLICY_PATHS for change in proposal.changes):
            return Policy()
        raise
