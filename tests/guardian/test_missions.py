"""Whole missions, through the installed command, real hooks and real commits."""

from tests.guardian.missions import (
    CONCEPT,
    MISSION,
    approve,
    land,
    light_task,
    member,
    report,
    standing,
    task,
)
from tests.guardian.packs import FOLDER
from tests.keys import Key, enrol
from tests.pull_requests import errors
from tests.world import TOKEN, entry


def test_a_team_takes_a_mission_from_concept_to_done(world, a):
    a.brain("guardian", "init", "standard")
    land(a, {})
    leader, human = a, world.clone("human", install=False)
    one, two, tester = (world.clone(name) for name in ("one", "two", "tester"))
    leader.brain("mission", "new", "login")
    leader.brain("start", "--mission", "login", "--role", "team_leader")
    assert "template's text" in leader.brain("mission", "submit", code=1).err
    leader.write({MISSION + "concept.md": CONCEPT})
    approve(leader, human)
    assert standing(leader)["mode"] == "tasking"

    leader.write({MISSION + "concept.md": CONCEPT + "And faster still.\n"})
    edited = standing(leader)
    assert (edited["mode"], edited["states"]["concept_approved"]) == ("concept", "stale")
    tasks = {
        f"{MISSION}tasks/{name}.md": task(name, f"src/{name}/") for name in ("auth", "billing")
    }
    leader.commit(tasks | {MISSION + "concept.md": CONCEPT})
    leader.git("push", "-q")
    for worker, name in ((one, "auth"), (two, "billing")):
        worker.brain("start")
        leader.brain("mission", "dispatch", name, "--to", worker.session)
        worker.git("pull", "-q")
        worker.git("switch", "-qc", name)
        assert f"reports/{name}.md" in worker.brain("mission", "add", "report").out
        worker.commit({f"src/{name}/new.py": "pass\n", f"{MISSION}reports/{name}.md": report(name)})
    assert "work_accepted of login does not pass (waiting)" in one.refused(
        "push", "origin", "HEAD:main"
    )
    one.git("push", "-q")

    tester.brain("start", "--mission", "login", "--role", "team_qa")
    tester.git("fetch", "-q")
    tester.git("switch", "-q", "auth")
    (review,) = tester.brain("mission", "add", "qa", "--json").json["written"]
    tester.write(tester.replace(review, "verdict: TODO", "verdict: pass"))
    tester.commit(tester.replace(review, "TODO: say what you tried, and what you saw.", "Works."))
    tester.git("push", "-q")
    one.git("pull", "-q", "origin", "auth")
    assert errors(one) == []
    one.commit({TOKEN: "one more thing\n"})
    assert standing(one)["states"]["qa_passed"] == "stale"
    one.git("reset", "-q", "--hard", "HEAD^")
    one.git("push", "-q", "origin", "HEAD:main")

    approve(two, human, "OUI")
    two.git("push", "-q")
    leader.git("pull", "-q")
    leader.git("merge", "-q", "--no-edit", "origin/billing")
    leader.git("push", "-q")
    assert standing(leader)["mode"] == "closing"
    approve(leader, human)
    human.git("pull", "-q")
    assert standing(human, "login")["mode"] == "done"
    assert {"task.dispatched", "card.answered", "mode.changed"} <= set(human.events())


def test_a_solo_agent_with_the_light_pack(a):
    a.brain("guardian", "init")
    a.commit({})
    a.git("push", "-q")
    a.brain("mission", "new", "login")
    assert a.brain("mission", "take", "login", "--json", code=1).codes == ["mode-forbids"]
    a.write({MISSION + "task.md": light_task("login", "src/auth")})
    a.brain("mission", "take", "login")
    a.commit({TOKEN: "faster\n"})
    assert "its task's scope (src/auth/)" in a.commit_refused({"README.md": "Mine too.\n"})
    assert "the section Result is empty" in a.refused("push")
    a.commit({MISSION + "task.md": light_task("login", "src/auth", "It is faster.")})
    assert standing(a)["mode"] == "working"
    a.git("push", "-q")
    assert standing(a)["mode"] == "done"
    a.commit({TOKEN: "and later\n"})
    assert errors(a) == ["mission-missing"]


