"""The question about a change: all that a yes to it would allow, and what it could not."""

from functools import partial
from typing import NamedTuple

from brain.claims.rules.questions import change_question
from brain.commands.support import inputs
from brain.config.policy import SIGNERS_FILE
from brain.context.approved import wanted_seals
from brain.context.invariants import Classifier
from brain.context.kinds import is_skill
from brain.context.layout import folder_of
from brain.context.sealed import secrecy_in
from brain.context.verifier import EntryVerifier
from brain.coordination import syncing
from brain.core.changes import Change
from brain.core.errors import BadInput, Refused
from brain.core.findings import ERROR, Finding
from brain.core.records import Json, to_json
from brain.core.text import shell_words
from brain.decisions.excerpts import excerpt_of
from brain.decisions.model import versions_of
from brain.decisions.rules import Question
from brain.gate.check import Verdict, check, context_for
from brain.gate.history import find_commit
from brain.gate.proposal import Branch, Proposal, StagedCommit
from brain.gate.pull_request import as_the_check_sees_it
from brain.git.files import CommitFiles
from brain.guardian.digests import change_digest, work_in
from brain.signatures.signers import Signers
from brain.workspace.workspace import Workspace

_NO_YES_LIFTS = ("permission-denied", "role-forbids", "entry-invalid")
_NEEDS_A_SEAL = ("entry-tampered", "entry-unverified")


class ChangeQuestion(NamedTuple):
    question: Question
    obstacles: list[Finding]
    """What would refuse the change even after a yes."""


def about_change(
    workspace: Workspace, paths: list[str], ref: str | None, reason: str
) -> ChangeQuestion:
    syncing.sync(workspace)  # a yes crosses only the claims that it names
    workspace.fetch_default_branch()
    proposal = _proposal(workspace, ref)
    changes = _chosen(workspace, proposal, paths)
    classifier = Classifier(workspace.repo, workspace.policy, proposal.judge, proposal.default_tips)
    _refuse_bad_signers(proposal, changes, classifier.brain_folders[0] + SIGNERS_FILE)
    verdict = _judge(workspace, proposal)
    before, after = (
        EntryVerifier(files, proposal.brain_folder, lambda: workspace.signers)
        for files in (CommitFiles(workspace.repo, proposal.onto), proposal.files)
    )
    concerns = partial(_concerns, after)
    errors = [f for f in verdict.findings if f.severity == ERROR and concerns(f, changes)]
    obstacles = [finding for finding in errors if finding.code in _NO_YES_LIFTS]
    unsealed = [finding for finding in errors if finding.code in _NEEDS_A_SEAL]
    # A seal covers a skill's folder and a file's imports, so the human sees all their changes.
    changes = [
        c for c in proposal.changes if c in changes or any(concerns(f, [c]) for f in unsealed)
    ]
    try:
        entries = [str(finding.path) for finding in unsealed]
        seals = to_json(wanted_seals(workspace.repo, before, after, entries))
    except Refused as refusal:
        seals, obstacles = {}, obstacles + refusal.findings
    about = {
        **versions_of(changes),
        "invariants": sorted(c.path for c in changes if classifier.why_invariant(c)),
        "digest": ref and change_digest(work_in(proposal.changes, classifier.brain_folders[0])),
        "seals": seals,
        **_claims_crossed(verdict, changes),
    }
    place = f"{workspace.repo.branch() or 'a detached HEAD'}, in {workspace.caller().instance}"
    source = f"The change is on {ref}." if ref else f"The change is staged on {place}."
    context = f"{reason} {source}".strip()
    excerpt = excerpt_of(workspace.repo, changes, secrecy_in(workspace.repo, proposal.onto))
    question = change_question(about, context, excerpt, is_signed=bool(workspace.signers))
    return ChangeQuestion(question, obstacles)


def _proposal(workspace: Workspace, ref: str | None) -> Proposal:
    repo, upstream = workspace.repo, workspace.upstream
    if ref is None:
        session = workspace.identity.session
        return StagedCommit(repo, session, upstream.tip_seen_by_user(), lands=False)
    tip, releases = find_commit(workspace, ref), upstream.landing_tips()
    return Branch(repo, tip, upstream.tip(), ref, lands=False, releases=releases)


def _chosen(workspace: Workspace, proposal: Proposal, paths: list[str]) -> list[Change]:
    scopes, ref = inputs.scopes(workspace, paths), proposal.ref
    for typed, scope in zip(paths, scopes, strict=True):
        if not any(scope.covers(change.path) for change in proposal.changes):
            where = f"on {ref}, compared with {workspace.upstream.branch}" if ref else "staged"
            hint = f"Stage it with `git add {shell_words(typed)}`, or name its branch with --ref."
            raise BadInput(
                "no-change",
                f"there is no change to {scope.text} {where}",
                "Check the path and the branch." if ref else hint,
            )
    return [c for c in proposal.changes if any(scope.covers(c.path) for scope in scopes)]


def _refuse_bad_signers(proposal: Proposal, changes: list[Change], path: str) -> None:
    if any(change.new and change.path == path for change in changes):
        listed = Signers(proposal.files.read_markdown(path), path)
        if problems := list(listed.problems(path)):
            raise BadInput.of(problems[:3])


def _judge(workspace: Workspace, proposal: Proposal) -> Verdict:
    if isinstance(proposal, Branch):
        return check(as_the_check_sees_it(workspace, proposal))
    return check(context_for(workspace, proposal, workspace.ledger.read()))


def _concerns(verifier: EntryVerifier, finding: Finding, changes: list[Change]) -> bool:
    path = finding.path or ""
    if finding.code.startswith("entry-") and is_skill(path):
        return any(change.path.startswith(folder_of(path)) for change in changes)
    paths = verifier.covered_paths(path) if finding.code in _NEEDS_A_SEAL else [path]
    return any(change.path in paths for change in changes)


def _claims_crossed(verdict: Verdict, changes: list[Change]) -> Json:
    crossings = [each for each in verdict.crossings if each.change in changes]
    ids: dict[str, set[str]] = {}
    for each in crossings:
        ids.setdefault(each.change.path, set()).add(each.claim.id)
    return {
        "crosses": {path: sorted(of_path) for path, of_path in ids.items()},
        "held": sorted({each.claim.scope for each in crossings}),
        "holders": sorted({each.claim.session for each in crossings}),
    }
