"""What follows a merge or a rebase. It is too late to refuse, so this only records and tells."""

from brain.claims.teamwork import SIGNALS
from brain.context.invariants import Classifier
from brain.coordination import syncing
from brain.core import files
from brain.core.errors import BrainError
from brain.core.findings import INFO, WARNING, Finding
from brain.core.text import quoted
from brain.gate.commit import FOLLOW_UP, workspace_at_head
from brain.gate.proposal import Arrival
from brain.gate.rules.entries import EntryRule
from brain.git.repository import Repository
from brain.workspace.workspace import Workspace

_SIGNALS_SHOWN = 5


def after_merge(repo: Repository, *, squashed: bool) -> list[Finding]:
    files.remove(repo.worktree_file(FOLLOW_UP))
    workspace = workspace_at_head(repo)
    before = repo.head() if squashed else repo.objects.commit("ORIG_HEAD")
    findings = audit_arrivals(workspace, before, staged=squashed)
    try:
        findings += syncing.sync_if_reachable(workspace)
        return findings + _waiting_signals(workspace)
    except BrainError as error:
        return [*findings, error.finding._replace(severity=WARNING)]


def audit_arrivals(workspace: Workspace, before: str | None, *, staged: bool) -> list[Finding]:
    arrival = Arrival(workspace.repo, before, staged=staged)
    classifier = Classifier(workspace.repo, workspace.policy, before, [])
    entries = EntryRule(arrival, classifier, workspace.policy, lambda: workspace.signers)
    hint = "Do not rely on it until a human has reviewed it with `brain revalidate`."
    return [
        finding._replace(severity=WARNING, hint=hint)
        for change in arrival.changes
        for finding in entries.check(change)
    ]


def _waiting_signals(workspace: Workspace) -> list[Finding]:
    caller = workspace.caller()
    signals = [s for s in workspace.ledger.read()[SIGNALS].values() if s.is_pending_for(caller)]
    hint = f"Read {'it' if len(signals) == 1 else f'all {len(signals)}'} with `brain inbox`."
    return [
        Finding("signal", INFO, f"{s.type} from {s.sender}: {quoted(s.message)}", hint)
        for s in sorted(signals, key=lambda signal: signal.sent_at)[-_SIGNALS_SHOWN:]
    ]
