"""The rule itself, with git's own diff and merge, over seeded random pairs of changes."""

import random
from collections import Counter

import pytest

from brain.claims.footprints import Lines, collide
from brain.config.policy import Policy
from brain.core.changes import REGULAR
from brain.core.definitions import flaw_in
from brain.git import adding, merges
from brain.git.line_diffs import hunks_between
from brain.git.repository import Repository
from brain.landing.merging import Merger
from tests.landing.project import LIB, SOURCE, addition

PATH = "notes.txt"


@pytest.fixture
def merge(world):
    """Returns the text that a landing makes of two changes, and whether git alone could."""
    repo = Repository(str(world.repository().path))

    def commit(text, *parents, path):
        return merges.commit_with(
            repo, parents, {path: adding.unsaved(repo, text.encode(), REGULAR)}
        )

    def merge(base, one, other, path=PATH):
        start = commit(base, path=path)
        sides = [commit(text, start, path=path) for text in (one, other)]
        tree, resolution = Merger(repo, Policy(combines=True), start).merge(*sides)
        merged = repo.objects.read(repo.objects.file(tree, path).oid).decode() if tree else None
        return merged, bool(tree and not resolution.files)

    merge.repo = repo
    return merge


def changed(chance, base, name):
    """Lines that are common, such as a closing brace, let a diff take more than one shape."""
    lines = list(base)
    for number in range(chance.randint(1, 3)):
        start = chance.randint(0, len(lines))
        new = [f"{name} {number}.{n}\n" for n in range(chance.choice((0, 1, 1, 2)))]
        new += chance.choice(([], [], ["}\n"])) if new else []
        lines[start : start + chance.choice((0, 0, 1, 2) if new else (1, 2))] = new
    return lines


def is_in_order(wanted, lines):
    rest = iter(lines)
    return all(line in rest for line in wanted)


@pytest.mark.parametrize("seed", range(3))
def test_no_line_is_lost_and_what_an_edit_lets_through_combines(merge, seed):
    chance, outcomes, repo = random.Random(seed), Counter(), merge.repo
    for _ in range(100):
        base = [
            chance.choice((f"line {n}\n",) * 4 + ("}\n",)) for n in range(chance.randint(0, 12))
        ]
        sides = [changed(chance, base, name) for name in ("one", "other")]
        texts = ["".join(lines) for lines in (base, *sides)]
        old, *new = (adding.unsaved(repo, text.encode(), REGULAR) for text in texts)
        earlier, later = (hunks_between(repo, old, each) for each in new)
        met = collide(later, [], [Lines(hunk.start, hunk.end) for hunk in earlier])

        merged, is_git_s = merge(*texts)

        outcomes["handed back" if merged is None else "merged" if is_git_s else "combined"] += 1
        assert merged is not None or not all(each.is_beside for each in met), texts
        if merged is None or is_git_s:
            continue
        lines = merged.splitlines(keepends=True)
        for side, hunks, others in zip(sides, (earlier, later), (later, earlier), strict=True):
            assert all("".join(side[h.new_start : h.new_end]) in merged for h in hunks), texts
            removed = {line for hunk in others for line in base[hunk.start : hunk.end]}
            assert is_in_order([line for line in side if line not in removed], lines), texts
        unique = Counter(line for line in lines if line != "}\n")
        assert set(unique.values()) <= {1}, texts
        assert all(line in side for side in sides for line in unique if line in base), texts
    assert min(outcomes[each] for each in ("handed back", "merged", "combined")) >= 10, outcomes


def test_an_import_that_both_add_is_kept_once(merge):
    one, other = (f"import os\nimport json\nimport {name}\n" for name in ("re", "sys"))
    assert merge("import os\n", one, other, LIB)[0] == f"{one}import sys\n"


def test_two_functions_keep_the_lines_that_they_share(merge):
    merged, _ = merge(SOURCE, addition("re")[LIB], addition("sys")[LIB], LIB)
    assert merged.count("@staticmethod") == merged.count("return True") == 2


@pytest.mark.parametrize(
    ("path", "one", "other", "flaw"),
    [
        ("a.py", "LIMIT = 1\n", "LIMIT = 2\n", "define LIMIT twice"),
        ("a.py", "from a import x\n", "from b import x\n", "define x twice"),
        ("a.py", "x = 1\n", "from __future__ import annotations\n", "not parse"),
        ("a.py", "def f():\n    x = 1\n", "def g():\n    x = 2\n", ""),
        ("a.py", "def f(:\n", "def g(): ...\n", ""),
        ("a.js", "function f() {}\n", "function f(x) {}\n", "define f twice"),
        ("a.go", "const N = 1\n", "const N = 2\n", "define N twice"),
        ("a.ts", "import {a} from 'x';\n", "import {a, b} from 'x';\n", "define a twice"),
        ("a.go", "func f() {}\n", "func g() {}\n", ""),
        ("a.yml", "key: 1\n", "key: 2\n", "define key twice"),
        ("a.yml", "- name: a\n", "- name: b\n", ""),
        ("a.toml", "key = 1\n", "key = 2\n", "not parse"),
        ("a.json", "{}\n", "[]\n", "not parse"),
        ("a.txt", "same\n", "same\n", ""),
    ],
)
def test_the_result_must_parse_and_define_nothing_twice(path, one, other, flaw):
    found = flaw_in(path, (one + other).encode(), one.encode(), other.encode())
    assert found == (flaw and f"it would {flaw}")


ADMIN = "def first():\n    pass\n\n\ndef admin():\n    wipe()\n"


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [
        (
            ADMIN.replace("def admin", "@guarded\ndef admin"),
            ADMIN.replace("def admin", "def health():\n    return 1\n\n\ndef admin"),
            "@guarded\ndef admin",
        ),
        (
            f"{ADMIN}\n\ndef last():\n    return 1\n",
            f"{ADMIN}    log()\n",
            "    wipe()\n    log()\n",
        ),
        ("def first():\n    pass\n", f"{ADMIN}    log()\n", None),
    ],
)
def test_lines_stay_with_the_code_that_they_belong_to(merge, one, other, both):
    for sides in ((one, other), (other, one)):
        merged, _ = merge(ADMIN, *sides, LIB)
        assert both in merged if both else merged is None


def test_an_import_under_a_condition_is_kept_by_each(merge):
    one, other = (f"#ifdef {name}\n#include <unistd.h>\n#endif\n" for name in ("LINUX", "MAC"))
    assert merge("", one, other, "a.c")[0] == one + other
