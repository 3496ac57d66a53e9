"""Landing on a real forge whose default branch is protected. `test_gitea.py` runs it."""

from tests.forge.day import forge as forge
from tests.landing.project import FILES, LANDING, LIB, Project, addition
from tests.landing.test_combining import BOTH
from tests.world import POLICY, eventually


def test_branches_land_through_pull_requests(world, forge):
    lead = forge.clone("lead", install=False)
    lead.commit(FILES)
    lead.git("push", "-qu", "origin", "main")
    lead.brain("init")
    lead.commit({POLICY: lead.read(POLICY) + LANDING})
    lead.git("push", "-q", "origin", "main")
    forge.call("lead", "POST", "branch_protections", rule_name="main")
    one = Project(world, forge.clone("one").path, forge.gitea.env("one"))
    world.common_dirs[one.path] = one.path / ".git"
    one.finished("alpha", addition("re"))
    one.finished("beta", addition("sys"))

    assert "landing.via: pull-request" in one.land("--ready", code=3)["error"]["hint"]

    lead.git("switch", "-qc", "policy")
    lead.commit({POLICY: lead.read(POLICY) + "  via: pull-request\n"}, "--no-verify")
    lead.git("push", "-q", "--no-verify", "origin", "policy")
    number = forge.call("lead", "POST", "pulls", title="Policy", head="policy", base="main")[
        "number"
    ]
    eventually(lambda: forge.try_to_merge(number, "merge"), 60)

    assert one.land("--ready")["landed"] == ["alpha", "beta"]
    one.git("pull", "-q")
    assert one.read(LIB) == BOTH
    assert one.claims() == []

    required = {"enable_status_check": True, "status_check_contexts": ["brain-check"]}
    forge.call("lead", "PATCH", "branch_protections/main", **required)
    one.finished("gamma", {"gamma.txt": "x\n"})
    (pending,) = one.land("gamma")["pending"]
    number = int(pending["url"].rpartition("/")[2])
    assert not forge.pull(number)["merged"]
    assert forge.check(number) == []
    eventually(lambda: forge.call("lead", "GET", f"pulls/{number}")["merged"], 60)
    assert one.status()["work"] == []
