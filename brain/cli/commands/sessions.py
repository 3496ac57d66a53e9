"""start, end, handoff"""

from argparse import Namespace

from brain.claims import syncing
from brain.claims.claiming import tentative_session
from brain.claims.model import Claim, Session
from brain.claims.wording import scopes_of
from brain.claims.workspace import Workspace
from brain.cli import shapes
from brain.cli.commands import inputs
from brain.cli.commands.claims import released
from brain.cli.report import Report
from brain.core.findings import WARNING, Finding
from brain.core.records import Json, from_json
from brain.git import diffs, graph

_MOST_COMMITS = 50
_MOST_FILES = 200


def start(args: Namespace) -> Report:
    workspace = Workspace.open()
    details = {
        name: inputs.text(getattr(args, name), f"the {name}")
        for name in ("role", "mission", "intent")
    }
    mode = inputs.mode(workspace, args.mode)
    with tentative_session(workspace, args.intent):
        outcome = workspace.write("start", can_wait=True, mode=mode, **details)
    session = from_json(Session, outcome.data["session"])
    return Report(
        {"session": session.id, **shapes.session_json(session)},
        [f"Session {session.id} is live, in mode {session.mode}."],
        [*workspace.policy.warnings, *outcome.findings],
    )


def end(args: Namespace) -> Report:
    workspace = Workspace.open()
    if not (session := workspace.identity.session):
        return Report(
            {"session": None, "released": [], "landing": []}, ["There is no session here."]
        )
    syncing.sync_if_reachable(workspace)
    outcome = workspace.write("end", can_wait=True, progress=syncing.own_progress(workspace))
    workspace.identity.forget_session(session)
    report = released(workspace, outcome)
    return report._replace(
        data={"session": session, **report.data}, body=[f"Ended {session}.", *report.body]
    )


def handoff(args: Namespace) -> Report:
    from brain.git.history import read_log

    workspace = Workspace.open()
    note = inputs.text(args.note, "the note")
    syncing.sync(workspace)
    progress = syncing.own_progress(workspace)
    repo, head, branch = workspace.repo, workspace.repo.head(), workspace.repo.branch()
    base = graph.merge_base(repo, workspace.upstream.tip(), head) if head else None
    log = read_log(repo, head, since=base, limit=_MOST_COMMITS) if head else []
    changes = diffs.between(repo, base, head) if head else []
    work: Json = {
        "branch": branch,
        "commits": [f"{entry.oid} {entry.subject[:100]}" for entry in log],
        "files": [change.path for change in changes[:_MOST_FILES]],
    }
    outcome = workspace.write("handoff", progress=progress, to=args.session, note=note, **work)
    claims = [from_json(Claim, stored) for stored in outcome.data["claims"]]
    findings = list(outcome.findings)
    remote = workspace.upstream.remote_name
    if log and remote and repo.objects.commit(f"refs/remotes/{remote}/{branch}") != head:
        message = "these commits are not pushed, so another clone cannot get them"
        findings.append(Finding("not-pushed", WARNING, message, f"Run `git push {remote} HEAD`."))
    return Report(
        {"to": args.session, "claims": shapes.claims_json(claims), **work},
        [f"Handed {scopes_of(claims)} to {args.session}."],
        findings,
    )
