"""Each limit is refused by name, under caps on memory and processor time."""

import sys

import pytest

from tests.world import POLICY, entry

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

MEMORY, PACK = ".brain/Memory/big.md", ".brain/guardian/pack.yml"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
DEEP = "a: " + "[" * 50_000 + "]" * 50_000
GIGABYTE = object()


def capped(checkout, *command):
    done = checkout.run(
        "sh", "-c", 'ulimit -v 500000; ulimit -t 20; exec "$@"', "-", *command, code=None
    )
    assert done.code in (1, 2), done.text
    return done.text


@pytest.mark.parametrize(
    ("path", "content", "command", "limit"),
    [
        (MEMORY, GIGABYTE, ["revalidate", MEMORY], "2 MiB"),
        ("AGENTS.md", GIGABYTE, ["revalidate", "AGENTS.md"], "2 MiB"),
        ("plan.md", GIGABYTE, ["claim", "plan.md#Backend"], "2 MiB"),
        (POLICY, GIGABYTE, ["status"], "2 MiB"),
        (PACK, GIGABYTE, ["guardian", "validate"], "2 MiB"),
        ("nodes.yml", GIGABYTE, ["distribute", "nodes.yml"], "2 MiB"),
        ("index.md", GIGABYTE, ["import", "index.md"], "2 MiB"),
        (MEMORY, entry(notes="x" * 70_000), ["revalidate", MEMORY], "64 KiB"),
        (MEMORY, f"---\n{LAUGHS}---\n", ["revalidate", MEMORY], "100,000 nodes"),
        (POLICY, LAUGHS, ["status"], "100,000 nodes"),
        (PACK, LAUGHS, ["guardian", "validate"], "100,000 nodes"),
        (POLICY, DEEP, ["status"], "64 levels"),
        (PACK, DEEP, ["guardian", "validate"], "64 levels"),
        ("-", "", ["signal", "INFO", "x" * 17_000, "--to", "all"], "16 KiB"),
        ("-", "", ["ask", "x" * 17_000], "16 KiB"),
        ("-", "", ["claim", *(f"f/{n}.py" for n in range(10_001))], "10,000 live claims"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_limit(world, path, content, command, limit):
    solo = world.repository()
    solo.write({path: "" if content is GIGABYTE else content})
    if content is GIGABYTE:
        with open(solo.path / path, "r+b") as sparse:
            sparse.truncate(1 << 30)
    assert limit in capped(solo, "brain", *command)


def test_the_gate_does_not_load_an_oversized_entry(a):
    a.stage({MEMORY: entry("x" * (3 << 20))})
    assert "2 MiB" in capped(a, "git", "commit", "-m", "x")
