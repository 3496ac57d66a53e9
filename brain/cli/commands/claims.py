"""claim, release, renew"""

from argparse import Namespace
from collections.abc import Sequence

from brain.claims import claiming, syncing
from brain.claims.claiming import Request, Standing
from brain.claims.model import READ, WRITE, Claim, live_claims
from brain.claims.rules.requests import CONTEST, QUEUE, REFUSE
from brain.claims.wording import describe_obstacle, scopes_of
from brain.claims.workspace import Workspace
from brain.cli import shapes
from brain.cli.commands import inputs
from brain.cli.report import Report
from brain.core import clock
from brain.core.findings import ERROR, INFO, WARNING, Finding
from brain.core.records import from_json
from brain.core.scopes import Scope
from brain.core.text import shell_words
from brain.decisions.model import OPEN_DECISIONS
from brain.gate.invariants import Classifier
from brain.ledger.operations import Outcome
from brain.setup.hook_checks import is_guarded

_UNGUARDED = Finding(
    "hooks-missing",
    WARNING,
    "git-brain's hooks do not run in this worktree, so its commits are not checked",
    "Run `brain install`, then `brain doctor`.",
)


def claim(args: Namespace) -> Report:
    workspace = Workspace.open()
    patience = 0.0 if args.wait is None else clock.parse_duration(args.wait)
    request = Request(
        inputs.scopes(workspace, args.scopes),
        ttl=workspace.policy.claim_ttl if args.ttl is None else inputs.ttl(args.ttl),
        access=READ if args.read else WRITE,
        if_taken=CONTEST if args.contest else QUEUE if args.queue or patience else REFUSE,
        mode=inputs.mode(workspace, args.mode),
        intent=inputs.text(args.intent, "the intent"),
        offline=args.offline,
    )

    def find_invariants(scopes: Sequence[Scope]) -> list[str]:
        repo, tips = workspace.repo, list(filter(None, [workspace.upstream.tip()]))
        commits = dict.fromkeys([repo.head(), *tips])
        classifiers = (Classifier(repo, workspace.policy, commit, tips) for commit in commits)
        return sorted({path for each in classifiers for path in each.invariants_in(scopes)})

    standing = claiming.claim(workspace, request, find_invariants)
    if patience and not standing.is_held:
        standing = claiming.wait_for(workspace, standing, patience)
    report = _granted(standing) if standing.is_held else _not_granted(workspace, standing)
    data = {
        "session": workspace.identity.session,
        "claims": shapes.claims_json(standing.claims),
        "blockers": shapes.claims_json(standing.blockers),
        **report.data,
    }
    unguarded = [] if is_guarded(workspace.repo) else [_UNGUARDED]
    misread = inputs.misread_scopes(workspace, request.scopes)
    findings = [
        *workspace.policy.warnings,
        *unguarded,
        *misread,
        *standing.findings,
        *report.findings,
    ]
    return report._replace(data=data, findings=findings)


def release(args: Namespace) -> Report:
    workspace = Workspace.open()
    scopes = [scope.text for scope in inputs.scopes(workspace, args.scopes)]
    syncing.sync_if_reachable(workspace)
    if args.session and args.session != workspace.identity.session:
        claims = live_claims(workspace.ledger.read(), clock.now())
        progress = syncing.observe(workspace, [c for c in claims if c.session == args.session])
    else:
        progress = syncing.own_progress(workspace)
    outcome = workspace.write(
        "release",
        can_wait=True,
        progress=progress,
        scopes=scopes,
        now=args.now,
        session=args.session,
    )
    return released(workspace, outcome, otherwise="There was nothing to release.")


def released(workspace: Workspace, outcome: Outcome, *, otherwise: str = "") -> Report:
    freed, landing = (_claims_in(outcome, key) for key in ("freed", "landing"))
    body = [f"Released {scopes_of(freed)}."] if freed else []
    if landing:
        holder = landing[0].session
        is_own = landing[0].worktree == workspace.identity.worktree
        whose = "" if is_own else f" --session {shell_words(holder)}"
        body += [
            f"Landing: {scopes_of(landing)}. Others stay out until its commits are on "
            f"{workspace.upstream.branch}; `brain release --now{whose}` frees it sooner."
        ]
    data = {"released": [c.scope for c in freed], "landing": shapes.claims_json(landing)}
    return Report(data, body or list(filter(None, [otherwise])), outcome.findings)


def renew(args: Namespace) -> Report:
    workspace = Workspace.open()
    ttl = 0 if args.ttl is None else inputs.ttl(args.ttl)
    progress = syncing.own_progress(workspace)
    outcome = workspace.write("renew", can_wait=True, progress=progress, ttl=ttl)
    claims = _claims_in(outcome, "claims")
    table = shapes.claims_table("Renewed", claims, workspace.identity.session)
    return Report({"claims": shapes.claims_json(claims)}, [table], outcome.findings)


def _claims_in(outcome: Outcome, key: str) -> list[Claim]:
    return [from_json(Claim, stored) for stored in outcome.data[key]]


def _granted(standing: Standing) -> Report:
    first = standing.claims[0]
    kind = " for reading" * (first.access == READ) + " provisionally" * first.provisional
    until = f"{clock.utc(first.expires_at)} ({clock.format_duration(first.ttl)})"
    return Report(
        body=[f"Claimed {scopes_of(standing.claims)}{kind} as {first.session}, until {until}."]
    )


def _not_granted(workspace: Workspace, standing: Standing) -> Report:
    now = clock.now()
    obstacles = [describe_obstacle(blocker, now) for blocker in standing.blockers]
    if not standing.claims:
        hint = "Wait longer, or use --queue to keep your place and get a signal."
        reasons = [f"gave up waiting: {obstacle}" for obstacle in obstacles]
        return Report(
            findings=[Finding("scope-taken", ERROR, r, hint) for r in reasons], exit_code=1
        )
    requests = {claim.request for claim in standing.claims}
    decisions = [
        decision
        for decision in workspace.ledger.read()[OPEN_DECISIONS].values()
        if decision.about.get("request") in requests
        or workspace.identity.session in decision.about.get("cycle", ())
    ]
    hint = "Work on something else meanwhile: `brain inbox` tells you when it is yours."
    return Report(
        {"decisions": [shapes.decision_json(decision) for decision in decisions]},
        [
            f"Queued for {scopes_of(standing.claims)} as {workspace.identity.session}.",
            *(line for decision in decisions for line in shapes.decision_lines(decision)),
        ],
        [Finding("queued", INFO, obstacle, hint) for obstacle in obstacles],
        exit_code=1,
    )
