"""Running a project's formatter over everything changes nothing that git-brain wrote."""

import pytest

from brain.config.agent_hooks import HOOKS_IN
from brain.guardian.scaffolding import STARTERS
from tests.keys import Key, enrol
from tests.programs import prettier
from tests.world import POLICY, entry

NATIVE = ".brain/Memory/deploys.md"


@pytest.mark.parametrize(("starter", "lock_files"), [*zip(STARTERS, (1, 5), strict=True)])
def test_prettier_leaves_it_all_as_it_is(world, starter, lock_files):
    a = world.project(init=False)
    locks = [f"package-{number}/yarn.lock" for number in range(lock_files)]
    for number in range(4):
        a.commit(dict.fromkeys(locks, f"{number}"))
    a.write({"CLAUDE.md": "Read @README.md\n", NATIVE: entry("\nDeploy from main.\n")})
    a.write({".mcp.json": '{\n  "mcpServers": {}\n}\n'})
    a.brain("init", "--actions-from", "owner/git-brain@v1")
    assert locks[-1] in a.read(POLICY)
    a.write({POLICY: a.read(POLICY) + "\napprovers: [owner]\n"})
    a.brain("init")
    enrol(a, (key := Key(world, "owner")).line())
    a.brain("guardian", "init", starter)
    written = a.brain("agent", "install", *HOOKS_IN, "--json").json["written"]
    key.at(a).brain("revalidate", "CLAUDE.md", NATIVE)  # so that proofs differ in length
    key.at(a).brain("revalidate", *written)
    a.git("add", "-A")

    assert ".brain/seals/" in prettier(a, "--write", ".").out
    assert a.git("diff").out == ""
    assert set(a.audit().values()) == {"trusted"}
