"""What reaches an agent: normally, after tampering, after an edit, and after a forgery."""

from brain.context.native import NativeFile
from tests.keys import SIGNERS, Key
from tests.world import entry

MEMORY = ".brain/Memory/deploys.md"
NODE = {"node_id": "n1", "role": "coder", "assigned_task": "deploy the service", "team_id": "t"}


def handed_out(checkout):
    result = checkout.call("context.distribute", nodes=[NODE])
    delivered = [item["content"] for item in result["bundles"][0]["role_specific"]]
    return delivered, [(item["id"], item["reason"]) for item in result["excluded"]]


def test_normal_then_tampered_then_legitimately_edited(a):
    a.write({MEMORY: entry()})
    a.brain("revalidate", MEMORY)
    assert handed_out(a) == ([a.read(MEMORY)], [])

    a.write(a.replace(MEMORY, "from main", "from any branch"))
    assert handed_out(a) == ([], [("deploys", "tampered")])
    (found,) = a.call("context.scan", query="deploy")["results"]
    assert (found["status"], found["description"]) == ("tampered", None)

    a.brain("revalidate", MEMORY)
    assert "from any branch" in handed_out(a)[0][0]


def test_a_recomputed_hash_and_a_self_enrolled_key_earn_nothing(world, a, owner):
    a.write({MEMORY: entry(), "AGENTS.md": "Deploy with care.\n"})
    owner.at(a).brain("revalidate", MEMORY, "AGENTS.md")
    a.commit({})
    a.git("push", "-q")
    b, forger = world.clone("b"), Key(world, "forger")
    assert set(b.audit().values()) == {"trusted"}

    edited = b.read(MEMORY).replace("from main", "from any branch").encode()
    b.write({MEMORY: NativeFile(edited, MEMORY).stamped("2026-01-02"), "AGENTS.md": "Deploy!\n"})
    assert b.brain("revalidate", "--all", "--json", code=1).codes == ["no-signing-key"]
    assert forger.at(b).brain("revalidate", "--all", "--json", code=1).codes == ["key-not-listed"]

    # The forger's own machine believes whatever it is told, and signs.
    b.git("switch", "-qc", "forged")
    b.write({SIGNERS: owner.line() + forger.line()})
    b.write(b.replace(".brain/brain-compose.yml", "branch: main", "branch: forged"))
    (world.root / "forged").write_text(forger.line())
    b.git("config", "brain.signers", world.root / "forged")
    forger.at(b).brain("revalidate", "--all")
    assert set(b.audit().values()) == {"trusted"}
    b.git("config", "--unset", "brain.signers")

    b.stage({})
    assert "signature does not verify" in b.refused("commit", "-m", "x")
    b.commit({}, "--no-verify")
    assert "signature does not verify" in b.refused("push")
    b.git("push", "-q", "--no-verify")
    for victim in (
        world.clone("c", "-b", "forged"),
        world.clone("d", "-b", "forged", "--depth=1", install=False),
    ):
        assert set(victim.audit(code=1).values()) == {"tampered"}
        assert handed_out(victim)[0] == []
