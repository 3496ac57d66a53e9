import pytest

from tests.guardian.missions import land
from tests.web.conftest import MESSAGE
from tests.web.served import CONTROL, LAB, PROJECT
from tests.world import eventually

EVENT = {"type": "file.changed", "path": ".github/ci.yml", "change": "added"}
SCENARIO = {"changes": {".github/ci.yml": "added"}}
LOGIN = {"mission": "login", "no_sync": True}
PREVIEW = f"{CONTROL}/runtime-packet-preview"
READS = [
    ("/api/event-lab/catalogs", "lab.registry", {}),
    ("/api/projects/any-name/event-lab/stream?limit=2", "lab.stream", {"limit": 2}),
    (f"{LAB}/pack-validator", "mission_guardian.check_pack", {}),
    (f"{LAB}/scenarios", "lab.replay", {}),
    (f"{PROJECT}/signals", "signals.recent", {}),
    (f"{PROJECT}/entries", "context.audit", {}),
    (f"{PROJECT}/missions", "mission.list", {}),
    (f"{CONTROL}/flowmap?mission=login", "mission_control.read_flowmap", LOGIN),
    (
        f"{PREVIEW}?missionId=login&role=team_qa",
        "mission_control.read_packet",
        LOGIN | {"role": "team_qa"},
    ),
]


def remote_state(served):
    eventually(lambda: served.get(f"{PROJECT}/remote").json["state"] != "connecting")
    return served.get(f"{PROJECT}/remote").json


@pytest.mark.parametrize(("path", "tool", "arguments"), READS)
def test_a_route_gives_what_its_tool_gives(shared, path, tool, arguments):
    assert shared.get(path).json == shared.checkout.call(tool, **arguments)


def test_a_failure_is_the_tool_s_own_with_a_fitting_status(shared):
    reply = shared.get(f"{CONTROL}/flowmap?mission=logni")
    assert reply.failure == (404, "unknown-mission")
    tool = "mission_control.read_flowmap"
    assert reply.json == shared.checkout.call(tool, code=2, mission="logni", no_sync=True)
    assert shared.get(PREVIEW).failure == (400, "no-mission")
    assert shared.get(f"{PREVIEW}?mission=login&role=boss").failure == (400, "usage")
    assert shared.get(f"{LAB}/stream?limit=many").failure == (400, "bad-input")
    for route in ("inspect", "scenarios/dry-run", "scenarios"):
        for body in ([], None, {"scenario": 3}, {"event": 3}):
            assert shared.post(f"{LAB}/{route}", body).failure == (400, "bad-input")


def test_events_and_scenarios_come_bare_or_wrapped(shared):
    aliased = {"event": "file.changed", "payload": {"path": ".github/ci.yml"}}
    for body in (EVENT, {"event": EVENT}, aliased):
        (binding,) = shared.post(f"{LAB}/inspect", body).json["bindings"]
        assert binding["result"] == "match"
    saved = "workflow-change"
    scenarios = (SCENARIO, {"scenario": SCENARIO}, {"name": "x", **SCENARIO})
    for body in (*scenarios, EVENT, {"event": EVENT}, saved, {"scenario": saved}, {"name": saved}):
        assert shared.post(f"{LAB}/scenarios/dry-run", body).json["bindings"] == ["workflows"]


def test_without_a_pack_only_what_needs_one_is_unavailable(a, serve):
    served = serve(a)
    for path in ("/api/event-lab/catalogs", f"{LAB}/stream", f"{PROJECT}/board"):
        assert served.get(path).json["ok"]
    for reply in (
        served.post(f"{LAB}/inspect", EVENT),
        served.post(f"{LAB}/scenarios/dry-run", SCENARIO),
        served.get(f"{LAB}/scenarios"),
        served.get(PREVIEW),
    ):
        assert reply.failure == (409, "GUARDIAN_PACK_UNAVAILABLE")


def test_nothing_is_written_but_saved_scenarios(world, team, serve):
    world.go_offline()
    team.with_env(BRAIN_SESSION="worker").brain("signal", "INFO", "unsent", "--to", "all")
    world.go_online()
    refs, served = world.remote.git("for-each-ref").out, serve(team)
    files = team.git("status", "--porcelain", "--ignored", "-uall").out

    for path, _, _ in READS:
        assert served.get(path).status == 200
    assert served.post(f"{LAB}/inspect", EVENT).status == 200
    assert served.post(f"{LAB}/scenarios/dry-run", SCENARIO).status == 200
    assert remote_state(served)["state"] == "live"
    assert served.get(f"{PROJECT}/board").json["outbox"] == 1
    assert team.git("status", "--porcelain", "--ignored", "-uall").out == files

    save = f"{LAB}/scenarios"
    bodies = [
        {"name": "one", "scenario": SCENARIO},
        {"name": "two", **EVENT},
        {"scenario": {"name": "three", **SCENARIO}},
        {"name": "one"},
    ]
    written = {served.post(save, body).json["path"] for body in bodies}
    assert served.post(save, bodies[0]).status == 409
    assert served.post(save, {"name": "../out", **SCENARIO}).failure == (400, "bad-name")
    assert len(written) == 3
    assert set(team.git("ls-files", "-mo", "--exclude-standard").out.split()) == written
    assert world.remote.git("for-each-ref").out == refs


def test_an_agent_s_tool_policy_does_not_blank_the_page(team, serve):
    land(team, team.replace(".brain/guardian/pack.yml", "        - context.audit\n", ""))
    worker = team.with_env(BRAIN_SESSION="worker")
    assert "error" in worker.call("context.audit", code=1)
    assert serve(worker).get(f"{PROJECT}/entries").json["entries"][0]["status"] == "trusted"


def test_another_clone_s_work_arrives(world, team, serve):
    world.clone("b", install=False).brain("claim", "docs/")
    served = serve(team)
    assert remote_state(served)["state"] == "live"
    assert "docs/" in [claim["scope"] for claim in served.get(f"{PROJECT}/board").json["claims"]]


def test_offline_it_says_so_and_shows_the_last_copy(world, team, serve):
    world.go_offline()
    served = serve(team)
    remote = remote_state(served)
    assert (remote["state"], remote["findings"][0]["code"]) == ("offline", "remote-unreachable")
    assert MESSAGE in [each["message"] for each in served.get(f"{PROJECT}/signals").json["signals"]]
