"""Before an edit, the gate and then a claim; and at every event, a look at what has changed."""

import os
from collections.abc import Collection, Mapping, Sequence

from brain.agents import marks, neighbours
from brain.agents.locating import content_of
from brain.agents.presence import Presence
from brain.claims.footprints import Lines
from brain.claims.model import WAITING, WRITE
from brain.claims.wording import warn_of_queue
from brain.coordination import background
from brain.core import files
from brain.core.findings import ERROR, WARNING, Finding, has_error
from brain.gate import second_look, waiting
from brain.gate.check import Verdict, check
from brain.gate.context import CheckContext
from brain.gate.edit import BeforeAndAfter, Edit, open_edit
from brain.git import adding
from brain.git.repository import Repository
from brain.work import looking, notes
from brain.work.changes import Baseline, FileChange
from brain.work.notes import Reservation
from brain.workspace.workspace import Workspace

HOLDS_THE_EDIT = (
    "claim-conflict",
    "lines-conflict",
    "number-taken",
    "permission-denied",
    "role-forbids",
    "GUARDIAN_PACK_UNAVAILABLE",
)
# A file is often unsound halfway through a series of edits. The commit judges the result.
_WORTH_SAYING = (
    *HOLDS_THE_EDIT,
    "invariant-unapproved",
    "change-unapproved",
    "entry-tampered",
    "entry-unverified",
    "heading-gone",
    "lines-outdated",
    "lines-combined",
)
_MOST_JUDGED, _MOST_DENIALS = 200, 50
_UNDO = "Your command has changed this, and its commit would be refused: undo that part. "


def check_edits(here: Presence, wanted: Mapping[str, bytes | None]) -> list[Finding]:
    """All files are judged before any is claimed, since a patch is applied whole or not at all."""
    workspace, repo = here.workspace, here.workspace.repo
    if workspace.policy.shares_edits and repo.is_partial():  # it would fetch what it lacks
        workspace = Workspace(Repository(repo.root, offline=True), workspace.policy)
    contents = {p: (content_of(os.path.join(repo.root, p)), after) for p, after in wanted.items()}
    edit = Edit(workspace, contents)
    if has_error(findings := neighbours.admit(here, edit)):
        return findings
    if not workspace.policy.shares_edits:
        findings += _claim_whole_files(workspace, edit)
    with notes.locked(repo):
        looking.look_around(workspace, contents)
        context, verdict = second_look.judge(workspace, open_edit(workspace, edit), "edit")
        said = _worth_saying(context, verdict)
        if _is_denied(said):
            _note_denials(context, said)
            waiting.note_waits(workspace, verdict.crossings, said)
            return said + note_event(workspace)
        waiting.end_met_waits(workspace, context.state, contents)
        editing = [Reservation(edit.as_stored(c), contents[c.path][1]) for c in edit.changes]
        return findings + said + _queue_warnings(context) + note_event(workspace, editing)


def note_event(workspace: Workspace, editing: Sequence[Reservation] = ()) -> list[Finding]:
    """Returns what the agent has yet to be told."""
    repo, had_session = workspace.repo, workspace.identity.session
    with notes.locked(repo):
        found = looking.look(workspace, is_event=True, editing=editing)
        findings = _news(repo, found)
    findings += _judge_written(workspace, found.written) if found.written else []
    if workspace.identity.session and not had_session:
        from brain.setup.hooks import installation  # only a session's first change needs it

        findings += installation.mend(repo)  # a new worktree may lack its manager's hooks
        installation.note_wiring(repo)
    if (unsent := workspace.ledger.outbox_size()) or workspace.ledger.refs.confirmed():
        background.start_sender(repo, has_news=bool(unsent))
    return findings


def _claim_whole_files(workspace: Workspace, edit: Edit) -> list[Finding]:
    """Under `claims.auto: exclusive`. That is atomic across machines, and so uses the network."""
    from brain.agents import claiming  # with all that writes the ledger

    context = open_edit(workspace, edit)
    if not (claiming.unclaimed(context, edit.contents) or claiming.may_have_landed(context)):
        return []
    verdict = check(context)
    if verdict.crossings or claiming.may_have_landed(context):
        claiming.refresh(workspace)
        verdict = check(context := open_edit(workspace, edit))
    if _is_denied(_worth_saying(context, verdict)):
        return []
    return claiming.claim_for_edit(workspace, context, edit.contents)


