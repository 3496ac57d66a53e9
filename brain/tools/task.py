"""Giving a task to a session. No process is started: the session gets a claim and a signal."""

from dataclasses import dataclass

from typing_extensions import TypedDict

from brain.claims.claiming import tentative_session
from brain.claims.model import LEADER, ROLES, SESSIONS, Claim
from brain.claims.rules.tasks import not_leader
from brain.claims.teamwork import Grant
from brain.claims.wording import scopes_of
from brain.claims.workspace import Workspace
from brain.core.errors import Refused
from brain.core.findings import WARNING, Finding
from brain.core.records import from_json
from brain.core.text import one_line
from brain.git.files import CommitFiles
from brain.guardian.layout import mission_folder
from brain.guardian.pack.model import SCOPE
from brain.guardian.situation import Situation
from brain.guardian.tasks import find_startable
from brain.ledger.operations import Outcome
from brain.tools import guard, inputs, missions, shapes
from brain.tools.registry import LEADERS, OWN_CHECK, Input, find_tool, tool
from brain.tools.report import Report


class Granted(TypedDict):
    mission: str
    task: str
    session: str
    blob: str
    claims: list[shapes.ClaimJson]


@dataclass
class Take(Input):
    task: str
    """The `id` of its document."""
    mission: str | None = None


@dataclass(kw_only=True)
class Dispatch(Take):
    to: str
    """A live session."""


@tool("task.dispatch", Granted, writes=True, access=LEADERS)
def dispatch(workspace: Workspace, given: Dispatch) -> Report:
    """As the mission's leader, give a task to a session, with a claim on its scope."""
    situation, findings = missions.look(workspace)
    leader = situation.state[SESSIONS].get(workspace.identity.session)
    mission = given.mission or (leader.mission if leader else "")
    if not (mission and leader and (leader.role, leader.mission) == (LEADER, mission)):
        raise not_leader(mission)
    grant, warnings = _prepare(situation, "task.dispatch", LEADER, mission, given.task, given.to)
    pack = situation.pack
    writing = [name for name, role in pack.roles.items() if SCOPE in role.write]
    outcome = workspace.write(
        "dispatch",
        task=grant,
        ttl=workspace.policy.claim_ttl,
        writing_roles=writing if pack.roles and pack.blocks else ROLES,
    )
    return _report(workspace, grant, outcome, [*findings, *warnings])


@tool("task.take", Granted, writes=True, access=OWN_CHECK)
def take(workspace: Workspace, given: Take) -> Report:
    """As a solo agent, take a task, with a claim on its scope."""
    situation, findings = missions.look(workspace)
    mission = missions.choose_mission(
        workspace, situation, given.mission or _home(workspace, situation, given.task)
    )
    role = missions.role_of(workspace)
    with tentative_session(workspace, given.task) as session:
        grant, warnings = _prepare(situation, "task.take", role, mission, given.task, session)
        outcome = workspace.write("take", task=grant, ttl=workspace.policy.claim_ttl)
    workspace.identity.remember_mission(mission)
    return _report(workspace, grant, outcome, [*findings, *warnings])


def _home(workspace: Workspace, situation: Situation, task: str) -> str | None:
    """A session that has no mission yet joins the only one that has this task."""
    if situation.mission_of(workspace.identity.session):
        return None
    homes = [
        m
        for m in situation.missions()
        if situation.has_mission(m) and task in (t.id for t in situation.evaluate(m).tasks)
    ]
    return homes[0] if len(homes) == 1 else None


def _prepare(
    situation: Situation, tool_name: str, role: str, mission: str, typed: str, session: str
) -> tuple[Grant, list[Finding]]:
    evaluation, pack = situation.evaluate(mission), situation.pack
    findings = guard.check_mission(evaluation, find_tool(tool_name), role)
    if pack.blocks and not pack.modes[evaluation.mode].dispatch:
        message = f"{mission} is in {evaluation.mode}, where no task may start"
        raise Refused("mode-forbids", message, "`brain mission status` says what holds it there.")
    task = find_startable(evaluation.tasks, typed)
    path = mission_folder(situation.folder, mission) + task.document.path
    blob = situation.repo.git("hash-object", "--", path).text
    committed = CommitFiles(situation.repo, situation.line.tip).version(path)
    if role == LEADER and (committed is None or committed.oid != blob):
        message = "this version of the task is not committed, so the session may not see it"
        findings.append(Finding("task-uncommitted", WARNING, message, "Commit and push it.", path))
    return Grant(mission, task.id, session, task.scopes, blob), findings


def _report(
    workspace: Workspace, grant: Grant, outcome: Outcome, findings: list[Finding]
) -> Report:
    claims = [from_json(Claim, stored) for stored in outcome.data["claims"]]
    data = Granted(
        mission=grant.mission,
        task=grant.task,
        session=grant.session,
        blob=grant.blob,
        claims=shapes.claims_json(claims),
    )
    said = f"{grant.session} has the task {grant.task}, and holds {scopes_of(claims)}."
    misread = inputs.literal_scopes(workspace, grant.scopes)
    return Report(data, [one_line(said)], [*findings, *misread, *outcome.findings])
