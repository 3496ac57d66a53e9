import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain.core.errors import BadInput
from brain.core.scopes import globs
from brain.core.scopes.scope import Scope, ScopeIndex
from brain.core.scopes.typed import typed_scope


@pytest.mark.parametrize(
    ("scope", "path", "expected"),
    [
        (".", "any/file.py", True),
        ("src/auth/", "src/auth/deep/token.py", True),
        ("src/auth", "src/auth/token.py", True),
        ("src/auth/", "src/authors/list.py", False),
        ("conf.d", "conf.d/site", True),
        (".github", ".github/CODEOWNERS", True),
        ("src/a.py", "src/a.pyc", False),
        ("src/**/*.sql", "src/x.sql", True),
        ("src/**/*.sql", "src/a/b/x.SQL", True),
        ("src/*.sql", "src/a/x.sql", False),
        ("packages/*", "packages/web/index.ts", True),
        ("a?c.py", "a/c.py", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("app/[id]/page.tsx", "app/i/page.tsx", False),
        ("C#/Main.cs", "c#/main.cs", True),
        ("caf\u00e9/", "CAFE\u0301/menu", True),
        ("*.txt", "two\nlines.txt", True),
    ],
)
def test_covers(scope, path, expected):
    assert Scope.parse(scope).covers(path) is expected


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("src/", "src/a.py", True),
        ("src/**/*.sql", "src/db/", True),
        ("src/**/*.sql", "src/app.py", False),
        ("src/**/*.sql", "src/**/*.py", False),
        ("src/a*.py", "src/*b.py", True),
        ("docs/plan.md#Backend", "docs/plan.md ## backend", True),
        ("docs/plan.md#API design", "docs/plan.md#api-design", True),
        ("docs/plan.md#Backend", "docs/plan.md#Frontend", False),
        ("docs/plan.md#C++", "docs/plan.md#C#", False),
        ("docs/plan.md#Backend", "docs/*.md", True),
        ("docs/plan.md#Backend", "docs/plan.md", True),
    ],
)
def test_overlaps(one, other, expected):
    assert Scope.parse(one).overlaps(Scope.parse(other)) is expected
    assert Scope.parse(other).overlaps(Scope.parse(one)) is expected


NAMES = ["a", "b", "ab", "a.x", "b.y"]
PATHS = ["/".join(p) for depth in (1, 2, 3) for p in itertools.product(NAMES, repeat=depth)]
SEGMENTS = st.sampled_from([*NAMES, "*", "**", "?", "a*", "*b", "*.x", "?.y", "A"])
SCOPES = st.just(".") | st.builds(
    lambda segments, slash: "/".join(segments) + slash,
    st.lists(SEGMENTS, min_size=1, max_size=3),
    st.sampled_from(["", "", "/"]),
)


def covered_by_brute_force(text):
    """Written apart from the automaton, as regular expressions."""
    if text == ".":
        return set(PATHS)
    *folders, last = text.lower().rstrip("/").split("/")

    def plain(segment):
        return re.escape(segment).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")

    pattern = "".join("(.*/)?" if folder == "**" else plain(folder) + "/" for folder in folders)
    pattern += ".*" if last == "**" else plain(last)
    if text.endswith("/") or "." not in last:
        pattern += "(/.*)?"
    return {path for path in PATHS if re.fullmatch(pattern, path)}


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(SCOPES, SCOPES)
def test_overlap_never_errs_towards_no(one, other):
    first, second = Scope.parse(one), Scope.parse(other)
    covered = covered_by_brute_force(one)
    index = ScopeIndex([(first, "first")])
    assert {path for path in PATHS if index.covering(path)} == covered
    assert first.overlaps(second) == second.overlaps(first) == bool(index.overlapping(second))
    if covered & covered_by_brute_force(other):
        assert first.overlaps(second)


def test_a_glob_made_to_backtrack_is_answered():
    assert not Scope.parse("*a" * 40 + "*b*").covers("a" * 200)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("auth", "src/auth/"),
        ("./auth//token.py", "src/auth/token.py"),
        ("auth\\new\\", "src/auth/new/"),
        ("..", "."),
        ("**/*.sql", "src/**/*.sql"),
        ("../docs/plan.md ## CI/CD", "docs/plan.md#CI/CD"),
        ("../shortcut/token.py", "src/auth/token.py"),
        ("{root}/src/auth", "src/auth/"),
    ],
)
def test_typed_scopes_are_stored_from_the_root(tmp_path, typed, stored):
    (tmp_path / "src/auth").mkdir(parents=True)
    (tmp_path / "shortcut").symlink_to("src/auth")
    assert typed_scope(typed.format(root=tmp_path), str(tmp_path), "src/").text == stored


@pytest.mark.parametrize(
    "typed", ["", " ", "../x", "/etc/passwd", "C:\\x", ".git/config", "a.md#", "*.md#A", "x.txt#f"]
)
def test_bad_scopes(tmp_path, typed):
    (tmp_path / "x.txt").touch()
    with pytest.raises(BadInput):
        typed_scope(typed, str(tmp_path), "")


@settings(max_examples=3000, derandomize=True, deadline=None, database=None)
@given(st.text("ab/*?", max_size=9), st.text("ab/", max_size=9))
def test_the_compiled_pattern_agrees_with_the_automaton(glob, path):
    assert globs.matches(glob, path) == globs.intersect(glob, path)
