"""One story, from claim to landing, in each kind of repository."""

import pytest

from tests.pull_requests import errors
from tests.world import FILES, TOKEN, World, entry

MEMORY = ".brain/Memory/deploys.md"
KINDS = {
    "sha256": {"init": ["--object-format=sha256"]},
    "shallow": {"clone": ["--depth=1", "--no-single-branch"]},
    "sparse": {"clone": ["--sparse", "--filter=blob:none"]},
    "submodule": {},
    "separate git dir": {"clone": ["--separate-git-dir=elsewhere"]},
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_story(tmp_path, kind):
    (root := tmp_path / "my r\u00e9pos, $HOME's & more").mkdir()
    world, options = World(root), KINDS[kind]
    world.at(".").git("init", "-q", "--bare", *options.get("init", []), "remote.git")
    world.remote.git("config", "uploadpack.allowFilter", "true")
    a = world.repository("a", *options.get("init", []))
    a.git("remote", "add", "origin", world.remote.path)
    a.commit(FILES | {MEMORY: entry(), "skill/SKILL.md": "Deploy.\n"})
    if kind == "submodule":
        world.repository("library").commit({"lib.py": "1\n"})
        a.git("-c", "protocol.file.allow=always", "submodule", "add", root / "library", "skill/lib")
    a.brain("init")
    a.brain("revalidate", MEMORY, "skill")
    a.commit({})
    a.git("push", "-qu", "origin", "main")
    b = world.clone("b", *options.get("clone", []))
    if kind == "sparse":
        b.git("sparse-checkout", "set", "src")

    a.git("switch", "-qc", "work")
    a.brain("claim", "src/auth/")
    a.commit({TOKEN: "mine\n"})
    assert a.trailer() == a.session
    b.git("fetch", "-q")
    if kind == "sparse":
        b.brain("sync")  # it is partial too, so fetching leaves the claims behind
    assert "is held by" in b.commit_refused({TOKEN: "theirs\n"})
    assert b.audit() == {MEMORY: "trusted", "skill/SKILL.md": "trusted"}
    b.commit({"src/auth/login.py": "theirs\n"}, "--no-verify")
    assert errors(b) == ["claim-conflict"]

    a.brain("release")
    a.git("push", "-q", "origin", "HEAD:main")
    b.git("pull", "-q", "--rebase")
    b.git("push", "-q")
    assert b.claims() == []
    if kind == "submodule":
        a.inside("skill/lib").commit({"lib.py": "2\n"})
        assert "lib was changed" in a.commit_refused({})
