import json

import jsonschema
import pytest

from tests.world import entry

NODES = [{"node_id": "n", "role": "coder", "assigned_task": "deploy", "team_id": "t"}]


def test_every_tool_keeps_to_its_schemas(a, b):
    a.write({".brain/Memory/e.md": entry(), "AGENTS.md": "Deploy.\n"})
    calls = {
        "sessions.start": {"intent": "try everything"},
        "claims.claim": {"scopes": ["src/"], "ttl": "1h"},
        "claims.renew": {},
        "signals.send": {"type": "info", "message": "hello", "to": "a"},
        "signals.inbox": {"all": True},
        "decisions.ask": {"question": "Postgres?"},
        "ledger.status": {},
        "ledger.who": {"paths": ["src/auth"], "no_sync": True},
        "ledger.log": {"limit": 3},
        "ledger.sync": {},
        "sessions.handoff": {"session": b.call("sessions.start")["session"]},
        "claims.release": {},
        "sessions.end": {},
        "context.audit": {},
        "context.scan": {"query": "deploy"},
        "context.distribute": {"nodes": NODES},
    }
    tools = {tool["name"]: tool for tool in a.brain("--manifest").json["tools"]}
    assert set(calls) == set(tools)
    for name, arguments in calls.items():
        jsonschema.validate(arguments, tools[name]["input_schema"])
        result = a.call(name, code=int(name == "context.audit"), **arguments)
        jsonschema.validate(result, tools[name]["output_schema"])
        assert set(result) <= set(tools[name]["output_schema"]["properties"])
        assert tools[name]["description"]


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
