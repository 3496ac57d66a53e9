"""What follows a commit or a merge. It is too late to refuse, so these only record and tell."""

from brain.claims import syncing
from brain.claims.model import live_claims
from brain.claims.survey import Survey, has_stopped
from brain.claims.teamwork import SIGNALS
from brain.claims.workspace import Workspace
from brain.core import clock, files
from brain.core.errors import BrainError
from brain.core.findings import INFO, WARNING, Finding
from brain.core.text import quoted
from brain.gate.committing import FOLLOW_UP, workspace_at_head
from brain.gate.entry_rule import EntryRule
from brain.gate.invariants import Classifier
from brain.gate.proposal import Arrival
from brain.git.repository import Repository

_SIGNALS_SHOWN = 5


def after_commit(repo: Repository) -> tuple[list[Finding], bool]:
    """The findings, and whether something was left in the outbox for a background sync."""
    note = files.read_bytes(repo.worktree_file(FOLLOW_UP))
    if note is None:
        return [], False
    files.remove(repo.worktree_file(FOLLOW_UP))
    workspace, now = workspace_at_head(repo), clock.now()
    claims, survey = live_claims(workspace.ledger.read(), now), Survey(workspace)
    progress = survey.report_own(claims)
    findings = []
    # A merge that conflicted or was squashed ends in a commit, and post-merge never sees it.
    if note == b"merge":
        progress += survey.observe(claim for claim in claims if has_stopped(claim, now))
        findings = _audit_arrivals(workspace, repo.objects.commit("HEAD^"), staged=False)
    session = workspace.identity.session
    due = any(claim.session == session and claim.is_due_for_renewal(now) for claim in claims)
    if progress or due:
        workspace.ledger.defer(workspace.operation("renew", only_due=True, progress=progress))
    return findings, bool(progress or due)


def after_rewrite(repo: Repository) -> bool:
    """Whether something was left in the outbox: the check must learn of the holder's rewrites."""
    workspace = workspace_at_head(repo)
    claims = live_claims(workspace.ledger.read(), clock.now())
    if progress := Survey(workspace).own_rewrites(claims):
        workspace.ledger.defer(workspace.operation("sync", progress=progress))
    return bool(progress)


def after_merge(repo: Repository, *, squashed: bool) -> list[Finding]:
    files.remove(repo.worktree_file(FOLLOW_UP))
    workspace = workspace_at_head(repo)
    before = repo.head() if squashed else repo.objects.commit("ORIG_HEAD")
    findings = _audit_arrivals(workspace, before, staged=squashed)
    try:
        findings += syncing.sync_if_reachable(workspace)
        return findings + _waiting_signals(workspace)
    except BrainError as error:
        return [*findings, error.finding._replace(severity=WARNING)]


def _audit_arrivals(workspace: Workspace, before: str | None, *, staged: bool) -> list[Finding]:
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
