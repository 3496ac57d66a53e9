"""Making a claim: gather what the rules need from git, submit, and wait if asked to."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from brain.claims import syncing
from brain.claims.landing import Target
from brain.claims.model import HELD, READ, SESSIONS, WAITING, WRITE, Claim, live_claims
from brain.claims.rules.requests import CONTEST, REFUSE, Wanted
from brain.claims.survey import Survey, has_stopped
from brain.claims.teamwork import LAST_LANDING, MARKS, Progress
from brain.claims.workspace import Workspace
from brain.core import clock, files
from brain.core.encoding import encoding_warnings
from brain.core.errors import BadInput, Refused, Unreachable
from brain.core.findings import INFO, WARNING, Finding
from brain.core.records import from_json
from brain.core.scopes import Scope, ScopeIndex, split_section
from brain.core.sections import Outline
from brain.core.text import did_you_mean, listed, shell_words
from brain.ledger.operations import Outcome

InvariantFinder = Callable[[Sequence[Scope]], list[str]]


class Request(NamedTuple):
    scopes: Sequence[Scope]
    ttl: float
    access: str = WRITE
    if_taken: str = REFUSE
    mode: str = ""
    intent: str = ""
    offline: bool = False


class Standing(NamedTuple):
    """Where a request stands."""

    claims: list[Claim]
    blockers: list[Claim]
    findings: list[Finding]

    @property
    def is_held(self) -> bool:
        return bool(self.claims) and all(claim.state != WAITING for claim in self.claims)


@contextmanager
def tentative_session(workspace: Workspace, label: str) -> Iterator[str]:
    """Named before the write, since a write can land unanswered; forgotten if it is refused."""
    identity = workspace.identity
    is_new = not identity.session
    session = identity.begin_session(label or workspace.repo.branch())
    try:
        yield session
    except (Refused, BadInput):
        if is_new and workspace.ledger.read()[SESSIONS].get(session) is None:
            identity.forget_session(session)
        raise
    identity.remember_session(session)


def claim(workspace: Workspace, request: Request, find_invariants: InvariantFinder) -> Standing:
    findings: list[Finding] = []
    mode = request.mode or workspace.current_mode(workspace.ledger.read())
    if workspace.policy.mode(mode).read_only and request.access == WRITE:
        request = request._replace(access=READ)
        findings.append(Finding("read-only", INFO, f"mode {mode} only takes read claims"))
    may_contest = request.if_taken == CONTEST or request.offline
    invariants = find_invariants(request.scopes) if may_contest else []
    survey = Survey(workspace)
    wanted = [
        Wanted(
            scope.text,
            _relatives(workspace, scope, findings),
            tuple(path for path in invariants if scope.covers(path)),
            survey.work_at_head(scope) if request.access == WRITE else (),
        )
        for scope in {scope.key: scope for scope in request.scopes}.values()
    ]
    with tentative_session(workspace, request.intent):
        outcome = _submit(workspace, request, wanted)
    standing = Standing(
        [from_json(Claim, claim) for claim in outcome.data["claims"]],
        [from_json(Claim, claim) for claim in outcome.data["blockers"]],
        [*findings, *outcome.findings],
    )
    if standing.is_held:
        standing.findings.extend(_pull_warnings(workspace, request.scopes))
    return standing


def wait_for(workspace: Workspace, standing: Standing, patience: float) -> Standing:
    """Poll until the request is granted. Giving up, or being interrupted, leaves the queue."""
    deadline = time.monotonic() + patience
    keys = {claim.area.key for claim in standing.claims}
    pause = 0.2
    try:
        while (left := deadline - time.monotonic()) > 0:
            time.sleep(min(pause, left))
            pause = min(pause * 1.5, 10.0)
            syncing.sync_if_reachable(workspace)
            now, session = clock.now(), workspace.identity.session
            own = [
                claim
                for claim in live_claims(workspace.ledger.read(), now)
                if claim.session == session and claim.area.key in keys and claim.access == WRITE
            ]
            if not any(claim.state == WAITING for claim in own):
                if {claim.area.key for claim in own if claim.state_at(now) == HELD} != keys:
                    return standing._replace(claims=[])
                standing = Standing(own, [], _pull_warnings(workspace, [c.area for c in own]))
                return standing
    finally:
        if not standing.is_held:
            workspace.write("withdraw", can_wait=True, ids=[claim.id for claim in standing.claims])
    return standing._replace(claims=[])


def _submit(workspace: Workspace, request: Request, wanted: list[Wanted]) -> Outcome:
    def attempt() -> Outcome:
        return workspace.write(
            "claim",
            can_wait=request.offline,
            progress=_observe_obstacles(workspace, request.scopes),
            wanted=wanted,
            ttl=request.ttl,
            access=request.access,
            if_taken=request.if_taken,
            tip=workspace.repo.head() or "",
            mode=request.mode,
            intent=request.intent,
        )

    # Being blocked has fetched the ledger, which may show an obstacle that git can clear.
    try:
        outcome = attempt()
    except Unreachable as outage:
        hint = "Retry when it is back, or add --offline for a claim that binds only this clone."
        raise Unreachable(outage.finding.code, outage.finding.message, hint) from None
    except Refused:
        if not syncing.tidy(workspace):
            raise
        return attempt()
    return attempt() if outcome.data["blockers"] and syncing.tidy(workspace) else outcome


def _observe_obstacles(workspace: Workspace, scopes: Sequence[Scope]) -> list[Progress]:
    """Before taking over a stale claim of this clone, check that it really has nothing to land."""
    now = clock.now()
    stopped = [c for c in live_claims(workspace.ledger.read(), now) if has_stopped(c, now)]
    index = ScopeIndex((claim.area, claim) for claim in stopped)
    obstacles = {claim.id: claim for scope in scopes for claim in index.overlapping(scope)}
    return Survey(workspace).observe(obstacles.values()) if obstacles else []


def _relatives(workspace: Workspace, scope: Scope, findings: list[Finding]) -> tuple[str, ...]:
    if not scope.section:
        return ()
    path, title = split_section(scope.text)
    data = files.read_markdown(workspace.repo.root, path)
    outline = Outline(data or b"", path)
    findings += encoding_warnings(data or b"", path)
    if data is not None and not outline.text_of(scope.section):
        guess = did_you_mean(str(title), (section.title for section in outline.sections))
        message = f"{path} has no heading {title!r} yet"
        findings.append(Finding("no-such-section", WARNING, message, guess.strip()))
    return outline.relatives_of(scope.section)


def _pull_warnings(workspace: Workspace, scopes: Sequence[Scope]) -> list[Finding]:
    repo, upstream = workspace.repo, workspace.upstream
    landing = workspace.ledger.read()[MARKS].get(LAST_LANDING)
    if landing and repo.objects.commit(landing.value) is None:
        syncing.fetch_default_branch(workspace)
    tip, head = upstream.tip(), repo.head()
    index = ScopeIndex((scope, scope) for scope in scopes)
    behind = [
        change.path
        for change in (Target(repo, head).changes_of(tip) if tip else ())
        if index.covering(change.path) and repo.objects.file(head, change.path) != change.new
    ]
    if not behind:
        return []
    verb = ("pull", upstream.remote_name) if upstream.remote_name else ("merge",)
    message = f"your copy is behind {upstream.branch}, which changed {listed(behind)}"
    hint = f"Pull first: `git {shell_words(*verb, upstream.branch)}`."
    return [Finding("pull-first", WARNING, message, hint)]
