"""The gate for a pull request. The head is only data: its code, policy and signers go unused."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from brain.claims import syncing
from brain.claims.model import CLAIMS
from brain.claims.workspace import Workspace
from brain.core.errors import Denied, Unreachable
from brain.core.findings import ERROR, WARNING, Finding, has_error
from brain.core.policy import DEFAULT_MODE, PACK_FOLDER, Policy
from brain.gate import history, situations
from brain.gate.checker import check, open_case
from brain.gate.landing_rule import judge_landing
from brain.gate.proposal import Branch
from brain.git import policies
from brain.git.repository import Repository
from brain.git.signers import pinned_signers, signers_in_commit
from brain.git.upstream import trusted_policy
from brain.guardian.evaluator import Evaluation
from brain.guardian.packs import NO_PACK, Found, find_pack, pack_in_commit
from brain.guardian.replay import replay
from brain.guardian.summary import Lexicon
from brain.ledger.lock import locked


class Verdict(NamedTuple):
    branch: Branch
    findings: list[Finding]
    evaluations: list[Evaluation]
    base_pack: Found
    head_pack: Found
    scenarios: int

    @property
    def passes(self) -> bool:
        return not has_error(self.findings)


def open_for_check(repo: Repository, typed_base: str) -> tuple[Workspace, str]:
    """With the base's commit. It reads the remote, and writes nothing there."""
    base = history.find_commit(Workspace(repo, trusted_policy(repo, Policy())), typed_base)
    workspace = Workspace(repo, trusted_policy(repo, policies.policy_or_defaults(repo, base)))
    workspace.ledger.fetch()
    syncing.fetch_default_branch(workspace)
    default = signers_in_commit(repo, workspace.upstream.tip(), workspace.upstream.branch)
    workspace.signers = pinned_signers(repo) or default or signers_in_commit(repo, base, "the base")
    return workspace, base


def check_pull_request(
    workspace: Workspace,
    base: str,
    head: str,
    lexicon: Lexicon,
    *,
    name: str = "",
    missions: Sequence[str] = (),
) -> Verdict:
    repo, state = workspace.repo, workspace.ledger.read()
    history.complete(workspace, base, head)
    tip = history.without_trial_merge(repo, base, head)
    branch = Branch(repo, tip, base, name if name and tip == head else tip, lands=True)
    _fetch_holders_work(workspace, branch)
    # Nobody's own session, so that the verdict is the same wherever it is reached.
    case = open_case(workspace, branch, state, lexicon)
    findings = check(case._replace(session="", worktree="", unlabelled_mode=lambda: DEFAULT_MODE))

    base_pack = pack_in_commit(repo, base, lexicon())
    head_pack = find_pack(branch.files, branch.brain_folder, lexicon())
    pack_findings, scenarios = _check_head_pack(branch, head_pack)
    evaluations: list[Evaluation] = []
    if rulebook := base_pack.rulebook():
        situation = situations.of_branch(workspace, rulebook, branch)
        evaluations, at_gates = judge_landing(situation, branch.ref, missions)
        findings += at_gates
    findings += [NO_PACK] * (base_pack.loaded is None) + pack_findings
    return Verdict(
        branch, list(dict.fromkeys(findings)), evaluations, base_pack, head_pack, scenarios
    )


def _fetch_holders_work(workspace: Workspace, branch: Branch) -> None:
    """A squash of it can only be recognised with the commits at hand."""
    repo, claims = workspace.repo, workspace.ledger.read()[CLAIMS].values()
    absent = [c for c in claims if not all(repo.objects.commit(work.tip) for work in c.work)]
    crossed = [c for c in absent if any(map(c.area.covers, (x.path for x in branch.changes)))]
    if crossed and (remote := workspace.upstream.remote()):
        with contextlib.suppress(Unreachable, Denied), locked(repo):
            remote.fetch_commits(work.tip for claim in crossed for work in claim.work)


def _check_head_pack(branch: Branch, found: Found) -> tuple[list[Finding], int]:
    """What is wrong with a pack that the change leaves alone is not the change's fault."""
    rulebook = found.rulebook()
    replayed = replay(rulebook) if rulebook else []
    findings = [*(found.loaded.findings if found.loaded else ())]
    findings += [finding for each in replayed for finding in each.findings]
    if not any(c.path.startswith(found.brain_folder + PACK_FOLDER) for c in branch.changes):
        findings = [f._replace(severity=WARNING) for f in findings if f.severity == ERROR]
    return findings, len(replayed)