def _judge_written(workspace: Workspace, paths: Collection[str]) -> list[Finding]:
    """It is too late to refuse, so this only says what the commit will."""
    repo, contested = workspace.repo, notes.load(workspace.repo).contested
    paths = sorted(paths, key=lambda path: path not in contested)[:_MOST_JUDGED]
    context = open_edit(
        workspace, Edit(workspace, {p: _committed_and_present(repo, p) for p in paths})
    )
    with notes.locked(repo):
        context, verdict = second_look.judge(workspace, context)
    refusals = [f for f in verdict.findings if f.code in HOLDS_THE_EDIT and f.severity == ERROR]
    waiting.note_waits(workspace, verdict.crossings, refusals)
    if passed := set(paths).difference(finding.path for finding in refusals):
        waiting.end_met_waits(workspace, context.state, passed)
    said = [finding._replace(hint=_UNDO + finding.hint) for finding in refusals]
    said += [
        f
        for f in verdict.findings
        if f.code in ("invariant-unapproved", "lines-combined")
        or (f.code, f.severity) == ("lines-conflict", WARNING)
    ]
    said = [finding._replace(severity=WARNING) for finding in said]
    if not workspace.policy.shares_edits:
        from brain.agents import claiming  # with all that writes the ledger

        barred = {finding.path for finding in refusals}
        tracked = [path for path in paths if path not in barred and adding.is_tracked(repo, path)]
        said += claiming.claim_for_edit(workspace, context, tracked)
        if workspace.ledger.outbox_size():
            background.start(repo, "flush")
    return said


def _committed_and_present(repo: Repository, path: str) -> BeforeAndAfter:
    before = marks.content(repo, repo.objects.file(repo.head(), path))
    return before, files.read_bounded(os.path.join(repo.root, path))


def _news(repo: Repository, found: looking.Look) -> list[Finding]:
    """Each is told once, for as long as it lasts."""
    findings = dict(found.note.late)
    if found.note.is_sharing and (reason := background.recent_denial(repo)):
        message = f"your edits are not claimed on other machines, since {reason}"
        findings["denial"] = Finding("unclaimed", WARNING, message)
    if tuple(findings) != found.note.told:
        notes.save(repo, found.note._replace(told=tuple(findings)))
    return [finding for name, finding in findings.items() if name not in found.note.told]


def _note_denials(context: CheckContext, findings: list[Finding]) -> None:
    proposal, repo, named = context.proposal, context.proposal.repo, {f.path for f in findings}
    baseline, note = Baseline(repo, context.upstream.tip(), proposal.heads), notes.load(repo)
    denials = dict(list(note.denials.items())[-_MOST_DENIALS:])
    for stored in (proposal.as_stored(c) for c in proposal.changes if c.path in named):
        change = FileChange(baseline, stored.path, stored.new)
        lines = tuple(Lines(hunk.start, hunk.end) for hunk in change.beyond(stored.old))
        denials[stored.path] = notes.Denial(change.base_id, lines)
        if any(claim.clone != context.clone for claim in context.claims.covering(stored.path)):
            background.fetch_soon(repo)  # it may have been released on its own machine
    notes.save(repo, note._replace(denials=denials))


def _queue_warnings(context: CheckContext) -> list[Finding]:
    """For a file that the session does not share yet."""
    findings = []
    for path in (change.path for change in context.proposal.changes):
        claims = context.claims.covering(path)
        if not any(claim.session == context.session for claim in claims):
            waits = (c for c in claims if (c.state_at(context.now), c.access) == (WAITING, WRITE))
            findings += warn_of_queue(path, [claim.session for claim in waits])
    return findings


def _worth_saying(context: CheckContext, verdict: Verdict) -> list[Finding]:
    """An ignored file is nobody's work, unless someone has lines in it: they added it by force."""
    paths = {change.path for change in context.proposal.changes}
    findings = [_beforehand(f, paths) for f in verdict.findings if f.code in _WORTH_SAYING]
    if not _is_denied(findings):
        return findings
    with_lines = {finding.path for finding in findings if finding.code == "lines-conflict"}
    ignored = set(filter(context.proposal.repo.is_ignored, paths - with_lines))
    return [] if ignored == paths else [f for f in findings if f.path not in ignored]


def _is_denied(findings: list[Finding]) -> bool:
    return any(f.code in HOLDS_THE_EDIT and f.severity == ERROR for f in findings)


def _beforehand(finding: Finding, paths: set[str]) -> Finding:
    """The gate words things for a change that has been made."""
    if finding.code == "entry-tampered":
        edited = "an edit" if finding.path in paths else "an edit of what it imports"
        message = f"agents trust this file, and {edited} makes it tampered"
        return finding._replace(message=message, line=None)
    if finding.code == "entry-unverified":
        return finding._replace(severity=WARNING, message="its commit will need a seal")
    return finding
