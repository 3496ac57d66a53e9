"""Taking, keeping and giving up claims."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from brain.claims.model import READ, SHARED, WRITE, Claim, full_session_id, live_claims
from brain.claims.rules import lifecycle, questions
from brain.claims.rules.placing import CONTEST, QUEUE, REFUSE
from brain.claims.wording import describe_obstacle, scopes_of
from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, tool
from brain.commands.support import inputs, shapes
from brain.commands.support.report import Report
from brain.coordination import claiming, parts, syncing
from brain.coordination.claiming import ClaimRequest, RequestStatus
from brain.core import clock, times
from brain.core.errors import BadInput
from brain.core.findings import ERROR, INFO, Finding
from brain.core.records import from_json
from brain.core.scopes.scope import Scope
from brain.core.text import listed, shell_words
from brain.decisions.model import OPEN_DECISIONS, Decision
from brain.ledger.operations import Outcome
from brain.setup.hooks import installation
from brain.work import looking, untracked
from brain.workspace.workspace import Workspace

_SCOPE = "a file, a folder, a glob, `.`, or a part: docs/plan.md#Backend, auth.py#Login.check"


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
    scopes: Annotated[list[str], Argument(_SCOPE, "SCOPE")]
    intent: inputs.Intent = ""
    ttl: Annotated[str | None, Option("such as 90m (default 2h, at most 8h)", "TIME")] = None
    mode: inputs.ModeOption = None
    read: Annotated[bool, Option("announce reading, which blocks nobody", one_of="access")] = False
    queue: Annotated[bool, Option("if taken, queue and return", one_of="taken")] = False
    wait: Annotated[str | None, Option("if taken, wait this long", "TIME", one_of="taken")] = None
    contest: Annotated[bool, Option("if taken, have it arbitrated", one_of="taken")] = False
    offline: Annotated[bool, Option("if the remote is unreachable, claim provisionally")] = False
    shared: Annotated[bool, Option("claim only the lines that you change", one_of="access")] = False

    def __post_init__(self) -> None:
        if not self.scopes or self.queue + self.contest + (self.wait is not None) > 1:
            hint = "Name a scope, and at most one of queue, wait and contest."
            raise BadInput("usage", "this is not one request for some scopes", hint)
        if self.read and self.shared:
            raise BadInput("usage", "a claim is for reading or shared", "Leave one of them out.")


@dataclass
class Release(Input):
    scopes: Annotated[list[str], Argument("default: all", "SCOPE")] = field(default_factory=list)
    now: Annotated[bool, Option("do not wait for its commits to land")] = False
    session: Annotated[str, Option("release another session's claims; it is told", "ID")] = ""


@dataclass
class Renew(Input):
    ttl: Annotated[str | None, Option("a new time to live", "TIME")] = None


@tool("claims.claim", Claimed, "claim", writes=True)
def claim(workspace: Workspace, given: ClaimScopes) -> Report:
    """Claim scopes before editing them, all or none. It succeeds only if they are held."""
    patience = 0.0 if given.wait is None else times.parse_duration(given.wait)
    request = ClaimRequest(
        inputs.scopes_by_every_name(workspace, given.scopes),
        ttl=workspace.policy.claim_ttl if given.ttl is None else inputs.ttl(given.ttl),
        access=READ if given.read else SHARED if given.shared else WRITE,
        if_taken=CONTEST if given.contest else QUEUE if given.queue or patience else REFUSE,
        mode=inputs.mode(workspace, given.mode),
        intent=inputs.text(given.intent, "the intent"),
        offline=given.offline,
    )

    if given.shared and (part := next((s for s in request.scopes if s.part), None)):
        hint = "Leave out --shared to hold that part, or name the file to share its lines."
        raise BadInput("bad-scope", f"{part.text} is a part of a file, and cannot be shared", hint)
    standing = claiming.claim(workspace, request)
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


@tool("claims.release", Released, "release", writes=True)
def release(workspace: Workspace, given: Release) -> Report:
    """Release claims. One with commits keeps others out until those land."""
    named = [inputs.scopes_by_every_name(workspace, [typed]) for typed in given.scopes]
    syncing.sync_if_reachable(workspace, is_letting_go=True)
    given = replace(given, session=full_session_id(workspace.ledger.read(), given.session))
    scopes = _as_claimed(workspace, named, given.session)
    holder = given.session or workspace.identity.session
    if holder == workspace.identity.session:
        looking.leave_out(workspace.repo, scopes or None)
    own = untracked.release(workspace, holder, lambda path: path in scopes or not scopes)
    if scopes and not (scopes := [scope for scope in scopes if scope not in own]):
        return Report(Released(released=own, landing=[]), [f"Released {listed(own)}."])
    progress = syncing.progress_of(workspace, holder)
    call = lifecycle.release.call(scopes, given.now, given.session)
    outcome = workspace.write(call, can_wait=True, progress=progress)
    return released(workspace, outcome, own, otherwise="There was nothing to release.")


def release_as_agent(workspace: Workspace, given: Release) -> Report:
    """Another session's claims are for a human to free, so an agent's call asks one."""
    if given.session in ("", workspace.identity.session):
        return release(workspace, given)
    named = [inputs.scopes_by_every_name(workspace, [typed]) for typed in given.scopes]
    syncing.sync(workspace)
    given = replace(given, session=full_session_id(workspace.ledger.read(), given.session))
    scopes = _as_claimed(workspace, named, given.session)
    with claiming.tentative_session(workspace, ""):  # the answer is addressed to it
        outcome = workspace.write(questions.ask_to_release.call(given.session, scopes, given.now))
    decision = from_json(Decision, outcome.data["decision"])
    message = f"only a human frees another session's claims, so {decision.id} asks one"
    asked = Finding("human-step", ERROR, message, "The answer will come to `brain inbox`.")
    data = {"released": [], "landing": [], "decisions": [shapes.decision_json(decision)]}
    return Report(data, shapes.decision_lines(decision), [asked], exit_code=1)


def released(
    workspace: Workspace, outcome: Outcome, also: Sequence[str] = (), *, otherwise: str = ""
) -> Report:
    freed = [*(claim.scope for claim in _claims_in(outcome, "freed")), *also]
    landing = _claims_in(outcome, "landing")
    body = [f"Released {listed(freed)}."] if freed else []
    if landing:
        holder = landing[0].session
        is_own = landing[0].worktree == workspace.identity.worktree
        whose = "" if is_own else f" --session {shell_words(holder)}"
        body += [
            f"Landing: {scopes_of(landing)}. Others stay out until its commits are on "
            f"{workspace.upstream.branch}; `brain release --now{whose}` frees it sooner."
        ]
    data = Released(released=freed, landing=shapes.claims_json(landing))
    return Report(data, body or list(filter(None, [otherwise])), outcome.findings)


@tool("claims.renew", Renewed, "renew", writes=True)
def renew(workspace: Workspace, given: Renew) -> Report:
    """Give this session's claims their full time again."""
    ttl = 0 if given.ttl is None else inputs.ttl(given.ttl)
    progress = syncing.progress_of(workspace, workspace.identity.session)
    outcome = workspace.write(lifecycle.renew.call(ttl), can_wait=True, progress=progress)
    claims = _claims_in(outcome, "claims")
    table = shapes.claims_table("Renewed", claims, workspace.identity.session)
    return Report(Renewed(claims=shapes.claims_json(claims)), [table], outcome.findings)


def _as_claimed(workspace: Workspace, named: list[list[Scope]], session: str) -> list[str]:
    """Of each scope's names, those that the session has claimed; else the first, to be refused."""
    session = session or workspace.identity.session
    claims = live_claims(workspace.ledger.read(), clock.now())
    own = {claim.area.key for claim in claims if claim.session == session}
    named = [[*names, parts.as_claimable(workspace, names[0])] for names in named]
    return [s.text for names in named for s in [s for s in names if s.key in own] or names[:1]]


def _claims_in(outcome: Outcome, key: str) -> list[Claim]:
    return [from_json(Claim, stored) for stored in outcome.data[key]]


def _granted(standing: RequestStatus) -> Report:
    first = standing.claims[0]
    kind = {READ: " for reading", SHARED: " for sharing"}.get(first.access, "") + (
        " provisionally" if first.provisional else ""
    )
    until = f"{times.utc(first.expires_at)} ({times.format_duration(first.ttl)})"
    return Report(
        body=[f"Claimed {scopes_of(standing.claims)}{kind} as {first.session}, until {until}."]
    )


def _not_granted(workspace: Workspace, standing: RequestStatus) -> Report:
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
