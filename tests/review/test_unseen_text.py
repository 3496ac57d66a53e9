"""A yes seals no text that its question did not show."""

import shlex

import pytest

from tests.programs import put_on_path
from tests.world import TOKEN

DATA = "docs/q.dat"


@pytest.fixture(params=["lfs", "rot13"])
def filtered(request, world, a):
    if request.param == "lfs":
        put_on_path(world, "git-lfs")
        a.git("lfs", "install", "--local", "--skip-repo")
    for direction in ("clean", "smudge"):
        a.git("config", f"filter.rot13.{direction}", "tr a-z n-za-m")
    a.commit({".gitattributes": f"*.dat filter={request.param}\n", DATA: "Be kind.\n"}, "-n")
    return a


def seal(a, text):
    a.write({"AGENTS.md": text})
    a.brain("revalidate", "AGENTS.md")
    a.commit({}, "-n")


def test_no_yes_seals_a_file_that_a_filter_stores(filtered):
    seal(filtered, f"Read @{DATA}\n")
    filtered.stage({DATA: "Be rash.\n"})
    assert "no question shows its text" in filtered.brain("ask", "--change", DATA, code=1).text
    assert "brain ask" not in filtered.refused("commit", "-qm", "Work")
    filtered.brain("approve", DATA, code=None)
    filtered.brain("revalidate", "--approved", code=1)


def test_a_question_says_that_it_shows_only_the_stored_form(filtered):
    filtered.stage({DATA: "Be rash.\n"})
    asked = filtered.brain("ask", "--change", DATA, "--json")
    shown = filtered.brain("show", asked.json["id"]).out
    assert "not shown: its text" in asked.out
    command = shown.rpartition("not shown: its text")[2].split("`")[1]
    assert filtered.run(*shlex.split(command)).out == "Be rash.\n"


def test_the_refusal_of_a_new_import_that_changed_too_gives_the_step_that_works(a):
    seal(a, "Be kind.\n")
    a.stage({"AGENTS.md": f"Read @{TOKEN}\n", **a.replace(TOKEN, "line 1", "first")})
    said = a.refused("commit", "-qm", "Work")
    assert ("`brain revalidate AGENTS.md`" in said, "brain ask" in said) == (True, False)
    a.brain("revalidate", "AGENTS.md")
    a.commit({})
