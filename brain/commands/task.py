"""Giving a task to a session. No process is started: the session gets a claim and a signal."""

from dataclasses import dataclass
from typing import Annotated

from typing_extensions import TypedDict

from brain.claims.model import LEADER, ROLES, SESSIONS, Claim, full_session_id
from brain.claims.tasks import Task
from brain.claims.wording import scopes_of
from brain.commands import tool_guard
from brain.commands.arguments import Argument, Option
from brain.commands.registry import Input, find_tool, tool
from brain.commands.support import inputs, missions, shapes
from brain.commands.support.access import LEADERS, OWN_CHECK
from brain.commands.support.report import Report
from brain.coordination import claiming
from brain.coordination.claiming import tentative_session
from brain.core.changes import REGULAR
from brain.core.errors import Refused
from brain.core.findings import WARNING, Finding
from brain.core.records import from_json
from brain.core.text import one_line
from brain.git.adding import as_stored
from brain.git.files import CommitFiles
from brain.guardian import ledger_rules
from brain.guardian.inspector import MissionInspector
from brain.guardian.ledger_rules import not_leader
from brain.guardian.pack.model import SCOPE
from brain.guardian.tasks import DONE, find_startable
from brain.ledger.operations import Outcome
from brain.workspace.workspace import Workspace


class Granted(TypedDict):
    mission: str
    task: str
    session: str
    blob: str
    claims: list[shapes.ClaimJson]


@dataclass
class Take(Input):
    task: Annotated[str, Argument("the `id` of its document")]
    mission: inputs.MissionOption = None


@dataclass(kw_only=True)
class Dispatch(Take):
    to: Annotated[str, Option("a live session", "SESSION")]


@tool("task.dispatch", Granted, "mission dispatch", writes=True, access=LEADERS)
def dispatch(workspace: Workspace, given: Dispatch) -> Report:
    """As the mission's leader, give a task to a session, with a claim on its scope."""
    inspector, findings = missions.look(workspace)
    leader = inspector.state[SESSIONS].get(workspace.identity.session)
    mission = given.mission or (leader.mission if leader else "")
    if not (mission and leader and (leader.role, leader.mission) == (LEADER, mission)):
        raise not_leader(mission)
    worker = full_session_id(inspector.state, given.to)
    grant, warnings = _prepare(inspector, "task.dispatch", LEADER, mission, given.task, worker)
    pack = inspector.pack
    writing = [name for name, role in pack.roles.items() if SCOPE in role.write]
    wanted = claiming.for_another(workspace, grant.scopes)
    roles = writing if pack.roles and pack.blocks else ROLES
    call = ledger_rules.dispatch.call(
        grant, wanted, workspace.policy.claim_ttl, roles, _done(inspector, mission)
    )
    outcome = claiming.submit(workspace, lambda: call, wanted)
    return _report(workspace, grant, outcome, [*findings, *warnings])


@tool("task.take", Granted, "mission take", writes=True, access=OWN_CHECK)
def take(workspace: Workspace, given: Take) -> Report:
    """As a solo agent, take a task, with a claim on its scope."""
    inspector, findings = missions.look(workspace)
    mission = missions.choose_mission(
        workspace, inspector, given.mission or _home(workspace, inspector, given.task)
    )
    role = missions.role_of(workspace)
    with tentative_session(workspace, given.task) as session:
        grant, warnings = _prepare(inspector, "task.take", role, mission, given.task, session)
        wanted = claiming.for_own(workspace, claiming.from_root(workspace, grant.scopes))
        ttl = workspace.policy.claim_ttl
        outcome = claiming.submit(
            workspace,
            lambda: ledger_rules.take.call(grant, wanted, ttl, _done(inspector, mission)),
            wanted,
        )
    workspace.identity.remember_mission(mission)
    return _report(workspace, grant, outcome, [*findings, *warnings])


def _done(inspector: MissionInspector, mission: str) -> list[str]:
    return [task.id for task in inspector.evaluate(mission).tasks if task.state == DONE]


def _home(workspace: Workspace, inspector: MissionInspector, task: str) -> str | None:
    """A session that has no mission yet joins the only one that has this task."""
    if inspector.mission_of(workspace.identity.session):
        return None
    homes = [
        m
        for m in inspector.missions()
        if inspector.has_mission(m) and task in (t.id for t in inspector.evaluate(m).tasks)
    ]
    return homes[0] if len(homes) == 1 else None


def _prepare(
    inspector: MissionInspector, tool_name: str, role: str, mission: str, typed: str, session: str
) -> tuple[Task, list[Finding]]:
    evaluation, pack = inspector.evaluate(mission), inspector.pack
    findings = tool_guard.check_mission(evaluation, find_tool(tool_name), role)
    if pack.blocks and not pack.modes[evaluation.mode].dispatch:
        message = f"{mission} is at the stage {evaluation.mode}, where no task may start"
        raise Refused("mode-forbids", message, "`brain mission status` says what holds it there.")
    task = find_startable(evaluation.tasks, typed)
    path = evaluation.facts.folder + task.document.path
    blob = as_stored(inspector.repo, path, evaluation.facts.files[task.document.path], REGULAR).oid
    tips = (inspector.line.tip, inspector.line.default_tip)
    committed = (CommitFiles(inspector.repo, tip).version(path) for tip in tips)
    if role == LEADER and not any(each and each.oid == blob for each in committed):
        message = "this version of the task is not committed, so the session may not see it"
        findings.append(Finding("task-uncommitted", WARNING, message, "Commit and push it.", path))
    return Task(mission, task.id, session, task.scopes, blob), findings


def _report(workspace: Workspace, grant: Task, outcome: Outcome, findings: list[Finding]) -> Report:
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
