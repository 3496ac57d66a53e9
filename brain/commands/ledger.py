"""Looking at the ledger, and bringing it up to date."""

from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from typing_extensions import TypedDict

from brain.claims import overview
from brain.claims.model import HELD, SESSIONS, WAITING, Claim, live_claims
from brain.claims.tasks import OPEN_TASKS
from brain.claims.teamwork import MARKS, SIGNALS, SUPERVISOR_RUN
from brain.claims.work import LANDING_TURNS
from brain.commands.arguments import Argument
from brain.commands.registry import Input, tool
from brain.commands.support import inputs, shapes
from brain.commands.support.alarms import AlarmJson, Alarms, alarm_lines
from brain.commands.support.board import WaitJson, sessions_table, wait_json, waits_table
from brain.commands.support.report import Block, Report, TextTable
from brain.commands.support.work import WorkJson, work_blocks, work_json
from brain.coordination import syncing
from brain.core import clock, times
from brain.core.findings import WARNING, Finding
from brain.core.scopes.scope import Scope, ScopeIndex
from brain.core.scopes.typed import real_scope
from brain.core.text import counted, fold, listed
from brain.decisions.model import open_decisions
from brain.supervisor.model import CONFLICTS
from brain.workspace.workspace import Workspace


class ConflictJson(TypedDict):
    branches: tuple[str, ...]
    sessions: tuple[str, ...]
    files: tuple[str, ...]


class CollisionJson(TypedDict):
    path: str
    first: str
    late: str
    lines: str


class SupervisorJson(TypedDict):
    last_run: str | None


class Status(TypedDict):
    session: str | None
    work: list[WorkJson]
    landing: list[str]
    """The branches that a machine is testing now."""
    alarms: list[AlarmJson]
    claims: list[shapes.ClaimJson]
    sessions: list[shapes.SessionJson]
    decisions: list[shapes.DecisionJson]
    conflicts: list[ConflictJson]
    waits: list[WaitJson]
    collisions: list[CollisionJson]
    silent: list[str]
    """Sessions that hold something, and have not been heard of for too long."""
    unread_signals: int
    outbox: int
    supervisor: SupervisorJson


class PathClaims(TypedDict):
    path: str
    claims: list[shapes.ClaimJson]
    matches: list[str]
    """If there is no such path: those that end in it. `claims` then has theirs too."""


class Holders(TypedDict):
    paths: list[PathClaims]


class Events(TypedDict):
    events: list[shapes.EventJson]


class Synced(TypedDict):
    sent: int
    claim_count: int


@dataclass(kw_only=True)
class Look(Input):
    no_sync: inputs.NoSync = False


@dataclass
class Who(Look):
    paths: Annotated[list[str], Argument(metavar="PATH")]


@dataclass
class Log(Look):
    limit: inputs.Limit = 50


@tool("ledger.status", Status, "status", writes=True)
def status(workspace: Workspace, given: Look) -> Report:
    """Show each branch in flight with its next step, the claims, and the open questions."""
    findings = [*workspace.policy.warnings, *workspace.local.warnings, *_refresh(workspace, given)]
    state, now, caller = workspace.ledger.read(), clock.now(), workspace.caller()
    claims = live_claims(state, now)
    sessions = sorted(state[SESSIONS].values(), key=lambda session: session.started_at)
    decisions = [d for d in open_decisions(state) if d.expires_at > now]
    conflicts, policy = sorted(state[CONFLICTS].values()), workspace.policy
    waits = overview.waits(claims, now, policy.ask_when_stale)
    awaited = {claim.session for wait in waits for claim in wait.behind}
    silent = [
        s.id for s in sessions if overview.is_silent(s, claims, awaited, now, policy.claim_ttl)
    ]
    late = overview.late_collisions(claims)
    collisions = [
        CollisionJson(path=c.late.scope, first=c.first.session, late=c.late.session, lines=c.lines)
        for c in late
    ]
    rows = overview.work_rows(state, claims, waits, now, policy.claim_ttl)
    landing = [
        b for turn in state[LANDING_TURNS].values() if turn.until > now for b in turn.branches
    ]
    alarms = Alarms(workspace, rows, work := work_json(workspace, rows)).all(late, silent, landing)
    unread = sum(signal.is_pending_for(caller) for signal in state[SIGNALS].values())
    outbox, last_run = workspace.ledger.outbox_size(), state[MARKS].get(SUPERVISOR_RUN)

    body: list[Block] = [
        f"Session:    {caller.session or 'none yet; the first claim starts one'}",
        f"Ledger:     {_whereabouts(workspace)}" + (f", {outbox} in the outbox" if outbox else ""),
        f"Supervisor: {'ran ' + times.relative(last_run.at, now) if last_run else 'never run'}",
    ]
    body[:0] = [*work_blocks(work), ""] if work else []
    if landing:
        body.append(f"Landing:    {listed(landing)}")
    if unfinished := len(state[OPEN_TASKS].values()):
        body.append(f"Backlog:    {counted(unfinished, 'unfinished task')}; see `brain task list`")
    if unread:
        body.append(f"Inbox:      {counted(unread, 'signal')}; see `brain inbox`")
    body += (
        [shapes.claims_table("Claims", claims, caller.session)] if claims else ["", "No claims."]
    )
    if waits:
        body.append(waits_table(waits, now))
    if sessions:
        body.append(sessions_table(sessions, claims, silent, now))
    body += alarm_lines(alarms)
    if decisions:
        body += [
            "",
            "Waiting for a human",
            *(t for d in decisions for t in shapes.decision_lines(d)),
        ]
    data: Status = {
        "session": caller.session or None,
        "work": work,
        "landing": landing,
        "alarms": alarms,
        "claims": [shapes.claim_json(claim, now) for claim in claims],
        "sessions": [shapes.session_json(session, claims) for session in sessions],
        "decisions": [shapes.decision_json(decision) for decision in decisions],
        "conflicts": [
            {"branches": c.branches, "sessions": c.sessions, "files": c.files} for c in conflicts
        ],
        "waits": [wait_json(wait) for wait in waits],
        "collisions": collisions,
        "silent": silent,
        "unread_signals": unread,
        "outbox": outbox,
        "supervisor": {"last_run": times.iso(last_run.at) if last_run else None},
    }
    return Report(data, body, findings)


