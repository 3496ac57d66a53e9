import json
import subprocess

import pytest

from tests.running.steps import add, states
from tests.world import finish


def test_a_task_is_taken_once_those_before_it_have_landed(home):
    first = add(home, "First")
    second = add(home, "Second", "--after", first.upper())
    one, two = home.agent("one"), home.agent("two")
    assert one.checkout.brain("task", "take", "--json").json["id"] == first
    assert first in two.checkout.brain("task", "take", second, code=1).err

    one.commit({"first.txt": "done\n"})
    one.end()
    assert states(home) == {first: "ready", second: "blocked"}
    home.land("one")
    assert states(home) == {first: "done", second: "open"}
    assert two.checkout.brain("task", "take", "--json").json["text"] == "Second"


def test_of_several_machines_only_one_gets_a_task(world, home):
    task = add(home)
    clones = [world.clone(name) for name in "bcd"]
    takers = [clone.start("brain", "task", "take", task) for clone in clones]
    assert sorted(finish(taker).code for taker in takers) == [0, 1, 1]


@pytest.mark.parametrize("words", [("add", "Later", "--after"), ("take",), ("cancel",)])
def test_an_unknown_id_is_named(home, words):
    assert "t-nothing" in home.brain("task", *words, "t-nothing", code=2).err
    assert states(home) == {}


def test_a_cancelled_task_strands_those_after_it(home):
    first = add(home)
    second = add(home, "Second", "--after", first)
    assert second in home.brain("task", "cancel", first).text
    assert "cancelled" in home.brain("task", "take", second, code=1).err
    assert "cancelled" in home.brain("task", "add", "Third", "--after", first, code=2).err


def test_mcp_offers_only_what_applies_with_no_pack(home):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    typed = "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)
    server = home.start("brain", "mcp", stdin=subprocess.PIPE)
    print(typed, end="", file=server.stdin, flush=True)
    said = next(line for line in server.stdout if json.loads(line).get("id") == 2)
    finish(server)
    names = [tool["name"] for tool in json.loads(said)["result"]["tools"]]
    assert "claims_claim" in names
    assert not [name for name in names if "mission" in name or "pack" in name]
    assert len(said) <= 9000
