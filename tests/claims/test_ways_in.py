"""One table of claim rules, through every way of getting a claim."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.guardian.missions import CONCEPT, MISSION, approve, land, member, sample_pack, task
from tests.world import EXCLUSIVE, TOKEN, World

PLAN, LAW = "docs/plan.md", "docs/law.md"
FILES = {
    PLAN: "# Plan\n\n## Backend\n\nQueues.\n\n### API\n\nRoutes.\n\n## Frontend\n\nForms.\n",
    LAW: "> **Type :** Invariant\n\nBe kind.\n",
}
MODES = "modes: {prod: {}, dev: {}, reader: {read_only: true}}\n"
# By the name of its task: the scope, and text inside it.
TARGETS = {
    "file": (TOKEN, "line 7"),
    "subsection": (f"{PLAN}#API", "Routes."),
    "section": (f"{PLAN}#Backend", "Queues."),
    "law": (LAW, "Be kind."),
}


@pytest.fixture(scope="session")
def ways_template(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("ways"))
    a = world.project(FILES, policy=MODES + EXCLUSIVE)
    tasks = {f"tasks/{name}.md": task(name, f'"{scope}"') for name, (scope, _) in TARGETS.items()}
    documents = {"concept.md": CONCEPT, **tasks}
    land(a, sample_pack() | {MISSION + path: text for path, text in documents.items()})
    approve(a, a)
    return world


@pytest.fixture
def a(world, ways_template):
    return world.copy_project(ways_template)


def command(agent, target, *options):
    agent.brain("claim", TARGETS[target][0], *options, code=None)


def edit(agent, target):
    scope, text = TARGETS[target]
    file = os.path.join(agent.path, scope.partition("#")[0])
    change = {"file_path": file, "old_string": text, "new_string": "Changed."}
    agent.agent_hook("PreToolUse", tool_name="Edit", tool_input=change)


def take(agent, target):
    agent.brain("mission", "take", target, code=None)


def dispatch(agent, target):
    leader = member(agent, "leader", "team_leader")
    leader.brain("mission", "dispatch", target, "--to", "agent", code=None)


def import_row(agent, target):
    now = datetime.now(UTC)
    times = " | ".join(each.isoformat() for each in (now, now + timedelta(hours=1)))
    head = "## Active claims\n\n| Session | Scope | Opened | Expires |\n|---|---|---|---|\n"
    agent.write({"../INDEX.md": f"{head}| agent | {TARGETS[target][0]} | {times} |\n"})
    agent.brain("import", "../INDEX.md", code=None)


def while_offline(way, *options):
    def offline(agent, target):
        agent.world.go_offline()
        way(agent, target, *options)
        agent.world.go_online()
        agent.brain("sync")

    return offline


ONLINE = {"claim": command, "edit": edit, "take": take, "dispatch": dispatch, "import": import_row}
OFFLINE = {
    "claim offline": while_offline(command, "--offline"),
    "edit offline": while_offline(edit),
}


def writes_of(checkout, session):
    held = (session, "write", "held")
    claims = checkout.status()["claims"]
    return [c["scope"] for c in claims if (c["session"], c["access"], c["state"]) == held]


@pytest.mark.parametrize("way", ONLINE | OFFLINE)
@pytest.mark.parametrize(
    ("other", "mode", "target", "is_granted"),
    [
        (["src/billing/"], "prod", "file", True),
        (["src/auth/", "--read"], "prod", "file", True),
        (["SRC/**/*.py"], "prod", "file", False),
        ([f"{PLAN}#Frontend"], "prod", "subsection", True),
        ([f"{PLAN}#Backend"], "prod", "subsection", False),
        ([f"{PLAN}#API"], "prod", "section", False),
        (["src/billing/"], "reader", "file", False),
    ],
)
def test_every_way_in_follows_the_same_rules(a, b, way, other, mode, target, is_granted):
    agent = a.with_env(BRAIN_SESSION="agent")
    agent.brain("start", "--mode", mode)
    b.brain("claim", *other)
    if is_granted:
        a.git("fetch", "-q")  # or an edit made offline would ask for the whole file
    before = b.claims("--no-sync")
    (ONLINE | OFFLINE)[way](agent, target)
    assert bool(writes_of(b, "agent")) == is_granted
    assert set(before) <= set(b.claims("--no-sync"))


@pytest.mark.parametrize("way", OFFLINE)
def test_priority_never_takes_an_invariant_without_a_human(a, b, way):
    agent = a.with_env(BRAIN_SESSION="agent")
    agent.brain("start", "--mode", "dev")
    b.brain("claim", LAW)
    OFFLINE[way](agent, "law")
    assert (b.holder(LAW), len(b.status()["decisions"])) == (b.session, 1)
