"""The one checker behind every hook. It reads git objects, never the work tree."""

from typing import TYPE_CHECKING

from brain.claims.lookup import ClaimLookup
from brain.claims.workspace import Workspace
from brain.core import clock
from brain.core.changes import Change
from brain.core.errors import BadInput
from brain.core.findings import Finding
from brain.core.policy import Policy
from brain.gate.case import Case
from brain.gate.claim_rule import ClaimRule
from brain.gate.entry_rule import EntryRule
from brain.gate.invariants import Classifier
from brain.gate.permission_rule import check_permissions
from brain.gate.policy_rule import POLICY_PATHS, check_pack, check_policy
from brain.gate.proposal import Proposal
from brain.git import policies
from brain.ledger.state import State

if TYPE_CHECKING:
    from brain.guardian.summary import Lexicon


def open_case(workspace: Workspace, proposal: Proposal, state: State, lexicon: "Lexicon") -> Case:
    return Case(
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
        lexicon,
    )


def check(case: Case) -> list[Finding]:
    proposal = case.proposal
    claims = ClaimRule(case)
    classifier = Classifier(proposal.repo, case.policy, proposal.judge, proposal.default_tips)
    entries = EntryRule(proposal, classifier, case.policy, case.signers)
    findings: list[Finding] = []
    changes = _not_from_default_branch(proposal, proposal.changes)
    for change in changes:
        findings += claims.check(change)
        if case.policy.require_claims:
            findings += claims.check_required(change)
        findings += entries.check(change)
        findings += entries.check_signers(change)
        findings += check_policy(proposal, change)
        invariant = classifier.why_invariant(change) or entries.why_invariant(change)
        findings += check_permissions(case, classifier, claims, change, invariant)
    for change in _not_from_default_branch(proposal, proposal.overruled()):
        findings += claims.check(change)
    if policies.pack_tree(proposal.repo, proposal.judge):
        from brain.gate.role_rule import check_roles

        findings += check_roles(case, classifier.brain_folders[0], changes)
    return findings + check_pack(proposal, changes, case.lexicon)


def _not_from_default_branch(proposal: Proposal, changes: list[Change]) -> list[Change]:
    file = proposal.repo.objects.file
    return [c for c in changes if all(file(tip, c.path) != c.new for tip in proposal.default_tips)]


def _judging_policy(proposal: Proposal) -> Policy:
    """A broken policy passes nothing, except the change that mends it."""
    try:
        return policies.policy_in_commit(proposal.repo, proposal.judge)
    except BadInput:
        if any(change.path in POLICY_PATHS for change in proposal.changes):
            return Policy()
        raise
