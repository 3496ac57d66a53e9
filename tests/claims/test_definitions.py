"""Claims on a function, a method or a class."""

import pytest

from brain.core.scopes.kinds import outline_of
from brain.core.scopes.scope import Scope
from tests.guardian.missions import land
from tests.sharing.team import ask

AUTH = "src/auth.py"
PYTHON = """\
import os


class Login:
    # Why it is cached.
    @cache
    def check(self):
        return 1

    def reset(self):
        return 2


def helper():
    return 3
"""
SOURCES = {
    "a.py": (PYTHON, "Login.check", (4, 8)),
    "a.js": (
        "const n = 1; // one\n/** Doc. */\nexport const f = () => {\n  const v = 2;\n};\n",
        "f",
        (1, 5),
    ),
    "a.jsx": ("class A {\n  b = () => <p/>;\n  c() {}\n}\n", "A.b", (1, 2)),
    "a.ts": (
        "namespace N {\n  export class A<T> {\n    @dec\n    m(): void {}\n  }\n}\n",
        "N.A.m",
        (2, 4),
    ),
    "a.tsx": ("export default function App(): Element {\n  return <p/>;\n}\n", "App", (0, 3)),
    "a.go": ("package a\n\n// Doc.\nfunc (l *Login[T]) Check() {\n}\n", "(*Login).Check", (2, 5)),
    "a.rs": (
        "struct L;\nimpl<T> x::Tr for L<T> {\n    #[inline]\n    fn f() {}\n}\n",
        "L::f",
        (2, 4),
    ),
    "A.java": ("class A {\n  int n;\n  @Override\n  void m() {}\n}\n", "A#m()", (2, 4)),
}


@pytest.mark.parametrize("path", SOURCES)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_definition_runs_from_its_comment_to_its_end(path, saved):
    text, name, extent = SOURCES[path]
    key = Scope.parse(f"{path}#{name}").part
    parts = outline_of(saved(text).encode(), path).parts
    assert [(part.start, part.end) for part in parts if part.key == key] == [extent]


@pytest.fixture
def other(a):
    land(a, {AUTH: PYTHON})
    return a.worktree("other")


def test_sessions_split_a_file_by_its_definitions(a, other):
    a.brain("claim", f"{AUTH}#Login.check")
    other.brain("claim", f"{AUTH}#Login", code=1)
    other.brain("claim", f"{AUTH}#Login.reset")
    assert "Did you mean Login.check?" in a.brain("claim", f"{AUTH}#check").err
    other.commit(other.replace(AUTH, "return 2", "return 20"))
    other.commit(other.replace(AUTH, "import os", "import sys\nimport os"))
    for old, new in (("return 1", "return 10"), ("@cache", "@other"), ("def check", "def test")):
        assert "Login.check is held by" in other.commit_refused(other.replace(AUTH, old, new))
        ask(other, AUTH, old_string=old, new_string=new).expecting(2)
    broken = other.replace(AUTH, "def helper():", "def helper(:")
    assert "since it does not parse" in other.commit_refused(broken)


def test_with_broken_syntax_the_whole_file_is_claimed(a, other):
    a.write({AUTH: "def broken(:\n"})
    assert a.brain("claim", f"{AUTH}#broken", "--json").codes == ["whole-file-claimed"]
    other.brain("claim", f"{AUTH}#helper", code=1)


def test_a_file_whose_name_has_a_hash_is_that_file(a, other):
    odd = f"{AUTH}#helper"
    land(a, {odd: "notes\n"})
    other.git("pull", "-q", "origin", "main")
    assert a.brain("claim", odd, "--json").codes == []
    other.brain("claim", AUTH)
    assert "is held by" in other.commit_refused({odd: "mine\n"})
    a.brain("release", odd)
    assert a.claims() == [(AUTH, "held")]
