"""Making a claim: gather what the rules need from git, submit, and wait if asked to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from brain.claims.model import CLAIMS, HELD, SESSIONS, SHARED, WAITING, WRITE, Claim, live_claims
from brain.claims.rules import acquire, lifecycle
from brain.claims.rules.placing import CONTEST, REFUSE, Wanted
from brain.claims.rules.rule import Call
from brain.claims.teamwork import LAST_LANDING, MARKS
from brain.claims.wording import warn_of_queue
from brain.claims.work import WorkNews
from brain.context.invariants import invariants_in
from brain.coordination import parts, syncing
from brain.core import clock
from brain.core.errors import BadInput, Refused, Unreachable
from brain.core.findings import WARNING, Finding
from brain.core.records import from_json
from brain.core.scopes.scope import Scope, ScopeIndex
from brain.core.scopes.typed import real_scope
from brain.core.text import listed, shell_words
from brain.core.withholding import withhold
from brain.ledger.operations import Outcome
from brain.work import looking, notes
from brain.work.following import Follower, has_stopped
from brain.work.footprints import Survey
from brain.work.landing import changes_of
from brain.work.requests import spans_of_part, turns_in_the_way
from brain.work.stacking import claims_below, works_of
from brain.workspace.workspace import Workspace


class ClaimRequest(NamedTuple):
    scopes: Sequence[Scope]
    ttl: float
    access: str = WRITE
    if_taken: str = REFUSE
    mode: str = ""
    intent: str = ""
    offline: bool = False
    automatic: bool = False


class RequestStatus(NamedTuple):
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
    session = identity.begin_session(withhold(label) or workspace.repo.branch())
    try:
        yield session
    except (Refused, BadInput):
        if is_new and workspace.ledger.read()[SESSIONS].get(session) is None:
            identity.forget_session(session)
        raise
    identity.remember_session(session)


def claim(workspace: Workspace, request: ClaimRequest) -> RequestStatus:
    if request.access == SHARED or _may_meet_lines(workspace, request.scopes):
        syncing.sync_if_reachable(workspace)  # lines are compared here, and not by the rules
    if request.automatic:  # or work that has landed would be recorded, and free the claim at once
        _fetch_what_has_landed(workspace)
    may_contest = request.if_taken == CONTEST or request.offline
    wanted = for_own(workspace, request.scopes, may_contest=may_contest)

    def call() -> Call:
        stacked = _with_foundations(workspace, wanted)
        return _call(workspace, request, [w._replace(automatic=request.automatic) for w in stacked])

    try:
        with tentative_session(workspace, request.intent):
            outcome = submit(workspace, call, wanted, can_wait=request.offline)
    except Unreachable as outage:
        hint = "Retry when it is back, or add --offline for a claim that binds only this clone."
        raise Unreachable(outage.finding.code, outage.finding.message, hint) from None
    findings = [f for scope in request.scopes for f in parts.warnings_about(workspace, scope)]
    standing = RequestStatus(
        [from_json(Claim, claim) for claim in outcome.data["claims"]],
        [from_json(Claim, claim) for claim in outcome.data["blockers"]],
        [*findings, *outcome.findings],
    )
    if standing.is_held:
        standing.findings.extend(_pull_warnings(workspace, request.scopes))
        standing.findings.extend(
            f for c in standing.claims for f in warn_of_queue(c.scope, c.after)
        )
    if request.access == SHARED:
        with notes.locked(workspace.repo):
            looking.look(workspace, taking_up=[c.scope for c in standing.claims if c.state == HELD])
    return standing


def _call(workspace: Workspace, request: ClaimRequest, wanted: list[Wanted]) -> Call:
    terms = (request.if_taken, request.mode, request.intent)
    if request.access != SHARED:
        return acquire.claim.call(wanted, request.ttl, request.access, *terms)
    note = notes.load(workspace.repo)
    denials = note.denials if request.if_taken != REFUSE else {}
    files_only = [
        w.scope
        for w in wanted
        if not (Scope.parse(w.scope).is_glob or w.scope.endswith("/") or w.scope == ".")
    ]
    survey = Survey(workspace, [*note.uncommitted, *files_only])
    behind = {path: turns_in_the_way(survey, path, denials.get(path)) for path in files_only}
    # A wait for lines is for an edit, and so ends with that edit's lines.
    waits_for = ((item, behind.get(item.scope, ())) for item in wanted)
    wanted = [item._replace(behind=turns, automatic=bool(turns)) for item, turns in waits_for]
    shares = list(filter(None, (survey.share(path, is_new_work=True) for path in files_only)))
    standings = survey.standing(bool(note.uncommitted), False)
    return acquire.claim_shared.call(wanted, shares, request.ttl, *terms, standings)


def _may_meet_lines(workspace: Workspace, scopes: Sequence[Scope]) -> bool:
    return workspace.policy.shares_edits and any(scope.part for scope in scopes)


def wait_for(workspace: Workspace, standing: RequestStatus, patience: float) -> RequestStatus:
    """Poll until the request is granted. Giving up, or being interrupted, leaves the queue."""
    keys, access = {claim.area.key for claim in standing.claims}, standing.claims[0].access
    try:
        for _ in syncing.polling(workspace, patience):
            now, session = clock.now(), workspace.identity.session
            own = [
                claim
                for claim in live_claims(workspace.ledger.read(), now)
                if claim.session == session and claim.area.key in keys and claim.access == access
            ]
            if not any(claim.state == WAITING for claim in own):
                if {claim.area.key for claim in own if claim.state_at(now) == HELD} != keys:
                    return standing._replace(claims=[])
                standing = RequestStatus(own, [], _pull_warnings(workspace, [c.area for c in own]))
                return standing
    finally:
        if not standing.is_held:
            workspace.write(
                lifecycle.withdraw.call([c.id for c in standing.claims if not c.footprints]),
                can_wait=True,
            )
    return standing._replace(claims=[])


def from_root(workspace: Workspace, scopes: Iterable[str]) -> list[Scope]:
    """Scopes that a document gives, as a task or an index does."""
    return [real_scope(Scope.parse(text), workspace.repo.root) for text in scopes]


def for_another(workspace: Workspace, scopes: Iterable[str]) -> list[Wanted]:
    """What the rules need to know of scopes that a session elsewhere is to hold."""
    return [
        _wanted(workspace, scope) for scope in _distinct(workspace, from_root(workspace, scopes))
    ]


def for_own(
    workspace: Workspace, scopes: Sequence[Scope], *, may_contest: bool = False
) -> list[Wanted]:
    """The same for this worktree, whose branch may have work there already."""
    invariants = invariants_in(workspace, scopes) if may_contest else []
    follower = Follower(workspace)
    wanted = [
        _wanted(workspace, scope)._replace(
            invariants=tuple(filter(scope.covers, invariants)), work=follower.at_head(scope)
        )
        for scope in _distinct(workspace, scopes)
    ]
    return _with_foundations(workspace, wanted)


def _with_foundations(workspace: Workspace, wanted: Sequence[Wanted]) -> list[Wanted]:
    repo, session = workspace.repo, workspace.identity.session
    state = workspace.ledger.read()
    index = ScopeIndex((claim.area, claim) for claim in state[CLAIMS].values() if claim.works)
    below = (index.overlapping(Scope.parse(item.scope, item.relatives)) for item in wanted)
    return [
        item._replace(builds_on=claims_below(repo, state, overlapping, session))
        for item, overlapping in zip(wanted, below, strict=True)
    ]


def submit(
    workspace: Workspace,
    call: Callable[[], Call],
    wanted: Sequence[Wanted],
    *,
    can_wait: bool = False,
) -> Outcome:
    """Being blocked fetches the ledger, which may show an obstacle that git can clear."""

    def attempt() -> Outcome:
        progress = _observe_obstacles(workspace, [Scope.parse(item.scope) for item in wanted])
        return workspace.write(call(), can_wait=can_wait, progress=progress)

    def has_news() -> bool:
        return syncing.tidy(workspace) or _with_foundations(workspace, wanted) != known

    known = _with_foundations(workspace, wanted)

    try:
        outcome = attempt()
    except Refused:
        if not has_news():
            raise
        return attempt()
    return attempt() if outcome.data.get("blockers") and has_news() else outcome


def _distinct(workspace: Workspace, scopes: Iterable[Scope]) -> Iterable[Scope]:
    return {s.key: s for s in (parts.as_claimable(workspace, scope) for scope in scopes)}.values()


def _wanted(workspace: Workspace, scope: Scope) -> Wanted:
    if not scope.part:
        return Wanted(scope.text, scope.relatives)
    relatives = parts.relatives_of(workspace, scope)
    return Wanted(scope.text, relatives, spans=spans_of_part(workspace, scope))


def _observe_obstacles(workspace: Workspace, scopes: Sequence[Scope]) -> list[WorkNews]:
    """Before taking over a stale claim of this clone, check that it really has nothing to land."""
    state, now = workspace.ledger.read(), clock.now()
    index = ScopeIndex((c.area, c) for c in live_claims(state, now) if has_stopped(c, now))
    if not (obstacles := [claim for scope in scopes for claim in index.overlapping(scope)]):
        return []
    works = {work.key: work for claim in obstacles for work in works_of(state, claim)}
    return (follower := Follower(workspace)).unrecorded() + follower.observe(works.values())


def _fetch_what_has_landed(workspace: Workspace) -> None:
    landing = workspace.ledger.read()[MARKS].get(LAST_LANDING)
    if landing and workspace.repo.objects.commit(landing.value) is None:
        workspace.fetch_default_branch()


def _pull_warnings(workspace: Workspace, scopes: Sequence[Scope]) -> list[Finding]:
    repo, upstream = workspace.repo, workspace.upstream
    _fetch_what_has_landed(workspace)
    tip, head = upstream.tip(), repo.head()
    index = ScopeIndex((scope, scope) for scope in scopes)
    behind = [
        change.path
        for change in (changes_of(repo, head, tip) if tip else ())
        if index.covering(change.path) and repo.objects.file(head, change.path) != change.new
    ]
    if not behind:
        return []
    verb = ("pull", upstream.remote_name) if upstream.remote_name else ("merge",)
    message = f"your copy is behind {upstream.branch}, which changed {listed(behind)}"
    hint = f"Pull first: `git {shell_words(*verb, upstream.branch)}`."
    return [Finding("pull-first", WARNING, message, hint)]
