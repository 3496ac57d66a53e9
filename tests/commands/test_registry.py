import json

import jsonschema
import pytest

from tests.guardian.missions import light_task
from tests.world import entry

NODES = [{"node_id": "n", "role": "coder", "assigned_task": "deploy", "team_id": "t"}]


def every_call(a, b):
    """Valid arguments for each tool, in an order in which all succeed."""
    a.brain("guardian", "init")
    a.write({".brain/Memory/e.md": entry(), "AGENTS.md": "Deploy.\n"})
    a.write({f".brain/missions/{name}/task.md": light_task(name) for name in ("one", "two")})
    heir, event = (
        b.call("sessions.start")["session"],
        {"type": "file.changed", "data": {"path": "a"}},
    )
    return {
        "sessions.start": {"role": "team_leader", "mission": "one"},
        "task.dispatch": {"task": "one", "to": heir},
        "claims.claim": {"scopes": ["src/"], "ttl": "1h"},
        "claims.renew": {},
        "signals.send": {"type": "info", "message": "hello", "to": "a"},
        "signals.inbox": {"all": True},
        "signals.recent": {"limit": 5},
        "decisions.ask": {"question": "Postgres?"},
        "ledger.status": {},
        "ledger.who": {"paths": ["src/auth"], "no_sync": True},
        "ledger.log": {"limit": 3},
        "ledger.sync": {},
        "sessions.handoff": {"session": heir},
        "claims.release": {},
        "sessions.end": {},
        "context.audit": {},
        "context.scan": {"query": "deploy"},
        "context.distribute": {"nodes": NODES},
        "task.take": {"task": "two"},
        "mission.new": {"mission": "three"},
        "mission.list": {},
        "mission.add": {"document": "task"},
        "mission.submit": {},
        "mission_control.read_flowmap": {},
        "mission_control.read_packet": {"role": "team_leader"},
        "mission_guardian.check_pack": {},
        "mission_guardian.diff": {"ref": "HEAD"},
        "mission_guardian.explain_events": {"event": event},
        "lab.registry": {},
        "lab.stream": {},
        "lab.inspect": {"event": event},
        "lab.dry_run": {"scenario": {"events": [event]}},
        "lab.save": {"name": "mine", "scenario": {"changes": {"a": "added"}}},
        "lab.replay": {},
    }


def test_every_tool_keeps_to_its_schemas(a, b):
    calls = every_call(a, b)
    tools = {tool["name"]: tool for tool in a.brain("--manifest").json["tools"]}
    assert set(calls) == set(tools)
    for name, arguments in calls.items():
        jsonschema.validate(arguments, tools[name]["input_schema"])
        if name == "mission.add":
            a.write({".brain/missions/two/task.md": None, ".brain/missions/two/notes.md": ""})
        result = a.call(name, code=int(name == "context.audit"), **arguments)
        jsonschema.validate(result, tools[name]["output_schema"])
        assert set(result) <= set(tools[name]["output_schema"]["properties"])
        assert tools[name]["description"]


def test_a_tool_is_marked_read_only_only_if_it_changes_nothing(world, a, b):
    calls = every_call(a, b)
    marked = {tool["name"] for tool in a.brain("--manifest").json["tools"] if tool["read_only"]}
    # Checking the pack's tool policy needs the remote when the grant depends on the mode.
    pack = ".brain/guardian/pack.yml"
    a.write(a.replace(pack, "        - context.scan\n", ""))
    a.write(a.replace(pack, "solo_agent: [task.take]", "solo_agent: [task.take, context.scan]"))
    a.brain("start", "--mission", "one")

    def leave_a_write_in_the_outbox():
        world.go_offline()
        a.brain("signal", "INFO", "hello", "--to", "a")
        world.go_online()

    def observed():
        files = [p for p in a.path.rglob("*") if p.is_file() and ".git" not in p.parts]
        outbox = a.status("--no-sync")["outbox"]
        return world.remote.rev("brain-ledger"), outbox, {p: p.read_bytes() for p in files}

    leave_a_write_in_the_outbox()
    before = observed()
    assert (before[1], "context.scan" in marked) == (1, True)
    for name in sorted(marked):
        assert a.call(name, code=None, **calls[name]).keys() - {"ok", "findings"}, name
        assert observed() == before, name

    syncing = {"ledger.status": {}, "ledger.log": {}, "ledger.who": {"paths": ["src"]}}
    syncing |= {"mission_control.read_flowmap": {}, "mission_control.read_packet": {}}
    for name, arguments in syncing.items():
        tip = world.remote.rev("brain-ledger")
        a.call(name, no_sync=True, **arguments)
        assert world.remote.rev("brain-ledger") == tip, name
        a.call(name, **arguments)
        assert world.remote.rev("brain-ledger") != tip, name
        leave_a_write_in_the_outbox()


def test_the_command_the_call_and_python_give_the_same_json(a):
    a.write({".brain/Memory/e.md": entry(), "nodes.json": json.dumps(NODES)})
    a.brain("revalidate", "--all")
    for command, arguments, python in (
        (["scan", "deploy"], {"query": "deploy"}, "scan('deploy')"),
        (["distribute", "nodes.json"], {"nodes": NODES}, f"distribute({NODES})"),
        (["audit"], {}, "audit()"),
    ):
        printed = a.brain(*command, "--json").json
        assert "deploys" in json.dumps(printed)
        assert a.call(f"context.{command[0]}", **arguments) == printed
        a.inside("src").run("python", "-c", f"import brain; assert brain.{python} == {printed}")


@pytest.mark.parametrize(
    "setting",
    [
        "import os, resource; resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048));"
        "kept = [open(os.devnull) for _ in range(1100)]",
        "import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
    ],
    ids=["1,100 open files", "SIGCHLD ignored"],
)
def test_python_works_inside_an_unusual_program(a, setting):
    a.write({".brain/Memory/e.md": entry()})
    a.brain("revalidate", "--all")
    printed = a.brain("audit", "--json").json
    a.run("python", "-c", f"{setting}; import brain; assert brain.audit() == {printed}")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["context.scna"], "Did you mean context.scan?"),
        (["decisions.answer"], "there is no tool"),
        (["context.scan", "{query}"], "as JSON"),
        (["context.scan", "[]"], "should be an object"),
        (["context.scan"], "`query` is missing"),
        (["context.scan", '{"query": "x", "limt": 1}'], "`limt` is not a known field"),
        (["context.scan", '{"query": "x", "limit": 0}'], "above 0"),
        (["claims.claim", '{"scopes": []}'], "Name a scope"),
        (["claims.claim", '{"scopes": ["a\\u0000"]}'], "NUL"),
    ],
)
def test_a_bad_call_is_explained_in_json(world, words, said):
    assert said in world.repository().brain("call", *words, code=2).out
