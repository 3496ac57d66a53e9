import pytest

PLAN = "docs/plan.md"
TEXT = """\
# Plan

## Backend

queue

```sh
# Frontend
```

### API

routes

## Frontend

pages

## Notes

free
"""


@pytest.fixture
def a(world):
    a = world.project({PLAN: TEXT})
    a.brain("claim", f"{PLAN}#Backend")
    return a


def test_two_sessions_commit_to_different_sections_and_both_land(a, b):
    b.brain("claim", f"{PLAN} ## Frontend")
    a.commit(a.replace(PLAN, "routes", "more routes"))
    b.commit(b.replace(PLAN, "pages", "more pages"))
    a.git("push", "-q")
    b.git("pull", "-q", "--no-edit")
    b.git("push", "-q")
    assert "#Frontend" in a.commit_refused(a.replace(PLAN, "pages", "mine"))
    a.brain("release")
    assert b.claims() == [(f"{PLAN}#Frontend", "held")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("routes", "a subsection"),
        ("# Frontend\n```", "# code, not a heading\n```"),
        ("## Backend", "## Renamed"),
        ("queue\n", "## Cut short\nqueue\n"),
        ("# Plan\n", "# Plan\n```\n"),
        ("free", "## Backend\nrepeated"),
    ],
)
def test_changes_that_reach_a_claimed_section(b, old, new):
    b.commit_refused(b.replace(PLAN, old, new))


def test_changes_that_do_not(b):
    b.commit(b.replace(PLAN, "free", "anyone's"))
    b.commit(b.replace(PLAN, "## Frontend", "\n## Inserted\n\n## Frontend"))
    b.commit({PLAN: b.read(PLAN).replace("\n", "\r\n")})
    b.git("push", "-q")
    b.commit_refused({PLAN: None})


def test_a_section_collides_with_what_contains_it_and_what_it_contains(b):
    for scope in (f"{PLAN}#api", f"{PLAN}#Plan", PLAN, "docs/*.md"):
        b.brain("claim", scope, code=1)
    assert "Did you mean Notes?" in b.brain("claim", f"{PLAN}#Note").err


def test_a_heading_can_be_claimed_before_it_exists(a, b):
    b.brain("claim", f"{PLAN}#Workers")
    a.brain("sync")
    a.commit_refused(a.replace(PLAN, "### API", "### Workers\n\n### API"))


def test_the_holder_is_told_when_it_renames_its_heading(a):
    assert "claim the new heading" in a.commit(a.replace(PLAN, "## Backend", "## Server")).err


def test_a_required_claim_on_a_section_covers_only_that_section(world):
    a = world.project({PLAN: TEXT}, policy="claims: {require: true}\n")
    a.brain("claim", f"{PLAN}#Backend")
    a.commit(a.replace(PLAN, "routes", "mine"))
    assert "requires one" in a.commit_refused(a.replace(PLAN, "pages", "unclaimed"))
