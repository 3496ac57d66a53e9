"""Taking, keeping and giving up claims."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NotRequired

from typing_extensions import TypedDict

from brain.claims import claiming, syncing
from brain.claims.claiming import Request, Standing
from brain.claims.model import READ, WRITE, Claim, live_claims
from brain.claims.rules.requests import CONTEST, QUEUE, REFUSE
from brain.claims.wording import describe_obstacle, scopes_of
from brain.claims.workspace import Workspace
from brain.core import clock
from brain.core.errors import BadInput
from brain.core.findings import ERROR, INFO, Finding
from brain.core.records import from_json
from brain.core.scopes import Scope
from brain.core.text import shell_words
from brain.decisions.model import OPEN_DECISIONS
from brain.gate.invariants import Classifier
from brain.ledger.operations import Outcome
from brain.setup.hooks import installation
from brain.tools import inputs, shapes
from brain.tools.registry import Input, tool
from brain.tools.report import Report


class Claimed(TypedDict):
    session: str
    claims: list[shapes.ClaimJson]
    blockers: list[shapes.ClaimJson]
    decisions: NotRequired[list[shapes.DecisionJson]]


class Released(TypedDict):
    released: list[str]
    landing: list[shapes.ClaimJson]


class Renewed(TypedDict):
    claims: list[shapes.ClaimJson]


@dataclass
class ClaimScopes(Input):
    scopes: list[str]
    """Files, folders, globs, `.`, or sections such as docs/plan.md#Backend."""
    intent: str = ""
    """Why; other sessions see it."""
    ttl: str | None = None
    """Such as 90m; at most 8h."""
    mode: str | None = None
    read: bool = False
    """Announce reading, which blocks nobody."""
    queue: bool = False
    """If taken, queue and return."""
    wait: str | None = None
    """If taken, wait this long for it."""
    contest: bool = False
    """If taken, have it arbitrated."""
    offline: bool = False
    """If the remote is unreachable, claim provisionally."""

    def __post_init__(self) -> None:
        if not self.scopes or self.queue + self.contest + (self.wait is not None) > 1:
            hint = "Name a scope, and at most one of queue, wait and contest."
            raise BadInput("usage", "this is not one request for some scopes", hint)


@dataclass
class Release(Input):
    scopes: list[str] = field(default_factory=list)
    """By default, all of the session's."""
    now: bool = False
    """Do not wait for its commits to land."""
    session: str = ""
    """Release another session's claims; it is told."""


@dataclass
class Renew(Input):
    ttl: str | None = None


@tool("claims.claim", Claimed, writes=True)
def claim(workspace: Workspace, given: ClaimScopes) -> Report:
    """Claim scopes before editing them, all or none. Ok only if they are held."""
    patience = 0.0 if given.wait is None else clock.parse_duration(given.wait)
    request = Request(
        inputs.scopes_by_every_name(workspace, given.scopes),
        ttl=workspace.policy.claim_ttl if given.ttl is None else inputs.ttl(given.ttl),
        access=READ if given.read else WRITE,
        if_taken=CONTEST if given.contest else QUEUE if given.queue or patience else REFUSE,
        mode=inputs.mode(workspace, given.mode),
        intent=inputs.text(given.intent, "the intent"),
        offline=given.offline,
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
    misread = inputs.misread_scopes(workspace, request.scopes)
    findings = [
        *workspace.policy.warnings,
        *installation.ensure_guarded(workspace.repo),
        *misread,
        *inputs.misspelt_mode(workspace, request.mode),
        *standing.findings,
        *report.findings,
    ]
    return report._replace(data=data, findings=findings)


@tool("claims.release", Released, writes=True)
def release(workspace: Workspace, given: Release) -> Report:
    """Release claims. One with commits keeps others out until those land."""
    named = [inputs.scopes_by_every_name(workspace, [typed]) for typed in given.scopes]
    syncing.sync_if_reachable(workspace)
    scopes = _as_claimed(workspace, named, given.session)
    if given.session and given.session != workspace.identity.session:
        claims = live_claims(workspace.ledger.read(), clock.now())
        progress = syncing.observe(workspace, [c for c in claims if c.session == given.session])
    else:
        progress = syncing.own_progress(workspace)
    outcome = workspace.write(
        "release",
        can_wait=True,
        progress=progress,
        scopes=scopes,
        now=given.now,
        session=given.session,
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
    data = Released(released=[c.scope for c in freed], landing=shapes.claims_json(landing))
    return Report(data, body or list(filter(None, [otherwise])), outcome.findings)


@tool("claims.renew", Renewed, writes=True)
def renew(workspace: Workspace, given: Renew) -> Report:
    """Give this session's claims their full time again."""
    ttl = 0 if given.ttl is None else inputs.ttl(given.ttl)
    progress = syncing.own_progress(workspace)
    outcome = workspace.write("renew", can_wait=True, progress=progress, ttl=ttl)
    claims = _claims_in(outcome, "claims")
    table = shapes.claims_table("Renewed", claims, workspace.identity.session)
    return Report(Renewed(claims=shapes.claims_json(claims)), [table], outcome.findings)


def _as_claimed(workspace: Workspace, named: list[list[Scope]], session: str) -> list[str]:
    """Of each scope's names, those that the session has claimed; else the first, to be refused."""
    session = session or workspace.identity.session
    claims = live_claims(workspace.ledger.read(), clock.now())
    own = {claim.area.key for claim in claims if claim.session == session}
    return [s.text for names in named for s in [s for s in names if s.key in own] or names[:1]]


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
