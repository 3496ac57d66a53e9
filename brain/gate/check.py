"""The gate: a proposed change goes in, and a verdict comes out. It calls every rule in `rules/`.

An edit, a commit, a push and a pull request are all judged here. It reads git objects, never the
work tree. A change never judges itself, and a path that equals the default branch's always passes.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from brain.claims.work import WORK
from brain.config import policy_files
from brain.config.policy import PACK_FOLDER, SIGNERS_FILE, Policy
from brain.context.invariants import Classifier
from brain.core import clock
from brain.core.changes import Change, may_be_numbered
from brain.core.errors import BadInput
from brain.core.findings import ERROR, WARNING, Finding
from brain.gate.context import CheckContext
from brain.gate.crossings import Crossing, refusals
from brain.gate.proposal import Branch, Proposal
from brain.gate.rules.agent_hooks import check_agent_hooks
from brain.gate.rules.claims import ClaimRule
from brain.gate.rules.entries import EntryRule
from brain.gate.rules.permissions import check_permissions
from brain.gate.rules.policy import POLICY_PATHS, check_policy
from brain.ledger.state import State
from brain.work.lookup import ClaimLookup
from brain.workspace.workspace import Workspace

if TYPE_CHECKING:
    from brain.context.verifier import EntryVerifier
    from brain.guardian.evaluator import Evaluation


class Verdict(NamedTuple):
    of_change: list[Finding]
    of_missions: Sequence[Finding] = ()
    evaluations: Sequence["Evaluation"] = ()
    scenarios: int = 0
    """How many were replayed."""
    unenforced: Sequence[Finding] = ()
    """Refusals that `claims.enforce: false` has turned into warnings."""
    crossings: Sequence[Crossing] = ()
    """The claims that it goes into, with a human's yes or without."""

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
        workspace.upstream,
        lambda: workspace.current_mode(state),
        lambda: workspace.signers,
    )


def check(context: CheckContext) -> Verdict:
    proposal = context.proposal
    claims = ClaimRule(context)
    classifier = Classifier(proposal.repo, context.policy, proposal.judge, proposal.default_tips)
    entries = EntryRule(
        proposal, classifier, context.policy, context.signers, partial(_with_ways_to_seal, context)
    )
    findings: list[Finding] = []
    changes = _not_from_default_branch(proposal, proposal.changes)
    of_claims, crossings = _check_claims(context, claims, changes)
    unenforced = [
        f for f in of_claims if f.severity == ERROR and not context.policy.enforces_claims
    ]
    findings += [
        _as_warning(finding) if finding in unenforced else finding for finding in of_claims
    ]
    for change in changes:
        findings += entries.check(change)
        findings += check_policy(proposal, change)
        findings += check_agent_hooks(proposal.repo, change)
        invariant = classifier.why_invariant(change) or entries.why_invariant(change)
        findings += check_permissions(context, classifier, claims, change, invariant)
        if change.new and change.path == proposal.brain_folder + SIGNERS_FILE:
            from brain.gate.rules.signers import check_new_signers  # with all of signatures

            findings += check_new_signers(entries.verifier, change.path)
    has_pack = policy_files.pack_tree(proposal.repo, proposal.judge)
    if has_pack:
        from brain.gate.rules.roles import check_roles  # few repositories have a pack

        findings += check_roles(context, classifier.brain_folders[0], changes)
    is_landing = has_pack and proposal.lands and isinstance(proposal, Branch)
    if not (is_landing or context.is_pull_request or any(PACK_FOLDER in c.path for c in changes)):
        return Verdict(findings, unenforced=unenforced, crossings=crossings)

    from brain.gate.rules import missions, pack  # they load the guardian, with pydantic and YAML

    of_pack, scenarios = pack.check_pack(context, changes)
    landing = missions.check_missions(context)
    return Verdict(
        findings + of_pack, landing.findings, landing.evaluations, scenarios, unenforced, crossings
    )


def _check_claims(
    context: CheckContext, claims: ClaimRule, changes: list[Change]
) -> tuple[list[Finding], list[Crossing]]:
    proposal = context.proposal
    found: list[Finding | Crossing] = []
    for change in (*changes, *_not_from_default_branch(proposal, proposal.overruled())):
        found += claims.check(change)
    if _may_meet_lines(context, changes) or context.policy.require_claims:
        from brain.gate.rules import lines  # with all that compares lines

        rule = lines.LinesRule(context)
        found += [each for change in changes for each in rule.check(change)]
        found += [
            each for c in proposal.changes if not c.new for each in rule.check_former_names(c)
        ]
        for change in changes if context.policy.require_claims else ():
            found += () if rule.is_free(change.path) else claims.check_required(change)
    crossings = [each for each in found if isinstance(each, Crossing)]
    findings = [each for each in found if isinstance(each, Finding)]
    if added := [c.path for c in changes if not c.old and may_be_numbered(c.path)]:
        from brain.gate.rules.numbers import check_number  # few changes add a numbered file

        findings += (each for path in added for each in check_number(context, path, added))
    if proposal.lands and isinstance(proposal, Branch):
        from brain.gate.rules.stacks import check_stack  # only what lands needs it

        findings += check_stack(context, proposal)
    return refusals(context, crossings) + findings, crossings


def _may_meet_lines(context: CheckContext, changes: list[Change]) -> bool:
    if context.proposal.is_edit and context.policy.shares_edits:
        return True
    is_alone = all(work.session == context.session != "" for work in context.state[WORK].values())
    return not is_alone or any(
        c.footprints
        for each in changes
        for c in context.claims.covering(each.path)
        if c.session != context.session
    )


def _with_ways_to_seal(
    context: CheckContext, verifier: "EntryVerifier", finding: Finding
) -> Finding:
    from brain.gate.consent import with_ways_to_seal  # few commits need a decision

    return with_ways_to_seal(context, verifier, finding)


def _as_warning(finding: Finding) -> Finding:
    message = f"{finding.message}. Only `claims.enforce: false` lets this through"
    return finding._replace(severity=WARNING, message=message)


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