@tool("ledger.who", Holders, "who", writes=True)
def who(workspace: Workspace, given: Who) -> Report:
    """Show who has claimed these paths."""
    scopes = inputs.scopes(workspace, given.paths)
    findings = [*_refresh(workspace, given), *inputs.misread_scopes(workspace, scopes, "ask about")]
    claims = live_claims(workspace.ledger.read(), clock.now())
    index = ScopeIndex((claim.area, claim) for claim in claims)

    def touching(*wanted: Scope) -> list[Claim]:
        names = (name for each in wanted for name in (each, real_scope(each, workspace.repo.root)))
        return list({c.id: c for name in names for c in index.overlapping(name)}.values())

    paths: list[PathClaims] = []
    body: list[Block] = []
    for scope in scopes:
        matches = [] if touching(scope) else _ending_in(workspace, scope.text, claims)
        found = touching(scope, *map(Scope.of_path, matches))
        paths.append(PathClaims(path=scope.text, claims=shapes.claims_json(found), matches=matches))
        name = listed(matches) or scope.text
        table = shapes.claims_table(name, found, workspace.identity.session)
        body.append(table if found else f"{name} is unclaimed.")
    return Report(
        Holders(paths=paths),
        body,
        findings,
    )


@tool("ledger.log", Events, "log", writes=True)
def log(workspace: Workspace, given: Log) -> Report:
    """Show what happened, newest first."""
    findings = _refresh(workspace, given)
    workspace.ledger.read()  # refuses a corrupt or newer ledger
    events = list(islice(workspace.ledger.events(), inputs.count(given.limit)))
    rows = [(times.utc(event.at), event.type, event.summary) for event in events]
    body = TextTable("", ("When", "Event", "What"), rows) if rows else "Nothing has happened yet."
    return Report({"events": [shapes.event_json(event) for event in events]}, [body], findings)


@tool("ledger.sync", Synced, "sync", writes=True)
def sync(workspace: Workspace, given: inputs.Nothing) -> Report:
    """Send the outbox, fetch the ledger, and free the claims whose work has landed."""
    waiting = workspace.ledger.outbox_size()
    provisional = _provisional(workspace) if waiting else set()
    findings = syncing.sync(workspace)
    live = live_claims(workspace.ledger.read(), clock.now())
    if lost := [c.scope for c in live if c.id in provisional and c.state == WAITING]:
        message = f"your offline claim on {listed(lost)} met another session's, and now waits"
        hint = "Stop editing there; `brain inbox` tells you when it is yours."
        findings.append(Finding("offline-claim-lost", WARNING, message, hint))
    sent = f"; sent {counted(waiting, 'write')} from the outbox" if waiting else ""
    claims = counted(len(live), "claim")
    body = f"The ledger is up to date ({_whereabouts(workspace)}): {claims}{sent}."
    return Report({"sent": waiting, "claim_count": len(live)}, [body], findings)


def _ending_in(workspace: Workspace, name: str, claims: list[Claim]) -> list[str]:
    """For a bare file name, or the end of a path."""
    if inputs.exists(workspace, name):
        return []
    known = {*workspace.repo.git("ls-files", "-z").text.split("\0"), *(c.scope for c in claims)}
    return sorted(path for path in known if fold(path).endswith(f"/{fold(name)}"))


def _provisional(workspace: Workspace) -> set[str]:
    session = workspace.identity.session
    claims = live_claims(workspace.ledger.read(), clock.now())
    return {c.id for c in claims if c.provisional and (c.session, c.state) == (session, HELD)}


def _refresh(workspace: Workspace, given: Look) -> list[Finding]:
    return [] if given.no_sync else syncing.sync_if_reachable(workspace)


def _whereabouts(workspace: Workspace) -> str:
    remote = workspace.upstream.remote_name
    if remote and not workspace.ledger.refs.unpublished():
        return f"{remote}/{workspace.policy.ledger_branch}"
    return "in this clone only"
