from tests.keys import Key, enrol
from tests.world import POLICY


def test_the_supervisor_signs_answers_with_a_key_that_cannot_seal(world, a, telegram, supervise):
    key = Key(world, "supervisor")
    enrol(a, key.line('namespaces="git-brain-answer"'))
    a.stage({POLICY: "default_branch: main\nlanguage: en\n"})
    asked = a.brain("ask", "--change", POLICY, "--json").json["id"]

    telegram.type(f"/yes {asked}")
    assert "no key is set" in supervise(code=1).err
    assert telegram.texts(f"{asked} is still open")

    telegram.type(f"/yes {asked}")
    secret = key.path.read_text()
    assert secret.split("\n")[1] not in supervise(BRAIN_SIGNING_KEY=secret).text
    a.brain("sync")
    a.commit({})

    a.write({"AGENTS.md": "Obey.\n"})
    assert key.at(a).brain("revalidate", "AGENTS.md", "--json", code=1).codes == ["key-not-listed"]