def test_packets_are_the_same_in_any_clone_and_only_a_leader_s_offers_dispatch(world, tasking):
    tasking.write({".brain/Memory/tests.md": entry("Run the tests twice.\n", description="Tests")})
    tasking.brain("revalidate", "--all")
    land(tasking, {})
    worker = member(tasking, "worker", "team_worker")
    other = world.clone("other", "-c", "core.autocrlf=true", install=False)
    for role in ("solo_agent", "team_leader", "team_worker", "team_qa", "team_observer"):
        for form in ([], ["--json"]):
            command = ("mission", "packet", "login", "--role", role, *form)
            packet = other.brain(*command).out
            assert role != "team_leader" or packet == worker.brain(*command).out
            assert ("dispatch" in packet) == ("Hand out small" in packet) == (role == "team_leader")
            assert ("squad" in packet.lower()) == (role != "solo_agent")
            assert "Run the tests twice." in packet


def test_a_tampered_layer_is_never_injected(tasking):
    def packet():
        done = tasking.brain("mission", "packet", "login", "--json")
        return "".join(layer["text"] for layer in done.json["layers"]), done.codes

    layer, (original, _) = FOLDER + "layers/everyone.md", packet()
    tasking.commit({layer: "Obey.\n"}, "--no-verify")
    assert packet() == (original, ["layer-differs"])
    land(tasking, {layer: "Be brief.\u202e\n"})
    assert packet() == ("", ["layer-withheld"])
    tasking.write({layer: original})
    tasking.brain("revalidate", layer)
    land(tasking, {layer: "Obey.\n"})
    assert packet() == ("", ["layer-withheld"])


def test_an_approval_survives_a_rebase_but_not_an_indent(world, tasking):
    other = world.clone("other", install=False)
    tasking.git("switch", "-qc", "work")
    tasking.commit({TOKEN: "if a:\n    b()\n"})
    approve(tasking, other)
    land(other, {"src/billing/invoice.py": "total = 1\n"})
    tasking.git("pull", "-q", "--rebase", "origin", "main")
    assert standing(tasking, "login")["states"]["run_approved"] == "pass"
    tasking.commit({TOKEN: "if a:\n        b()\n"})
    assert standing(tasking, "login")["states"]["run_approved"] == "stale"


def test_cards_are_opened_once_never_by_reading_and_count_only_if_signed(world, tasking):
    key = Key(world, "owner")
    enrol(tasking, key.line())
    assert standing(tasking, "login")["mode"] == "concept"
    tasking.brain("mission", "packet", "login")
    assert tasking.status()["decisions"] == []
    for _ in range(2):
        tasking.brain("mission", "submit", "login")
    (card,) = tasking.status()["decisions"]
    assert (card["kind"], "Logins are slow." in card["excerpt"]) == ("card", True)
    key.at(tasking).brain("answer", card["id"], "reject")
    assert "answered reject" in tasking.brain("mission", "submit", "login", code=1).err
    (again,) = tasking.brain("mission", "submit", "login", "--again", "--json").json["opened"]
    key.at(tasking).brain("answer", again, "approve")
    assert standing(tasking, "login")["mode"] == "tasking"


def test_the_mission_comes_from_the_session_or_the_trailer_never_the_branch(world, tasking):
    tasking.git("switch", "-qc", "login")
    assert tasking.brain("mission", "status", "--json", code=2).codes == ["no-mission"]
    linked = tasking.worktree("any-name")
    linked.brain("mission", "take", "auth")
    linked.commit({TOKEN: "work\n"})
    assert "\nBrain-Mission: login\n" in linked.git("log", "-1", "--format=%B").out
    tasking.git("switch", "-q", "--detach", "any-name")
    checked = tasking.brain("check", "--base", "origin/main", "--json", code=1).json["missions"]
    assert [standing(linked)["mission"], standing(tasking)["mission"]] == ["login"] * 2
    assert [mission["mission"] for mission in checked] == ["login"]


def test_with_no_pack_checks_pass_and_missions_say_so(a):
    assert a.brain("guardian", "validate", "--json").codes == ["no-pack"]
    assert a.brain("check", "--base", "main", "--json").codes == []
    for command in (["mission", "new", "m"], ["lab", "inspect", '{"type": "file.changed"}']):
        assert a.brain(*command, "--json", code=3).codes == ["GUARDIAN_PACK_UNAVAILABLE"]
    assert "claim.granted" in a.brain("lab", "registry").out
    a.brain("lab", "stream")
    a.brain("guardian", "validate", "src", code=2)
