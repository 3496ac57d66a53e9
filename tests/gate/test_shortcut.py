"""The shell passes ordinary commits by itself, and never one that the gate would mind."""

import os
import random
import subprocess
import sys
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.gate.watch_list import cksum
from tests.guardian.missions import land
from tests.world import POLICY, TOKEN, entry

SEEDS = range(int(os.environ.get("SHORTCUT_SEEDS", "4")))
STEPS, TRIES = 14, 8
FILES = {
    "docs/plan.md": "# Plan\n\n## Backend\n\nQueues.\n\n## Frontend\n\nForms.\n",
    "docs/law.md": "> **Type :** Invariant\n",
    "docs/wide.md": "> **Type :** Invariant\n".encode("utf-16"),
    "docs/diary.md": "> **Type :** Personnel\n",
    "docs/plain.md": "> A quotation.\n",
    "schema/users.sql": "create table users;\n",
    "tools/deploy/SKILL.md": "---\nname: deploy\ndescription: Deploys\n---\nRun it.\n",
    "tools/deploy/run.sh": "true\n",
    "AGENTS.md": "Be brief.\n",
    "café/menu.txt": "tea\n",
    "app/[id]/a b.tsx": "page\n",
    ".brain/Memory/deploys.md": entry(),
}
PATHS = [*FILES, TOKEN, POLICY, "README.md", "SRC/Auth/new.py", "cafe\u0301/new", "lib/x.sql"]
PATHS += ["src/billing/invoice.py", "free/one.txt", "free/two.md", "back\\slash", "\u017frc/auth/x"]
SCOPES = ["src/auth/", TOKEN, "**/*.sql", "docs/plan.md#Backend", "CAFÉ/", "app/[id]/", "*.md"]
SCOPES += ["src/*/invoice.py", "free/t?o.md", "back/slash"]
POLICIES = [
    "",
    "invariants: ['schema/**', '**/*.tsx']\n",
    "claims: {require: true}\n",
    "context: {require_seal: true}\n",
    "modes: {prod: {permissions: {personnel: read}}}\n",
]
GATE = """
from brain.gate.commit import check_commit, workspace_at_head
from brain.git.repository import Repository
print([finding.code for finding in check_commit(workspace_at_head(Repository(offline=True)))[0]])
"""


@contextmanager
def without_python(checkout):
    record = checkout.world.common_dirs[checkout.path] / "brain/hooks/python"
    kept = record.read_bytes()
    record.write_bytes(b"/nowhere\n\n")
    yield
    record.write_bytes(kept)


def shell_passes(checkout):
    (checkout.path / ".git/brain/follow-up").unlink(missing_ok=True)
    with without_python(checkout):
        return checkout.git("hook", "run", "pre-commit", code=None).code == 0


def follow_up(checkout):
    note = checkout.path / ".git/brain/follow-up"
    return note.read_bytes() if note.exists() else b""


def steps(rng, ours, other):
    def land_a_policy():
        land(other, {POLICY: f"default_branch: main\n{rng.choice(POLICIES)}# {rng.random()}\n"})
        ours.git(*rng.choice([["fetch"], ["pull", "--no-edit", "origin", "main"]]), code=None)

    def land_a_seal():
        other.brain("revalidate", rng.choice(["AGENTS.md", "tools/deploy", "--all"]), code=None)
        land(other, {"news": str(rng.random())})
        ours.git("pull", "--no-edit", "origin", "main", code=None)

    def other_claims():
        other.brain("claim", rng.choice(SCOPES), code=None)
        rng.choice([lambda: ours.git("fetch"), ours.status])()

    return [
        land_a_policy,
        land_a_seal,
        other_claims,
        other_claims,
        lambda: ours.with_env(BRAIN_SESSION="guest").brain("claim", rng.choice(SCOPES), code=None),
        lambda: ours.brain("claim", rng.choice(SCOPES), code=None),
        lambda: ours.brain("claim", rng.choice(SCOPES), code=None),
        lambda: rng.choice([ours, other]).brain("release", "--now", code=None),
        lambda: ours.git("switch", "-qc", f"branch-{rng.random()}"),
        lambda: ours.brain("sync"),
        lambda: ours.brain("sync"),
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_the_shell_passes_the_gate_would_too(world, seed):
    rng, other = random.Random(seed), world.project(FILES)
    ours, passed = world.clone("ours"), 0
    for _ in range(STEPS):
        rng.choice(steps(rng, ours, other))()
        for path in rng.sample(PATHS, TRIES):
            is_deleted = (ours.path / path).exists() and rng.random() < 0.3
            ours.stage({path: None if is_deleted else "changed: [\n"})
            committer = ours.with_env(BRAIN_SESSION="guest") if rng.random() < 0.1 else ours
            if shell_passes(committer):
                passed, by_shell = passed + 1, follow_up(ours)
                assert committer.run(sys.executable, "-P", "-c", GATE).out == "[]\n", path
                assert follow_up(ours) == by_shell, path
            ours.git("reset", "-q", "--hard")
    assert 0 < passed < STEPS * TRIES


def test_an_ordinary_commit_starts_no_python_and_gets_its_trailer(intruder):
    intruder.brain("claim", "src/billing/")
    intruder.commit({"src/billing/invoice.py": "total = 1\n"})
    intruder.brain("sync")
    with without_python(intruder):
        intruder.commit({"src/billing/invoice.py": "total = 2\n", "README.md": "More.\n"})
    assert intruder.trailer() == intruder.session


@pytest.mark.parametrize("damage", [b"", b"\0" * 4096, None], ids=["empty", "zeros", "gone"])
def test_a_damaged_watch_list_lets_nothing_through(intruder, damage):
    intruder.brain("sync")
    for file in sorted((intruder.path / ".git/brain/watch").iterdir()):
        kept, dated = file.read_bytes(), file.stat().st_mtime
        file.unlink() if damage is None else file.write_bytes(damage)
        assert "rotate tokens" in intruder.commit_refused({TOKEN: "mine\n"})
        assert (file.read_bytes(), file.stat().st_mtime >= dated) == (kept, True)


@given(st.binary(max_size=300))
def test_our_checksum_is_the_system_s(data):
    assert cksum(data).split() == subprocess.check_output("cksum", input=data).decode().split()
