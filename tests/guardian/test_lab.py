import json

import pytest

from brain.guardian.scaffolding import STARTERS
from tests.guardian.missions import sample_pack
from tests.guardian.packs import FOLDER, PACK
from tests.world import PROJECT

MIGRATION = json.dumps({"type": "file.changed", "path": "src/db/1.sql", "change": "added"})


def everything(world):
    """Every file of the clone and of the remote, and so every ref."""
    return {path: path.read_bytes() for path in world.root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", STARTERS)
def test_a_starter_pack_is_strictly_valid_and_its_scenarios_cover_it(a, name):
    a.brain("guardian", "init", name)
    a.stage({})
    assert "Checked " in a.brain("guardian", "validate", "--strict").out
    replayed = a.brain("lab", "scenarios", "replay", "--json").json
    assert (len(replayed["scenarios"]) > 1, replayed["findings"]) == (True, [])
    assert a.brain("guardian", "init", "--json", code=1).codes == ["already-exists"]


def test_no_text_of_a_starter_pack_is_in_our_code(source):
    def codes(name):
        folder = f"brain/guardian/starters/{name}"
        return set(source.brain("guardian", "validate", folder, "--json").codes)

    assert all("text-in-code" not in codes(name) for name in STARTERS)
    layer = (PROJECT / "brain/guardian/starters/light/layers/everyone.md").read_text()
    source.stage({"brain/prompt.py": f'PROMPT = """{layer}"""\n'})
    assert "text-in-code" in codes("light")


def test_a_pack_is_validated_outside_any_repository(world):
    world.at(".").write(sample_pack())
    assert "Checked 4 modes" in world.at(".").brain("guardian", "validate", FOLDER).out


def test_a_dry_run_leaves_every_ref_and_file_as_it_was(world, tasking):
    tasking.brain("status", "--no-sync")  # the fixture is a copy, and takes ids of its own
    before = everything(world)
    result = tasking.brain("lab", "scenarios", "run", MIGRATION, "--json").json
    inspected = tasking.brain("lab", "inspect", MIGRATION, "--json").json
    tasking.brain("lab", "scenarios", "replay")
    assert everything(world) == before
    assert (result["synthetic"], inspected["data"]["synthetic"], result["lands"]) == (
        True,
        True,
        False,
    )
    assert result["effects"] == ["opens the card risky_change: May src/db/1.sql change?"]


def test_inspect_shows_invalid_bindings_that_do_not_match(a):
    a.write(sample_pack(PACK.replace("{document: {in: [qa]}}", "{documnet: {in: [qa]}}")))
    done = a.brain("lab", "inspect", MIGRATION, "--json", code=1).json
    results = {binding["id"]: binding["result"] for binding in done["bindings"]}
    assert results == {"migration": "match", "removal": "miss", "reviewed": "invalid"}
    assert "Did you mean" in done["findings"][0]["hint"]


def test_a_saved_scenario_flips_when_the_pack_is_relaxed(tasking):
    tasking.brain("lab", "scenarios", "save", "migration", MIGRATION)
    assert tasking.brain("lab", "scenarios", "--json").json["uncovered_bindings"] == [
        "reviewed",
        "removal",
    ]
    relaxed = PACK.replace(", blocking: true", "").replace(
        "team_observer: {}", "team_observer: {write: [scope]}"
    )
    tasking.write(
        sample_pack(
            relaxed.replace("merge: [reported, ", "merge: [").replace(
                "[task.take]", "[task.take, context.audit]"
            )
        )
    )
    assert "lands is True, not False" in tasking.brain("lab", "scenarios", "replay", code=1).out
    diff = tasking.brain("guardian", "diff", "HEAD", "--json").json
    assert {each["text"] for each in diff["differences"] if each["relaxes"]} >= {
        "landing needs reported",
        "team_observer may write scope",
        "solo_agent may use context.audit in tasking",
    }
    assert [flip["scenario"] for flip in diff["flips"]] == ["migration"]
    tasking.brain("lab", "scenarios", "save", "migration")
    tasking.brain("lab", "scenarios", "replay")
    tasking.brain("lab", "scenarios", "save", "migration", MIGRATION, code=1)


@pytest.mark.parametrize(
    ("scenario", "named"),
    [
        ({"answers": {"validate_concept": "aprove"}}, "aprove"),
        ({"events": [{"type": "file.chnged"}]}, "Did you mean file.changed"),
        ({"documents": {"concpt.md": ""}}, "Did you mean concept.md"),
        ({"expect": {"lands": False}}, "lands is True, not False"),
    ],
)
def test_a_scenario_that_would_test_something_else_is_not_saved(tasking, scenario, named):
    for words in (["run"], ["save", "odd"]):
        assert named in tasking.brain("lab", "scenarios", *words, json.dumps(scenario), code=1).text
    assert not (tasking.path / FOLDER / "scenarios/odd.yml").exists()


@pytest.mark.parametrize(
    ("event", "where"),
    [
        ("file.changed", '{path: {eq: ".github/**"}}'),
        ("file.changed", "{path: {eq: src/auth/}}"),
        ("file.changed", "{change: {in: [removed]}}"),
        ("file.changed", "{change: {glob: removed}}"),
        ("mode.changed", "{to: {eq: closeing}}"),
        ("document.changed", "{document: {eq: concpt}}"),
    ],
)
def test_a_predicate_that_never_matches_is_a_warning(a, event, where):
    binding = f"event_policy:\n  - {{id: idle, event: {event}, where: {where}, notify: Hi}}\n"
    a.write(sample_pack(PACK.replace("event_policy:\n", binding)))
    assert "never-matches" in a.brain("guardian", "validate", "--json").codes


def test_saving_loses_no_comment(a):
    a.brain("guardian", "init", "standard")
    path, opening = f"{FOLDER}scenarios/closed.yml", "# Why: see #12.\n\n"
    a.write({path: opening + a.read(path)})
    a.brain("lab", "scenarios", "save", "closed")
    assert a.read(path).startswith(opening + "description:")
    a.write({path: (text := a.read(path) + "# Keep this.\n")})
    refused = a.brain("lab", "scenarios", "save", "closed", "--json", code=1)
    assert (refused.codes, a.read(path)) == (["scenario-has-comments"], text)
